import { useEffect, useState } from "preact/hooks";
import { type Activity, ActivityState } from "../../gen/baton/v1/work_pb";
import { Button, Empty } from "../../shared/components";
import { Icon } from "../../shared/icon";
import { say } from "../../shared/language";
import { useNow, useWorker } from "../context";
import { distance } from "../device/sensors";
import { daysOf, hoursOf, startOf } from "../work/appointment";
import { pageSize } from "../work/changes";
import { isFull, stateOf } from "../work/ledger";
import { nameOf, summary } from "../work/summary";
import { Countdown, Marks } from "./marks";
import { NewsList } from "./news";
import { hrefOf, type Tab } from "./route";

/** A list of this many gets a search. */
const long = 5;
/** No list is longer. */
const everything = 2 ** 31 - 1;

const folded = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function matches(activity: Activity, search: string) {
  const text = folded([nameOf(activity), summary(activity), activity.inputs, ...(activity.context?.places?.names ?? [])].join(" "));
  return folded(search).split(/\s+/).every((word) => text.includes(word));
}

interface Props {
  tab: Tab;
  activities: Activity[];
  open?: Activity;
}

export function List({ tab, activities, open }: Props) {
  const { desk: { ledger }, link, sensors: { position } } = useWorker();
  const [search, setSearch] = useState("");
  const [nearest, setNearest] = useState(false);
  const [pages, setPages] = useState(1);
  // A search and a sort must see every offer.
  const limit = tab !== "at-hand" ? pageSize : search || nearest ? everything : pages * pageSize;
  useEffect(() => link.showOffers(limit), [limit]);
  const more = tab === "at-hand" ? (ledger.moreAtHand ?? 0) : 0;
  const found = search ? activities.filter((activity) => matches(activity, search)) : activities;
  const far = ({ context }: Activity) => (position && context?.at ? distance(position, context.at) : Number.MAX_VALUE);
  const sortable = position && activities.length > 1 && activities.some(({ context }) => context?.at);
  const searchable = activities.length >= long || search !== "";
  return (
    <>
      <NewsList news={ledger.news.filter((news) => news.activity !== open?.id)} />
      {(searchable || sortable) && (
        <div class="beside">
          {searchable && <input class="input" type="search" aria-label={say.lists.search} placeholder={say.lists.search} value={search} onInput={(event) => setSearch(event.currentTarget.value)} />}
          {sortable && <Button icon="pin" aria-pressed={nearest} onClick={() => setNearest(!nearest)}>{say.lists.nearest}</Button>}
        </div>
      )}
      {found.length === 0 && more > 0 ? undefined : activities.length === 0 ? <Nothing tab={tab} /> : found.length === 0 ? <Empty icon="search" title={say.lists.noMatch}>{say.lists.noMatchText}</Empty> : (
        nearest ? <Cards tab={tab} activities={found.toSorted((a, b) => far(a) - far(b))} open={open} /> : <Days tab={tab} activities={found} open={open} />
      )}
      {more > 0 && (link.connected ? (
        <Button onClick={() => setPages(pages + 1)}>{say.lists.showMore(more)}</Button>
      ) : (
        <p class="muted">{say.lists.moreOffline(more)}</p>
      ))}
    </>
  );
}

/** Days is a list under a heading for each day, if there are appointments in it. */
function Days({ activities, ...list }: Props) {
  const { desk: { ledger }, link } = useWorker();
  const now = useNow(60_000) + link.skew;
  if (activities.every((activity) => startOf(activity) === undefined)) return <Cards {...list} activities={activities} />;
  const underWay = new Set(ledger.jobs.filter((job) => stateOf(ledger, job) !== ActivityState.SELECTED).map((job) => job.activity.id));
  return daysOf(activities, ({ id }) => underWay.has(id), now).map((day) => (
    <div key={day.name} class="day stack tight">
      <h2>{day.name}</h2>
      <Cards {...list} activities={day.activities} byDay />
    </div>
  ));
}

function Cards({ tab, activities, open, byDay }: Props & { byDay?: boolean }) {
  const Title = byDay ? "h3" : "h2";
  return (
    <ul class="cards">
      {activities.map((activity) => {
        const start = startOf(activity);
        return (
          <li key={activity.id}>
            <a class="card" href={hrefOf(tab, activity.id)} aria-current={activity === open ? "true" : undefined}>
              <div>
                {byDay && start !== undefined && <div class="hours clock">{hoursOf(activity, start)}</div>}
                <Title>{nameOf(activity)}</Title>
                <p class="muted">{summary(activity)}</p>
                <Marks activity={activity} listed={byDay} />
                {tab === "requests" && <Countdown activity={activity} bar />}
              </div>
              <Icon name="forward" />
            </a>
          </li>
        );
      })}
    </ul>
  );
}

function Nothing({ tab }: { tab: Tab }) {
  const { desk: { ledger }, link, push, session } = useWorker();
  if (!ledger.listed) return <Empty icon="clock" title={say.lists.fetching}>{say.lists.fetchingText}</Empty>;
  if (tab === "mine") return <Empty icon="case" title={say.lists.noneHeld}>{say.lists.noneHeldText}</Empty>;
  if (session.me.finishing) return <Empty icon="user" title={say.lists.finishing}>{say.lists.finishingText}</Empty>;
  if (!ledger.onDuty) {
    return (
      <>
        <Empty icon="user" title={say.lists.offDuty}>{ledger.duty === "off_shift" ? say.lists.offShiftText : ledger.duty === "absent" ? say.lists.absentText : say.lists.offDutyText}</Empty>
        <Button kind="primary" onClick={() => link.setDuty(true)}>{say.lists.goOnDuty}</Button>
      </>
    );
  }
  if (isFull(ledger)) return <Empty icon="case" title={say.lists.full}>{say.lists.fullText}</Empty>;
  if (ledger.duty === "on_call") return <Empty icon="bell" title={say.lists.onCall}>{say.lists.onCallText}</Empty>;
  if (tab === "requests") return <Empty icon="handOver" title={say.lists.noRequests}>{say.lists.noRequestsText}</Empty>;
  return <Empty icon="tray" title={say.lists.noOffers}>{push.state === "on" ? say.lists.noOffersPushed : say.lists.noOffersText}</Empty>;
}
