import { type IndexedValue, type InstanceSummary, InstanceSummary_State as State } from "../../gen/baton/v1/summary_pb";
import type { ActivitySummary } from "../../gen/baton/v1/work_pb";
import { Badge, Empty, type Tone } from "../../shared/components";
import { title } from "../../shared/words";
import { type Clients, everyPage, useDesk } from "../frame/desk";
import { pageSize, useLoad, usePages } from "../frame/load";
import { go, href } from "../frame/route";
import type { Params } from "../frame/screens";
import { CancelAll } from "../parts/bulk";
import { Erase } from "../parts/erase";
import { Heading } from "../parts/layout";
import { type Column, PagedTable } from "../parts/table";
import { Ago, count, local, UserLink } from "../parts/words";
import { states } from "../parts/work";
import { Behind } from "./behind";
import { ExportButtons } from "./export";
import { addressOf, type Choice, choiceOf, filterOf } from "./filter";
import { FilterForm } from "./form";

export function SearchPage({ param }: { param: Params }) {
  const choice = choiceOf(param, useDesk().rights);
  const total = useLoad(async (baton) => (await find(baton, choice, { limit: 1, count: true })).count, [JSON.stringify(choice)], { seldom: true }).data;
  const [value, ...others] = choice.where;
  const found = total === undefined ? "\u00a0" : choice.subject === "instances" ? count(total, "instance") : count(total, "activity", "activities");
  return (
    <>
      <Heading title="Search" below={<>{found}{!!total && <a href={href("reports", addressOf(choice))}>Report on these</a>}</>}>
        <ExportButtons choice={choice} />
        {choice.subject === "instances" && !!total && <CancelAll target={<strong>Every running instance that this search finds</strong>} gather={(baton) => runningOf(baton, choice)} />}
        {value && others.length === 0 && <Erase subject={{ case: "where", value }} />}
      </Heading>
      <FilterForm anyTime choice={choice} onApply={(chosen) => go("search", addressOf(chosen))} />
      <Results key={choice.subject} choice={choice} />
    </>
  );
}

async function find({ search }: Clients, choice: Choice, page: { after?: string; limit: number; count?: boolean }) {
  const request = { filter: filterOf(choice), ...page };
  const found = await (choice.subject === "instances" ? search.searchInstances(request) : search.searchActivities(request));
  const items: (InstanceSummary | ActivitySummary)[] = "instances" in found ? found.instances : found.activities;
  return { items, next: found.next, count: found.count, behind: found.behind };
}

async function runningOf({ search }: Clients, choice: Choice) {
  const chosen = filterOf(choice);
  const filter = { ...chosen, states: chosen.states.length > 0 ? chosen.states : ["running"] };
  const pages = await everyPage((page) => search.searchInstances({ filter, ...page }));
  return pages.flatMap(({ instances }) => instances.flatMap(({ id, ended }) => (ended ? [] : [id])));
}

function Results({ choice }: { choice: Choice }) {
  const pages = usePages((baton, after) => find(baton, choice, { after, limit: pageSize }), [JSON.stringify(choice)]);
  const columns = (choice.subject === "instances" ? instanceColumns : activityColumns) as Column<InstanceSummary | ActivitySummary>[];
  return (
    <>
      <Behind by={pages.data?.behind} />
      <PagedTable
        label="Results"
        pages={pages}
        rowKey={({ id }) => id}
        columns={columns.toSpliced(2, 0, { name: "Values", cell: ({ values }) => <Values values={values} choice={choice} /> })}
        empty={<Empty icon="search" title="Nothing passes that filter">Values must be given whole, in the same case. What has ended is found for as long as history is kept.</Empty>}
      />
    </>
  );
}

const instanceStates: Record<State, [string, Tone]> = {
  [State.UNSPECIFIED]: ["Unknown", "neutral"],
  [State.RUNNING]: ["Running", "info"],
  [State.INCIDENT]: ["Incident", "bad"],
  [State.FINISHED]: ["Finished", "good"],
  [State.CANCELLED]: ["Cancelled", "neutral"],
};

const badge = ([label, tone]: [string, Tone]) => <Badge tone={tone}>{label}</Badge>;

const instanceColumns: Column<InstanceSummary>[] = [
  { name: "Started by", cell: ({ id, ref, type }) => <><a href={href("instance", { id })}>{ref || "The rules"}</a><span class="sub">{local(type) || id}</span></> },
  { name: "State", cell: ({ state }) => badge(instanceStates[state]) },
  { name: "Service", cell: ({ service, version }) => <span>{service} {version > 0 && <span class="muted">v{version}</span>}</span> },
  { name: "Started", cell: ({ started }) => <Ago at={started} /> },
  { name: "Ended", cell: ({ ended }) => ended && <Ago at={ended} /> },
];

const activityColumns: Column<ActivitySummary>[] = [
  { name: "Activity", cell: ({ id, type, correlation }) => <><a href={href("activity", { id })}>{title(type)}</a><span class="sub">{correlation || id}</span></> },
  { name: "State", cell: ({ state }) => badge(states[state]) },
  { name: "Performer", cell: ({ performer }) => performer && <UserLink name={performer} /> },
  { name: "Created", cell: ({ created }) => <Ago at={created} /> },
  { name: "Ended", cell: ({ ended }) => ended && <Ago at={ended} /> },
];

const mostValues = 4;

/** Each value leads to all the others that have it. */
function Values({ values, choice }: { values: IndexedValue[]; choice: Choice }) {
  return (
    <span class="values">
      {values.slice(0, mostValues).map(({ field, value }) => (
        <span key={`${field}=${value}`}><span class="muted">{field}</span> <a href={href("search", addressOf({ ...choice, where: [{ field, value }] }))}>{value}</a></span>
      ))}
      {values.length > mostValues && <span class="muted">and {values.length - mostValues} more</span>}
    </span>
  );
}
