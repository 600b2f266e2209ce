import { useMemo, useState } from "preact/hooks";
import { DirectoryKind } from "../../gen/baton/v1/directory_service_pb";
import type { AcceptedEvent } from "../../gen/baton/v1/operations_service_pb";
import { refusalOf } from "../../shared/api";
import { Button, Empty, Notice } from "../../shared/components";
import { Form, showProblem } from "../../shared/form/form";
import { type Problem, resultOf } from "../../shared/form/result";
import { Shape } from "../../shared/form/shape";
import { type JsonObject, parseObject } from "../../shared/json";
import { capital } from "../../shared/words";
import { useDesk } from "../frame/desk";
import { useLoad } from "../frame/load";
import { go } from "../frame/route";
import type { Params } from "../frame/screens";
import { Await, Heading, Select, TextField } from "../parts/layout";
import { local } from "../parts/words";

export function PublishPage({ param }: { param: Params }) {
  const services = useLoad(
    async ({ directory }) => {
      const { services } = await directory.listDirectory({ kind: DirectoryKind.SERVICE, limit: 1000 });
      return services.sort((a, b) => Number(b.hosted) - Number(a.hosted)).flatMap(({ service }) => service?.name ?? []);
    },
    [],
    { once: true },
  );
  return (
    <>
      <Heading title="Publish a test event" below="It is sent in a partner's name and has its full effect. History says that it was you." />
      <Await loaded={services}>
        {(names) =>
          names[0] ? (
            <Envelope names={names} to={param("to") || names[0]} type={param("type")} />
          ) : (
            <div class="sheet"><Empty icon="bolt" title="There is nobody to send to">Deploy a project with baton apply first.</Empty></div>
          )
        }
      </Await>
    </>
  );
}

function Envelope({ names, to, type }: { names: string[]; to: string; type: string }) {
  const accepted = useLoad(async ({ operations }) => (await operations.listAcceptedEvents({ service: to })).events, [to], { once: true });
  const event = accepted.data?.find((event) => event.type === type) ?? accepted.data?.[0];
  return (
    <div class="sheet padded stack publish">
      <div class="pair">
        <Select label="To" value={to} options={[...new Set([...names, to])].map((name) => [name, name])} onChange={(to) => go("publish", { to })} />
        {event && <Select label="Event" value={event.type} options={accepted.data?.map(({ type }) => [type, local(type)]) ?? []} onChange={(type) => go("publish", { to, type })} />}
      </div>
      <Await loaded={accepted}>
        {() => (event ? <Contents key={`${to} ${event.type}`} to={to} event={event} /> : <p class="muted">{to} accepts nothing from any partner that is registered.</p>)}
      </Await>
    </div>
  );
}

function Contents({ to, event }: { to: string; event: AcceptedEvent }) {
  const { operations, files, say } = useDesk();
  const shape = useMemo(() => new Shape(parseObject(event.schema)), [event.schema]);
  // One id for as long as the form is open: sent again after a doubt, the event is a duplicate.
  const [id] = useState(() => crypto.getRandomValues(new Uint32Array(2)).reduce((text, n) => text + n.toString(36), ""));
  const [sender, setSender] = useState(event.senders[0] ?? "");
  const [correlation, setCorrelation] = useState("");
  const [draft, setDraft] = useState<JsonObject>({});
  const [problems, setProblems] = useState<Problem[]>([]);
  const [failure, setFailure] = useState("");
  const [busy, setBusy] = useState(false);

  async function publish() {
    const { result, problems } = resultOf(shape, draft);
    setProblems(problems);
    setFailure("");
    if (problems.length > 0) {
      showProblem();
      return;
    }
    setBusy(true);
    try {
      const { ref } = await operations.publishTestEvent({ id, sender, receiver: to, type: event.type, correlation, data: JSON.stringify(result) });
      say("good", `Published as ${ref}`);
      go("find", { key: ref });
    } catch (error) {
      const { fields, message } = refusalOf(error);
      setProblems(fields);
      if (fields.length > 0) showProblem();
      else setFailure(capital(message));
    }
    setBusy(false);
  }
  return (
    <form
      class="stack"
      noValidate
      onSubmit={(submit) => {
        submit.preventDefault();
        if (!busy) void publish();
      }}
    >
      <Select label="From" value={sender} options={event.senders.map((name) => [name, name])} onChange={setSender} />
      {!event.keyField && <TextField label="Correlation (optional)" hint="To answer an earlier event, give its ref." value={correlation} onInput={setCorrelation} />}
      {shape.fields.length > 0 && <hr />}
      <Form shape={shape} draft={draft} onChange={setDraft} problems={problems} files={files} />
      {failure && <Notice tone="bad" title={failure} />}
      <div class="row end"><Button type="submit" kind="primary" aria-disabled={busy}>Publish as {sender}</Button></div>
    </form>
  );
}
