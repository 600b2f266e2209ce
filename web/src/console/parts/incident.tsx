import { type Incident, type Instance, type QueueItem, ResolveIncidentRequest_Action as Action } from "../../gen/baton/v1/operations_service_pb";
import { Refusal } from "../../shared/api";
import { capital } from "../../shared/words";
import { useDesk } from "../frame/desk";
import { useLoad } from "../frame/load";
import { href } from "../frame/route";
import { Ask, Do } from "./confirm";
import { Await } from "./layout";
import { count, local } from "./words";

/** consequenceOf says what an incident holds up, and what it does not. */
export function consequenceOf({ instance, runaway, trigger, service }: Incident): string {
  if (runaway) return "A runaway chain was stopped. All its further events and timers wait here, whichever instance they are for.";
  if (instance) return "The instance has stopped. Its later events and timers wait, until the queue is full.";
  if (trigger === "the start of the rules") return `The new rules of ${service} have not started.`;
  if (trigger === "a timer") return "No instance was started, and the rule's timer waits.";
  return "No instance was started. Only this event waits: its follow-ups bounce, unless the rules hold them, and a retry does not bring those back.";
}

export const itemName = ({ event, ref }: QueueItem) => (event ? `${local(event.type)} ${ref}` : "A timer");

/** Resolve has what an operator can do about an incident. It tells onNext of a new one that follows from that. */
export function Resolve({ incident, onNext }: { incident: Incident; onNext?: (next: Incident) => void }) {
  const { operations } = useDesk();
  const { id, instance, trigger, runaway } = incident;
  async function resolve(action: Action) {
    const { incident: next } = await operations.resolveIncident({ id, action });
    if (next) onNext?.(next);
    return next;
  }
  async function retry() {
    const next = await resolve(Action.RETRY);
    if (next) throw new Refusal("failed", `Retried, and a rule failed again on ${local(next.trigger)}: ${next.message}`);
    return "The retry worked";
  }
  const settle = (action: Action, done: string) => async () => {
    const next = await resolve(action);
    return next ? `${done}. Then ${local(next.trigger)} failed too, and is a new incident` : done;
  };
  const target = <><strong>{capital(local(trigger))} at {incident.service}</strong><span class="small">{capital(incident.message)}</span></>;
  const queue = <QueueStart id={id} />;
  const ending = runaway
    ? { label: "Cancel", title: "Cancel the runaway?", verb: "Cancel the runaway", done: "The runaway is cancelled", effect: "Its events are dropped, and every instance whose timer or activity waits here ends. This cannot be undone." }
    : instance
      ? { label: "Cancel", title: "Cancel the instance?", verb: "Cancel the instance", done: "The instance is cancelled", effect: "It ends now, its activities are aborted, and the events that wait for it alone are bounced. This cannot be undone." }
      : { label: "Refuse", title: "Refuse what waits?", verb: "Refuse", done: "Refused", effect: "The rules go on without it. An event that waits here is bounced, so that its sender knows." };
  return (
    <span class="row buttons">
      <Do deed={retry}>Retry</Do>
      <Ask label="Skip" title="Skip what failed?" target={target} verb="Skip" deed={settle(Action.SKIP, "Skipped")}>
        <p>The rules go on without it, and take up whatever waits behind it. Nobody is told.</p>
        {queue}
      </Ask>
      <Ask label={ending.label} title={ending.title} target={target} verb={ending.verb} danger deed={settle(Action.CANCEL, ending.done)}>
        <p>{ending.effect}</p>
        {queue}
      </Ask>
    </span>
  );
}

/** QueueStart shows the first of what waits behind the failed event or timer. */
function QueueStart({ id }: { id: string }) {
  const { show } = useDesk();
  const loaded = useLoad(({ operations }) => operations.getIncident({ id, limit: 6 }), [id]);
  return (
    <Await loaded={loaded}>
      {({ incident, queue }) =>
        !incident?.queued ? <p class="muted">Nothing waits behind it.</p> : (
          <div class="stack tight">
            <p><strong>{count(incident.queued, "event or timer waits", "events and timers wait")} behind it</strong></p>
            <ol class="queue-start" start={2}>{queue.filter(({ position }) => position > 1).map((item) => <li key={item.position}>{itemName(item)}</li>)}</ol>
            <p class="small"><a href={href("incident", { id })} onClick={() => show(undefined)}>See the whole queue, with its data</a></p>
          </div>
        )
      }
    </Await>
  );
}

/** Cancel ends an instance that has no incident. */
export function Cancel({ instance: { id, ref, service }, activities }: { instance: Instance; activities: number }) {
  const { operations } = useDesk();
  const cancel = async () => (await operations.cancelInstance({ id }), "The instance is cancelled");
  const target = <><strong>{ref || "Started by the rules"} at {service}</strong><span class="id">{id}</span></>;
  return (
    <Ask label="Cancel" title="Cancel the instance?" target={target} verb="Cancel the instance" danger deed={cancel}>
      <p>It ends now, and its activities are aborted{activities > 0 && ` (${activities.toLocaleString()} open)`}. This cannot be undone.</p>
    </Ask>
  );
}
