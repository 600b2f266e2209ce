import { type HistoryLine, type InstanceEntry, InstanceEntry_Kind as Kind } from "../../gen/baton/v1/history_service_pb";
import { Notice } from "../../shared/components";
import { span } from "../../shared/words";
import { type Clients, ifFound } from "../frame/desk";
import { useLoad } from "../frame/load";
import { Data, hasData } from "./data";
import { Await, Section } from "./layout";
import { Marked } from "./source";
import { InstanceLink, KeyLink, local, millis, place } from "./words";

/** reasonOf gives what the sender was told: the detail, without the rules that it goes on to name. */
export function reasonOf({ detail, misses: [first] }: InstanceEntry): string {
  return first ? (detail.split(`; ${place(first.position)}:`)[0] ?? detail) : detail;
}

/** Why explains a bounce: by the rules that turned the event down, or else by what its correlation was doing. */
export function Why({ line, entry }: { line: HistoryLine; entry: InstanceEntry }) {
  const { event, misses, service } = entry;
  if (!event) return null;
  // An event also bounces for a reused id or a dead webhook, and then the reason says it all.
  const unheard = entry.detail.startsWith(`nothing at ${service} waits`);
  return (
    <Section title={`Why ${local(event.type)} bounced`}>
      <Notice tone="bad" icon="bounce" title={`${event.sender} was told: ${reasonOf(entry)}`}>
        {unheard && (event.correlation ? <Circumstances entry={entry} correlation={event.correlation} /> : <p>The event has no correlation, so a rule that waits under one cannot take it.</p>)}
      </Notice>
      {[...Map.groupBy(misses, ({ version }) => version)].map(([version, misses]) => (
        <Marked
          key={version}
          version={version}
          around={3}
          marks={misses.map(({ position, bySender }) => ({
            position,
            tone: "bad",
            note: bySender ? `This rule at ${service} waited for another sender than ${event.sender}` : "This rule waited, but its where was false for the event",
          }))}
        />
      ))}
      {hasData(line.data) && <div class="sheet padded"><h3>What {event.sender} sent</h3><Data json={line.data} /></div>}
    </Section>
  );
}

function Circumstances({ entry, correlation }: { entry: InstanceEntry; correlation: string }) {
  const found = useLoad(async (baton) => {
    const { lines } = await baton.history.listHistory({ key: correlation });
    const ids = new Set(lines.flatMap(({ entry: e }) => (e?.instance && e.service === entry.service ? [e.instance] : [])));
    return Promise.all([...ids].slice(0, 3).map(async (id) => ({ id, standing: await standingOf(baton, id, millis(entry.time)) })));
  }, [correlation], { once: true });
  return (
    <Await loaded={found}>
      {(instances) =>
        instances.length === 0 ? (
          <p>History has no instance at {entry.service} with the correlation “{correlation}”. Case and spaces count, and a ref is written sender/id.</p>
        ) : (
          instances.map(({ id, standing }) => <p key={id}>The instance <InstanceLink id={id} /> of <KeyLink to={correlation} /> {standing}.</p>)
        )
      }
    </Await>
  );
}

/** standingOf says how an instance stood to an event that came at some time. */
async function standingOf({ history, operations }: Clients, id: string, arrival: number): Promise<string> {
  const [{ lines }, live] = await Promise.all([history.listHistory({ key: id, limit: 1000 }), ifFound(operations.getInstance({ id }))]);
  const [started, ended] = [Kind.STARTED, Kind.ENDED].map((kind) => millis(lines.find(({ entry }) => entry?.kind === kind)?.entry?.time));
  if (started && started > arrival) return `started only ${span(started - arrival)} after the event came`;
  if (ended && ended <= arrival) return `had ended ${span(arrival - ended)} before the event came`;
  if (!live) return "has ended";
  const awaited = new Set(live.waiting.flatMap(({ messages, nextTimer }) => [...messages.map(local), ...(nextTimer ? ["a timer"] : [])]));
  return `was running, and now waits for ${[...awaited].join(", ") || "its activities"}`;
}
