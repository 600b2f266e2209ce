import { create } from "@bufbuild/protobuf";
import { SourcePositionSchema } from "../../gen/baton/v1/operations_service_pb";
import { Badge, Empty } from "../../shared/components";
import { ifFound } from "../frame/desk";
import { useLoad } from "../frame/load";
import { go } from "../frame/route";
import type { Params } from "../frame/screens";
import { Await, Heading, Select } from "../parts/layout";
import { Source } from "../parts/source";
import { count } from "../parts/words";

export function DeploymentsPage({ param }: { param: Params }) {
  const asked = Number.parseInt(param("version")) || 0;
  const loaded = useLoad(
    async ({ deployments }) => {
      const newest = (await ifFound(deployments.getDeployment({})))?.deployment;
      return { newest: newest?.version ?? 0, shown: asked ? (await deployments.getDeployment({ version: asked })).deployment : newest };
    },
    [asked],
    { once: true, keep: true },
  );
  const running = useLoad(async ({ operations }) => (await operations.countInstances({})).byVersion, []).data;
  const { newest = 0, shown } = loaded.data ?? {};
  const file = shown?.files.find(({ path }) => path === param("file")) ?? shown?.files[0];
  const line = Number.parseInt(param("line"));
  const versions = Array.from({ length: newest }, (_, i): [string, string] => {
    const live = running?.[newest - i];
    return [String(newest - i), `${newest - i}${live ? ` (${live.toLocaleString()} running)` : ""}`];
  });
  return (
    <>
      <Heading
        title="Deployments"
        below={shown && (
          <>
            {shown.version === newest ? <Badge tone="good">New instances start on this</Badge> : <Badge>Superseded</Badge>}
            {running && `${count(running[shown.version] ?? 0, "instance")} on version ${shown.version}`}
          </>
        )}
      >
        {shown && file && (
          <>
            <Select label="Version" value={String(shown.version)} options={versions} onChange={(version) => go("deployments", { version, file: file.path })} />
            <Select label="File" value={file.path} options={shown.files.map(({ path }) => [path, path])} onChange={(file) => go("deployments", { version: asked, file })} />
          </>
        )}
      </Heading>
      <Await loaded={loaded}>
        {() =>
          file ? (
            <Source
              key={`${file.path} ${line}`}
              file={file}
              around={line ? 10 : undefined}
              marks={line ? [{ position: create(SourcePositionSchema, { line }), tone: "bad", note: "A rule failed here" }] : []}
            />
          ) : (
            <div class="sheet"><Empty icon="file" title="No rules are deployed">Run baton apply in a project's folder.</Empty></div>
          )
        }
      </Await>
    </>
  );
}
