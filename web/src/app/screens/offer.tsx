import { useEffect } from "preact/hooks";
import { type Activity, ActivityState } from "../../gen/baton/v1/work_pb";
import { Action } from "../../gen/baton/v1/worklist_service_pb";
import { Button, Notice } from "../../shared/components";
import { resultOf } from "../../shared/form/result";
import { Shape } from "../../shared/form/shape";
import { parseObject } from "../../shared/json";
import { say } from "../../shared/language";
import { useWorker } from "../context";
import { isFull, waitingFor } from "../work/ledger";
import { Detail } from "./detail";
import { Countdown } from "./marks";
import { hrefOf, type Tab } from "./route";

/** Offer is work that is at hand, or a request to take some over. One that has gone stays in sight, and says so. */
export function Offer({ activity, tab, gone }: { activity: Activity; tab: Tab; gone: boolean }) {
  const { desk, link } = useWorker();
  const asked = tab === "requests";
  const answered = waitingFor(desk.ledger, activity.id).length > 0 || desk.ledger.won.includes(activity.id);
  const shape = new Shape(parseObject(activity.resultSchema));
  const { unasked } = resultOf(shape, {}, parseObject(activity.inputs));
  const fields = shape.fields.filter(({ name }) => !unasked.has(name));
  const full = isFull(desk.ledger);
  const lacking = activity.abridged && !gone;
  useEffect(() => {
    const unwanted = new AbortController();
    if (lacking) void link.fetchWhole(activity.id, unwanted.signal);
    return () => unwanted.abort();
  }, [lacking]);
  function take() {
    link.act(activity, asked ? Action.ACCEPT : Action.CLAIM);
    // A browser that is short of space clears sites at will, unless they have asked.
    if ("storage" in navigator) void navigator.storage.persist();
  }
  return (
    <Detail
      activity={activity}
      tab={tab}
      notices={
        <>
          {gone && (
            <Notice tone="warn" title={asked ? say.offer.requestGone : say.offer.gone}>
              <p>{!desk.ledger.onDuty ? say.offer.offDuty : full ? say.offer.full : say.offer.taken}</p>
              <div class="row"><a class="button" href={hrefOf(tab)}>{say.offer.see(say.lists.tabs[tab])}</a></div>
            </Notice>
          )}
          {asked && !gone && (
            <Notice icon="handOver" title={say.offer.asked}>
              <p>{say.offer.askedText}</p>
              <Countdown activity={activity} bar />
            </Notice>
          )}
          {activity.state === ActivityState.BACKED_UP && !gone && (
            <Notice tone="warn" title={say.offer.backedUp}>{say.offer.backedUpText}</Notice>
          )}
          {lacking && (
            <Notice icon={link.connected ? "clock" : "offline"} title={say.offer.abridged}>{link.connected ? say.lists.fetchingText : say.offer.abridgedText}</Notice>
          )}
          {answered && !link.connected && (
            <Notice tone="warn" icon="offline" title={say.offer.notYet}>{say.offer.notYetText}</Notice>
          )}
        </>
      }
      actions={
        <>
          <Button disabled={answered || gone} onClick={() => link.act(activity, Action.DECLINE)}>{say.offer.decline}</Button>
          <Button kind="primary" disabled={answered || gone} onClick={take}>{answered ? say.job.sending : asked ? say.offer.accept : say.offer.claim}</Button>
        </>
      }
    >
      {fields.length > 0 && (
        <div class="card stack tight">
          <h2>{say.offer.report}</h2>
          <p class="muted">{fields.map((field) => field.label).join(" · ")}</p>
        </div>
      )}
    </Detail>
  );
}
