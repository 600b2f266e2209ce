import { InstanceEntry_Kind as Kind } from "../../gen/baton/v1/history_service_pb";
import { Empty, Notice } from "../../shared/components";
import { ifFound } from "../frame/desk";
import { useLoad, usePages } from "../frame/load";
import type { Params } from "../frame/screens";
import { Await, Heading, Section } from "../parts/layout";
import { Heard } from "../parts/person";
import { Sequence } from "../parts/sequence";
import { Pager, Table } from "../parts/table";
import { Why } from "../parts/why";
import { Ago, InstanceLink, UserLink } from "../parts/words";
import { activityColumns } from "../parts/work";
import { InstanceBadge } from "./instances";

const most = 10;

/** FindPage shows all that goes by one key: a ref, a correlation, the id of an instance or an activity, or a user's name. */
export function FindPage({ param }: { param: Params }) {
  const typed = param("key");
  // Spaces around a pasted key are a slip, unless history knows the key with them.
  const settled = useLoad(
    async ({ history }) => (typed === typed.trim() || !typed.trim() || (await history.listHistory({ key: typed, limit: 1 })).lines.length > 0 ? typed : typed.trim()),
    [typed],
    { once: true },
  );
  return (
    <>
      <Heading title={typed.trim() || "Search"} above="Search" />
      <Await loaded={settled}>{(key) => <Findings wanted={key} />}</Await>
    </>
  );
}

function Findings({ wanted: key }: { wanted: string }) {
  const pages = usePages(async ({ history }, after) => {
    const { lines, next } = await history.listHistory({ key, after });
    return { items: lines, next };
  }, [key]);
  // History may have forgotten an old instance that still runs. These searches have no index, so they are not repeated.
  const named = useLoad(
    async ({ operations, activities, presence }) => {
      const [{ instances }, one, open, user] = await Promise.all([
        operations.listInstances({ key, limit: most }),
        ifFound(activities.getActivity({ id: key })),
        activities.listActivities({ correlation: key, open: true, limit: most }),
        ifFound(presence.getPresence({ user: key })),
      ]);
      return { instances, work: one?.activity ? [one.activity] : open.activities, person: user?.presence };
    },
    [key],
    { once: true },
  );
  const lines = pages.data?.items ?? [];
  const entries = lines.flatMap(({ entry }) => (entry?.instance ? [entry] : []));
  const ids = [...new Set([...entries.map(({ instance }) => instance), ...(named.data?.instances.map(({ id }) => id) ?? [])])].slice(0, most);
  const instances = useLoad(
    ({ operations }) => Promise.all(ids.map(async (id) => ({ id, live: (await ifFound(operations.getInstance({ id })))?.instance, entry: entries.find(({ instance }) => instance === id) }))),
    ids,
    { keep: true },
  ).data;
  const { work = [], person } = named.data ?? {};
  const bounces = lines.filter(({ entry }) => entry?.kind === Kind.BOUNCED);
  const own = bounces.filter(({ ref }) => ref === key);
  const tester = lines.find(({ entry, ref }) => entry?.kind === Kind.TEST && ref === key)?.entry;

  return (
    <Await loaded={pages}>
      {() => (
        <>
          {tester && <Notice icon="bolt" title={`This is a test event, published by ${tester.detail} in the name of ${tester.event?.sender ?? ""}`} />}
          {person && <Section title="User"><p class="sheet padded row"><UserLink name={person.user} /> <Heard person={person} /></p></Section>}
          {!!instances?.length && (
            <Section title="Instances">
              <div class="sheet">
                <Table
                  label="Instances"
                  rows={instances}
                  columns={[
                    { name: "Instance", cell: ({ id }) => <InstanceLink id={id} /> },
                    { name: "State", cell: ({ live }) => <InstanceBadge instance={live} /> },
                    { name: "Service", cell: ({ live, entry }) => (live ?? entry)?.service },
                    { name: "Since", cell: ({ live, entry }) => <Ago at={live?.started ?? entry?.time} /> },
                  ]}
                />
              </div>
            </Section>
          )}
          {(own.length > 0 ? own : bounces).slice(-1).map((line) => line.entry && <Why key={line.ref} line={line} entry={line.entry} />)}
          {work.length > 0 && <Section title="Activities"><div class="sheet"><Table label="Activities" rows={work} columns={activityColumns} /></div></Section>}
          {lines.length > 0 && (
            <Section title="Events">
              <div class="sheet"><Sequence lines={lines} /><Pager pages={pages} of="events" /></div>
            </Section>
          )}
          <Await loaded={named}>
            {() =>
              lines.length + ids.length + work.length === 0 && !person && (
                <div class="sheet"><Empty icon="search" title="Nothing goes by that">Give the whole of it, in the same case. A ref is written sender/id. An event that is on its way shows here when it arrives.</Empty></div>
              )
            }
          </Await>
        </>
      )}
    </Await>
  );
}
