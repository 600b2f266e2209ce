import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Activity, ActivityState } from "../../gen/baton/v1/work_pb";
import { Button, Empty } from "../../shared/components";
import { Icon } from "../../shared/icon";
import { title } from "../../shared/words";
import { useChoice, useWorker } from "../context";
import { alertUser, useAwake } from "../device/attention";
import { jobOf, stateOf } from "../work/ledger";
import { summary } from "../work/summary";
import { Banners } from "./banners";
import { JobScreen } from "./job";
import { List } from "./list";
import { Offer } from "./offer";
import { hrefOf, listsOf, type Tab, tabs, useRoute } from "./route";
import "./screens.css";
import { PositionQuestion, Settings } from "./settings";

const icons = { "at-hand": "tray", mine: "case", requests: "handOver" } as const;
const tabNames = Object.keys(tabs) as Tab[];

/** Shell shows a list or an activity on a phone, and both side by side on a desktop. */
export function Shell() {
  const { desk, link, sensors, session } = useWorker();
  const { ledger } = desk;
  const [, redraw] = useState(0);
  useLayoutEffect(() => desk.watch(() => redraw((n) => n + 1)), []);

  const lists = listsOf(ledger);
  const route = useRoute();
  const isOpen = ({ id }: Activity) => encodeURIComponent(id) === route.id;
  const holding = tabNames.find((name) => lists[name].some(isOpen));
  const [home] = useState<Tab>(ledger.jobs.length > 0 ? "mine" : "at-hand");
  const tab = holding ?? route.tab ?? home;
  const open = lists[tab].find(isOpen);
  const job = open && jobOf(ledger, open.id);
  // The address follows an activity from list to list, and falls back to the list when it has gone.
  useEffect(() => {
    if (route.id && ledger.listed && holding !== route.tab) location.replace(hrefOf(tab, open?.id));
  }, [route.id, route.tab, holding, ledger.listed]);

  const [settings, setSettings] = useState(false);
  const [sharing, setSharing] = useChoice("position");
  const locating = sharing === "yes" && (ledger.onDuty || ledger.jobs.length > 0);
  useEffect(() => {
    const fixed = () => {
      link.beatNow();
      desk.announce();
    };
    sensors.follow(locating, fixed, () => setSharing("blocked"));
    return () => sensors.follow(false, fixed, fixed);
  }, [locating]);
  useAwake(ledger.jobs.some((held) => stateOf(ledger, held) !== ActivityState.SUSPENDED));
  useAlerts(lists);

  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${lists.requests.length > 0 ? "Request! " : ""}${open ? title(open.type) : tabs[tab]} · Baton`;
  });
  useLayoutEffect(() => {
    if (!open) heading.current?.focus();
  }, [open?.id]);

  return (
    <div class={`shell ${open ? "open" : ""}`}>
      <header class="top">
        <img src="icon.svg" alt="" width="28" height="28" />
        <span class="brand">Baton</span>
        <button type="button" class="duty" role="switch" aria-checked={ledger.onDuty} aria-label="On duty" onClick={() => link.setDuty(!ledger.onDuty)}>
          {ledger.onDuty ? "On duty" : "Off duty"}
        </button>
        <Button kind="quiet" icon="user" aria-label={`Settings for ${session.me.name}`} onClick={() => setSettings(true)} />
      </header>
      <Banners requests={lists.requests.filter((request) => request !== open && (open ?? tab !== "requests"))} />
      <nav class="tabs" aria-label="Lists">
        {tabNames.map((name) => (
          <a key={name} href={hrefOf(name)} aria-current={name === tab ? "page" : undefined}>
            <Icon name={icons[name]} />
            <span>{tabs[name]}</span>
            {lists[name].length > 0 && <span class={`count ${name}`}>{lists[name].length}</span>}
          </a>
        ))}
      </nav>
      <main>
        <section class="list stack" aria-label={tabs[tab]}>
          <h1 ref={heading} tabIndex={-1}>{tabs[tab]}</h1>
          <List tab={tab} activities={lists[tab]} open={open} />
          {sharing === "" && isSecureContext && tab === "at-hand" && <PositionQuestion onAnswer={setSharing} />}
        </section>
        {job ? (
          <JobScreen key={open.id} job={job} returned={route.query} />
        ) : open ? (
          <Offer key={open.id} activity={open} tab={tab} />
        ) : (
          <div class="detail unchosen"><Empty icon="file" title="Nothing is open">Choose something from a list to see it here.</Empty></div>
        )}
      </main>
      {settings && <Settings sharing={sharing} onShare={setSharing} onClose={() => setSettings(false)} />}
    </div>
  );
}

/** useAlerts rings for each new request, for urgent offers, and for work that came without a claim. */
function useAlerts(lists: Record<Tab, Activity[]>) {
  const { ledger } = useWorker().desk;
  const known = useRef(new Set<string>());
  const listed = useRef(false);
  useEffect(() => {
    const isNew = ({ id }: Activity) => !known.current.has(id);
    const [request, urgent, given] = [lists.requests.find(isNew), lists["at-hand"].find((a) => a.context?.urgent && isNew(a)), lists.mine.find(isNew)];
    if (request) alertUser(`Can you take over ${title(request.type)}?`, summary(request));
    else if (listed.current && given) alertUser(`${title(given.type)} was given to you`, summary(given));
    else if (listed.current && urgent) alertUser(`Urgent: ${title(urgent.type)}`, summary(urgent));
    known.current = new Set(Object.values(lists).flatMap((list) => list.map(({ id }) => id)));
    listed.current = ledger.listed;
  });
}
