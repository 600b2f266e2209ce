import { type Incident, ResolveIncidentRequest_Action as Action } from "../../gen/baton/v1/operations_service_pb";
import { Refusal } from "../../shared/api";
import { useDesk } from "../frame/desk";
import { Ask, Do } from "./confirm";
import { local } from "./words";

/** Resolve has what an operator can do about an incident. */
export function Resolve({ incident: { id, instance, trigger } }: { incident: Pick<Incident, "id" | "instance" | "trigger"> }) {
  const { operations } = useDesk();
  async function retry() {
    const { incident: next } = await operations.resolveIncident({ id, action: Action.RETRY });
    if (next) throw new Refusal("failed", `Retried, and a rule failed again: ${next.message}`);
    return "The retry worked";
  }
  const settle = (action: Action, done: string) => async () => {
    const { incident: next } = await operations.resolveIncident({ id, action });
    return next ? `${done}. What waited behind it failed too, and is a new incident` : done;
  };
  return (
    <span class="row buttons">
      <Do deed={retry}>Retry</Do>
      <Ask label="Skip" title="Skip what failed?" verb="Skip" deed={settle(Action.SKIP, "Skipped")}>
        <p>The rules go on without {local(trigger)}, and take up whatever waits behind it. Nobody is told.</p>
      </Ask>
      {instance ? <Cancel instance={instance} /> : (
        <Ask label="Refuse" title="Refuse what waits?" verb="Refuse" danger deed={settle(Action.CANCEL, "Refused")}>
          <p>The rules go on without {local(trigger)}. An event that waits here is bounced, so that its sender knows.</p>
        </Ask>
      )}
    </span>
  );
}

export function Cancel({ instance: id }: { instance: string }) {
  const { operations } = useDesk();
  async function cancel() {
    await operations.cancelInstance({ id });
    return "The instance is cancelled";
  }
  return (
    <Ask label="Cancel" title="Cancel the instance?" verb="Cancel the instance" danger deed={cancel}>
      <p>It ends now, and its activities are aborted. This cannot be undone.</p>
    </Ask>
  );
}
