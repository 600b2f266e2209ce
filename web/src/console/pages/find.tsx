import { type InstanceEntry, InstanceEntry_Kind as Kind } from "../../gen/baton/v1/history_service_pb";
import { Empty, Notice } from "../../shared/components";
import { capital } from "../../shared/words";
import { ifFound, useDesk } from "../frame/desk";
import { pageSize, useLoad, usePages } from "../frame/load";
import { href } from "../frame/route";
import type { Params } from "../frame/screens";
import { Erase } from "../parts/erase";
import { Await, Heading, Section } from "../parts/layout";
import { Heard } from "../parts/person";
import { Sequence } from "../parts/sequence";
import { InstanceBadge, standingOf } from "../parts/standing";
import { Pager, Table } from "../parts/table";
import { Why } from "../parts/why";
import { Ago, InstanceLink, UserLink } from "../parts/words";
import { activityColumns, useActivities } from "../parts/work";
import { useValueMatches, ValueMatches } from "../search/matches";

const most = 10;
const cut = (all: unknown[]) => (all.length > most ? `The first ${most}. The events below lead to the others.` : undefined);

/** FindPage shows all that goes by one key: a ref, a correlation, the id of an instance or an activity, a user's name, or an indexed value. */
export function FindPage({ param }: { param: Params }) {
  return useDesk().rights.seesAll ? <FindAnything typed={param("key")} /> : <FindWork wanted={param("key").trim()} />;
}

/** FindWork is for supervisors, who see no instances or events. */
function FindWork({ wanted: key }: { wanted: string }) {
  const found = useLoad(async ({ activities, presence }) => {
    const [one, { activities: correlated }, user] = await Promise.all([
      ifFound(activities.getActivity({ id: key })),
      key ? activities.listActivities({ correlation: key, limit: pageSize }) : { activities: [] },
      ifFound(presence.getPresence({ user: key })),
    ]);
    return { work: one?.activity ? [one.activity] : correlated, person: user?.presence };
  }, [key], { seldom: true });
  const matches = useValueMatches(key);
  const past = <a href={href("search", { prefix: key })}>Search history</a>;
  return (
    <>
      <Heading title={key || "Search"} above="Search" />
      <Await loaded={found}>
        {({ work, person }) => (
          <>
            {person && <Section title="User"><p class="sheet padded row"><UserLink name={person.user} /> <Heard person={person} /></p></Section>}
            {work.length > 0 && <Section title="Activities" aside={past}><div class="sheet"><Table label="Activities" rows={work} columns={activityColumns} /></div></Section>}
            <ValueMatches value={key} matches={matches} />
            {!person && work.length === 0 && matches.data?.length === 0 && (
              <div class="sheet"><Empty icon="search" title="Nothing goes by that">Give the whole of it, in the same case. {past} for work that ended a while ago.</Empty></div>
            )}
          </>
        )}
      </Await>
    </>
  );
}

function FindAnything({ typed }: { typed: string }) {
  // Spaces around a pasted key are a slip, unless history knows the key with them.
  const settled = useLoad(
    async ({ history }) => (typed === typed.trim() || !typed.trim() || (await history.listHistory({ key: typed, limit: 1 })).lines.length > 0 ? typed : typed.trim()),
    [typed],
    { once: true },
  );
  return (
    <>
      <Heading title={typed.trim() || "Search"} above="Search">
        {settled.data && <Erase subject={{ case: "correlation", value: settled.data }} />}
      </Heading>
      <Await loaded={settled}>{(key) => <Findings wanted={key} />}</Await>
    </>
  );
}

function Findings({ wanted: key }: { wanted: string }) {
  const pages = usePages(async ({ history }, after) => {
    const { lines, next } = await history.listHistory({ key, after });
    return { items: lines, next };
  }, [key]);
  const lines = pages.data?.items ?? [];
  // History may have forgotten an old instance that still runs. These searches have no index, so they are repeated seldom.
  const named = useLoad(
    async ({ operations, activities }) => {
      const [{ instances }, open] = await Promise.all([operations.listInstances({ key, limit: most + 1 }), activities.listActivities({ correlation: key, open: true, limit: most + 1 })]);
      return { instances: instances.map(({ id }) => id), work: open.activities.map(({ id }) => id) };
    },
    [key, lines.length],
    { seldom: true, keep: true },
  );
  const entries = lines.flatMap(({ entry }) => (entry?.instance ? [entry] : []));
  const ids = [...new Set([...entries.map(({ instance }) => instance), ...(named.data?.instances ?? [])])];
  const instances = useLoad(
    (baton) => Promise.all(ids.slice(0, most).map(async (id) => ({ id, ...(await standingOf(baton, id)) }))),
    ids.slice(0, most),
    { keep: true },
  ).data?.map((found) => ({ ...found, entry: entries.find(({ instance }) => instance === found.id) }));
  const own = useLoad(async ({ activities, presence }) => {
    const [work, user] = await Promise.all([ifFound(activities.getActivity({ id: key })), ifFound(presence.getPresence({ user: key }))]);
    return { activity: work?.activity, person: user?.presence };
  }, [key]).data;
  const matches = useValueMatches(key);
  const workIDs = named.data?.work ?? [];
  const correlated = useActivities(workIDs.slice(0, most));
  const [work, person] = [own?.activity ? [own.activity] : correlated, own?.person];
  const latest = lines.findLast(({ entry, ref }) => ref === key && entry?.incident)?.entry;
  const bounces = lines.filter(({ entry }) => entry?.kind === Kind.BOUNCED);
  const ownBounces = bounces.filter(({ ref }) => ref === key);
  const tester = lines.find(({ entry, ref }) => entry?.kind === Kind.TEST && ref === key)?.entry;

  return (
    <Await loaded={pages}>
      {() => (
        <>
          {tester && <Notice icon="bolt" title={`This is a test event, published by ${tester.detail} in the name of ${tester.event?.sender ?? ""}`} />}
          {latest && <Waits entry={latest} settled={lines.findLast(({ ref, entry }) => ref === key && entry?.kind !== Kind.DUPLICATE)?.entry !== latest} />}
          {person && <Section title="User"><p class="sheet padded row"><UserLink name={person.user} /> <Heard person={person} /></p></Section>}
          <ValueMatches value={key} matches={matches} />
          {!!instances?.length && (
            <Section title="Instances" hint={cut(ids)}>
              <div class="sheet">
                <Table
                  label="Instances"
                  rows={instances}
                  columns={[
                    { name: "Instance", cell: ({ id }) => <InstanceLink id={id} /> },
                    { name: "State", cell: ({ live, ended }) => <InstanceBadge instance={live?.instance} ended={ended} /> },
                    { name: "Service", cell: ({ live, entry }) => (live?.instance ?? entry)?.service },
                    { name: "Since", cell: ({ live, entry }) => <Ago at={live?.instance?.started ?? entry?.time} /> },
                  ]}
                />
              </div>
            </Section>
          )}
          {(ownBounces.length > 0 ? ownBounces : bounces).slice(-1).map((line) => line.entry && <Why key={line.ref} line={line} entry={line.entry} />)}
          {work.length > 0 && <Section title="Activities" hint={cut(workIDs)}><div class="sheet"><Table label="Activities" rows={work} columns={activityColumns} /></div></Section>}
          {lines.length > 0 && (
            <Section title="Events">
              <div class="sheet"><Sequence lines={lines} /><Pager pages={pages} of="events" /></div>
            </Section>
          )}
          <Await loaded={named}>
            {() =>
              own && lines.length + ids.length + workIDs.length + work.length === 0 && !person && matches.data?.length === 0 && (
                <div class="sheet"><Empty icon="search" title="Nothing goes by that">Give the whole of it, in the same case. A ref is written sender/id. An event that is on its way shows here when it arrives.</Empty></div>
              )
            }
          </Await>
        </>
      )}
    </Await>
  );
}

/** Waits says that an event is in an incident's queue, while it is. It is settled if history has told more of it since. */
function Waits({ entry, settled }: { entry: InstanceEntry; settled: boolean }) {
  const incident = useLoad(async ({ operations }) => {
    const same = await ifFound(operations.getIncident({ id: entry.incident, limit: 1 }));
    // After a retry that fails, the queue moves to the instance's new incident.
    return (same ?? (entry.instance && !settled ? await ifFound(operations.getInstance({ id: entry.instance })) : undefined))?.incident;
  }, [entry.incident, String(settled)]).data;
  if (!incident) return null;
  return (
    <Notice tone="warn" title={entry.kind === Kind.QUEUED ? "This event was accepted, and waits behind an incident" : "A rule failed on this event, which waits for you"}>
      <p><a href={href("incident", { id: incident.id })}>{capital(incident.message)}</a></p>
    </Notice>
  );
}
