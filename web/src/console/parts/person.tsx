import type { Presence } from "../../gen/baton/v1/presence_service_pb";
import { Ago, millis } from "./words";

/** Silence has a limit only for work that is held, and then the activity's own. This one is for the eye. */
const lately = 2 * 60_000;

export function isAround({ onDuty, devices }: Presence): boolean {
  return onDuty && devices.some(({ heard, signedOff }) => !signedOff && Date.now() - millis(heard) < lately);
}

/** Heard says whether a person is on duty, and when a device of theirs last reported. */
export function Heard({ person }: { person: Presence }) {
  const [device] = person.devices;
  return (
    <span class="heard">
      <span class={`dot ${isAround(person) ? "good" : "neutral"}`} />
      <span>
        {!person.onDuty && "off duty, "}
        {device?.signedOff && "signed off, "}
        {device?.heard ? <>heard <Ago at={device.heard} /></> : "never heard"}
      </span>
    </span>
  );
}

export function battery({ devices }: Pick<Presence, "devices">): string {
  const level = devices.find((device) => device.battery !== undefined)?.battery;
  return level === undefined ? "" : `${Math.round(level)}%`;
}

export const load = ({ holding, capacity }: Presence) => (capacity > 0 ? `${holding.length} of ${capacity}` : String(holding.length));
