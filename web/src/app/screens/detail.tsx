import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Activity } from "../../gen/baton/v1/work_pb";
import { Facts } from "../../shared/form/facts";
import { Icon } from "../../shared/icon";
import { parseObject } from "../../shared/json";
import { title } from "../../shared/words";
import { useWorker } from "../context";
import { formFactor } from "../device/sensors";
import { Marks } from "./marks";
import { NewsItem } from "./news";
import { hrefOf, type Tab, tabs } from "./route";

interface Props {
  activity: Activity;
  tab: Tab;
  notices?: ComponentChildren;
  actions: ComponentChildren;
  children?: ComponentChildren;
}

/** mapLink opens the device's own maps app, so that no map service is chosen for the user. */
function mapLink({ lat, lon }: { lat: number; lon: number }) {
  return /iPhone|iPad|Macintosh/.test(navigator.userAgent) ? `maps:?q=${lat},${lon}` : `geo:${lat},${lon}?q=${lat},${lon}`;
}

/** Detail is the frame of one activity: its inputs, what goes beside them, and its actions under the thumb. */
export function Detail({ activity, tab, notices, actions, children }: Props) {
  const { desk } = useWorker();
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus(), []);
  const inputs = parseObject(activity.inputs);
  const at = activity.context?.at;
  return (
    <section class="detail" aria-labelledby="open-title">
      <div class="scroll stack" tabIndex={0}>
        <div class="heading">
          <a class="button quiet back" href={hrefOf(tab)} aria-label={`Back to ${tabs[tab]}`}><Icon name="back" /></a>
          <h1 id="open-title" ref={heading} tabIndex={-1}>{title(activity.type)}</h1>
          <Marks activity={activity} />
        </div>
        {desk.ledger.news.filter((news) => news.activity === activity.id).map((news) => <NewsItem key={news.title} news={news} />)}
        {notices}
        <div class="columns">
          {(Object.keys(inputs).length > 0 || at) && (
            <div class="card stack inputs">
              <h2 class="visually-hidden">Details</h2>
              <Facts value={inputs} files={desk.storage} />
              {at && formFactor !== "desktop" && <a class="where" href={mapLink(at)}><Icon name="pin" />Show on a map</a>}
              {at && formFactor === "desktop" && <p class="where muted"><Icon name="pin" />{at.lat}, {at.lon}</p>}
            </div>
          )}
          {children}
        </div>
      </div>
      <div class="actions">{actions}</div>
    </section>
  );
}
