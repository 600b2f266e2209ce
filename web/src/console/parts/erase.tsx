import { timestampDate } from "@bufbuild/protobuf/wkt";
import { useState } from "preact/hooks";
import type { EraseResponse } from "../../gen/baton/v1/erasure_service_pb";
import { Refusal } from "../../shared/api";
import { Button, Notice } from "../../shared/components";
import { useDesk } from "../frame/desk";
import { useLoad } from "../frame/load";
import { Confirm, type Done } from "./confirm";
import { Await, TextField } from "./layout";
import { count } from "./words";

type Subject = { case: "where"; value: { field: string; value: string } } | { case: "correlation"; value: string };

/** Erase is a button that shows what an erasure would take, and has the operator type the value before it does. */
export function Erase({ subject }: { subject: Subject }) {
  const { show, rights } = useDesk();
  if (!rights.steers || !rights.seesAll) return null;
  return <Button onClick={() => show(<ConfirmErasure subject={subject} />)}>{subject.case === "where" ? "Erase" : "Erase by correlation"}</Button>;
}

function ConfirmErasure({ subject }: { subject: Subject }) {
  const { erasures } = useDesk();
  const planned = useLoad((baton) => baton.erasures.erase({ subject, dryRun: true }), [], { once: true });
  const [typed, setTyped] = useState("");
  const [name, text] = subject.case === "where" ? [subject.value.field, subject.value.value] : ["correlation", subject.value];
  async function deed(): Promise<Done> {
    if (!planned.data) throw new Refusal("invalid", "it is still being looked for");
    if (typed.trim().normalize("NFKC") !== text.trim().normalize("NFKC")) throw new Refusal("invalid", `type ${text} to confirm`);
    const done = await erasures.erase({ subject, cancel: unended(planned.data) !== "" });
    const said = found(done) || unended(done) ? `Erased. ${lastBytes(done)}` : "Nothing matched, so nothing was erased";
    return done.historyPending ? { text: said, warning: "SQL views have the data until the history service is back" } : said;
  }
  return (
    <Confirm title="Erase for good?" target={<span><span class="muted">{name}</span> <strong>{text}</strong></span>} verb="Erase" danger deed={deed}>
      <Await loaded={planned}>
        {(plan) => (
          <>
            <p>{found(plan) ? `This erases ${found(plan)}. ${lastBytes(plan)}.` : "Nothing matches."}</p>
            {unended(plan) && <Notice tone="warn" title="Not all of it has ended">This also cancels {unended(plan)}.</Notice>}
            <Listed title="These share an event or an instance, and are affected too" names={plan.others} />
            <Listed title="These are written otherwise, and stay" names={plan.similar} />
            <Listed title="These instances stay, and may hold the data" names={plan.keptInstances} />
            <Listed title="These services keep it in a top-level variable" names={plan.keptInServices} />
            <TextField label="What to erase" hint={`Type ${text} to confirm.`} value={typed} onInput={setTyped} />
          </>
        )}
      </Await>
    </Confirm>
  );
}

function Listed({ title, names }: { title: string; names: string[] }) {
  return names.length > 0 ? <Notice tone="warn" title={title}>{names.map((name) => `“${name}”`).join(", ")}</Notice> : null;
}

/** amounts lists those that are not zero. */
const amounts = (...all: [number | undefined, string, string?][]) => all.flatMap(([n, one, many]) => (n ? [count(n, one, many)] : [])).join(", ");

const found = ({ erased: n }: EraseResponse) =>
  amounts(
    [n?.instances, "instance"], [n?.activities, "activity", "activities"], [n?.historyEntries, "entry of history", "entries of history"],
    [n?.deliveries, "delivery", "deliveries"], [n?.parkedEvents, "parked event"], [n?.files, "file"],
  );

const unended = ({ running: n }: EraseResponse) =>
  amounts([n?.instances, "running instance"], [n?.activities, "open activity", "open activities"], [n?.events, "waiting event"]);

export const lastBytes = ({ goneBy }: EraseResponse) =>
  goneBy
    ? `The last bytes leave the disk by ${timestampDate(goneBy).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}`
    : "The bytes stay on disk while a retention is unlimited";
