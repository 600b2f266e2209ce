// The ledger is all that the app knows, and is stored whole after each change. This file, draft.ts and answers.ts
// say how it changes, with no I/O; link.ts does the talking.
import { durationMs } from "@bufbuild/protobuf/wkt";
import { type Activity, ActivityState } from "../../gen/baton/v1/work_pb";
import { Action } from "../../gen/baton/v1/worklist_service_pb";
import type { Problem } from "../../shared/form/result";
import { say } from "../../shared/language";
import { nearOf, startOf } from "./appointment";
import { emptySeats } from "./crew";
import { nameOf, summary } from "./summary";

export interface Ledger {
  /** The first of the offers, and how many others there are. */
  atHand: Activity[];
  moreAtHand?: number;
  requests: Activity[];
  /** Work that the user holds, or held when Baton last said. */
  jobs: Job[];
  /** Oldest first. Commands on one activity are sent in this order, one at a time. */
  outbox: Command[];
  /** Claims that Baton has granted, and that the lists do not show yet. */
  won: string[];
  news: News[];
  onDuty: boolean;
  dutyUnsent: boolean;
  /** What the user's shifts say, where that is more than the switch shows. */
  duty?: "on_call" | "off_shift" | "absent";
  /** How much work the user may hold, if that is limited. */
  capacity?: number;
  /** Whether Baton has ever sent the lists. */
  listed: boolean;
}

export interface Job {
  activity: Activity;
  /** JSON text, as the form shows it. */
  draft: string;
  /** The draft that the next save is made from: the last that Baton sent, or that went into the outbox. */
  base: string;
  /** How many edits were made on this device. */
  edits: number;
  /** Why files in the draft cannot be sent, by their ids. */
  unsendable: Record<string, string>;
  /** For a file that took another's place: that other, which comes back if the new one cannot be sent. */
  replaced?: Record<string, string>;
  /** The file that last came back, and why. */
  restored?: { id: string; why: string };
  /** What was typed in a dialog and is not confirmed, by the dialog's title. If the work goes, its author is shown it. */
  unconfirmed?: Record<string, string | undefined>;
  /** When Baton last took a sign of life for it, by this device's clock. */
  heard: number;
  /** The silence passed its limit, and the user has yet to be told what came of it. */
  late?: boolean;
  /** The app's last report said that it was going into the background. */
  pocketed?: boolean;
  /** It is no longer on the user's list, and Baton is to be asked why. */
  missing?: boolean;
  /** Baton has said that it is no longer the user's. It stays here until all that waits has been sent. */
  lost?: boolean;
  /** Why Baton refused the draft. If set, this device has the only copy. */
  unsaved?: string;
  /** Why Baton refused the result. */
  problems?: Problem[];
  /** Baton has kept something from here as cached data. */
  passedOn?: boolean;
  /** An ending that came after the work had gone, with its reason unless Baton kept that. */
  tooLate?: { action: Action; lostReason?: string };
  /** The secret in the address by which another app hands its result back. */
  key: string;
}

export interface Command {
  commandId: string;
  activity: string;
  action: Action;
  assignment: bigint;
  data?: string;
  base?: string;
  reason?: string;
  author?: string;
  cachedNumber?: bigint;
  /** It may have reached Baton, so no later edit can be folded into it. */
  sealed?: boolean;
  /** What was claimed, for when it has left the lists by the time of the answer. */
  subject?: Subject;
}

export interface Subject {
  name: string;
  which: string;
}

export const subjectOf = (activity: Activity): Subject => ({ name: nameOf(activity), which: summary(activity) });

/** News stays until it is dismissed. An activity has only its latest, and so has success. */
export interface News {
  activity: string;
  tone: "info" | "good" | "warn";
  title: string;
  /** Tells the activity from others of its type. */
  which?: string;
  text: string;
  /** Notes that Baton did not take, so that they can still be read. */
  notes?: string;
}

export function emptyLedger(onDuty: boolean): Ledger {
  return { atHand: [], requests: [], jobs: [], outbox: [], won: [], news: [], onDuty, dutyUnsent: false, listed: false };
}

/** randomID does without crypto.randomUUID, which a page served over plain HTTP lacks. */
export function randomID(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export const jobOf = (ledger: Ledger, id: string) => ledger.jobs.find((job) => job.activity.id === id);
export const waitingFor = (ledger: Ledger, id: string) => ledger.outbox.filter((command) => command.activity === id);

/** These take work off the user's hands. */
export const endings = [Action.COMPLETE, Action.FAIL, Action.SKIP, Action.RELEASE, Action.HAND_OVER];

export function endingName(action: Action): string | undefined {
  const names: Partial<Record<Action, string>> = {
    [Action.FAIL]: say.more.fail, [Action.SKIP]: say.more.skip, [Action.RELEASE]: say.more.release, [Action.HAND_OVER]: say.more.handOver,
  };
  return names[action];
}

const leadsTo: Partial<Record<Action, ActivityState>> = {
  [Action.START]: ActivityState.STARTED,
  [Action.RESUME]: ActivityState.STARTED,
  [Action.SUSPEND]: ActivityState.SUSPENDED,
};

/** stateOf is the state that a job will be in once its waiting commands have arrived. */
export function stateOf(ledger: Ledger, job: Job): ActivityState {
  return waitingFor(ledger, job.activity.id).reduce((state, { action }) => leadsTo[action] ?? state, job.activity.state);
}

export const isEnding = (ledger: Ledger, id: string) => waitingFor(ledger, id).some(({ action }) => endings.includes(action));

/** awayLimit is how long work stays with a holder whose app is in the background, in milliseconds. */
export const awayLimit = ({ context }: Activity) => (context?.away ? durationMs(context.away) : 4 * 3_600_000);

/** patienceLeft is how much longer Baton is sure to wait for a sign of life, in milliseconds. It may wait longer. */
export function patienceLeft({ activity, heard, pocketed }: Job, now: number): number {
  // The service worker may have been answering for the phone, so the page cannot count this time.
  if (pocketed && awayLimit(activity) > 0) return Infinity;
  const [near, limit] = [nearOf(activity), activity.silenceLimit ?? activity.context?.heartbeat];
  const since = Math.max(heard, near ?? 0);
  // An appointment waits for half of the time that is left.
  const half = near === undefined ? 0 : ((startOf(activity) ?? 0) - since) / 2;
  return since + Math.max(half, limit ? durationMs(limit) : Infinity) - now;
}

/** Started work has a limit of its own. If the signal goes just then, Baton may be keeping either, so the shorter counts. */
function limitWhileStarting({ silenceLimit, context }: Activity) {
  const started = context?.offline;
  return started && silenceLimit && durationMs(started) < durationMs(silenceLimit) ? started : silenceLimit;
}

/** isKept reports whether a job stays with its holder through any silence. */
export function isKept({ activity }: Job): boolean {
  return activity.context?.onSilence === "keep" && activity.state !== ActivityState.SELECTED;
}

/** heartbeatEvery is a third of the shortest silence that any listed work allows, and at most 30 s. */
export function heartbeatEvery(ledger: Ledger): number {
  const listed = [...ledger.atHand, ...ledger.requests, ...ledger.jobs.map((job) => job.activity)];
  const limits = listed.flatMap((a) => [a.context?.heartbeat, a.silenceLimit]).filter((limit) => limit !== undefined);
  return Math.max(300, Math.min(30_000, ...limits.map((limit) => durationMs(limit) / 3)));
}

const usesCapacity = (activity: Activity) => !activity.planned && (activity.state === ActivityState.STARTED || emptySeats(activity) === 0);

export const isFull = ({ capacity = Infinity, jobs }: Ledger) => jobs.filter((job) => !job.missing && usesCapacity(job.activity)).length >= capacity;

export function give(ledger: Ledger, activity: Activity, action: Action, more: Partial<Command> = {}) {
  const job = jobOf(ledger, activity.id);
  const subject = job ? undefined : subjectOf(activity);
  ledger.outbox.push({ commandId: randomID(), activity: activity.id, action, assignment: activity.assignment, subject, ...more });
  if (job && action === Action.START) job.activity = { ...job.activity, silenceLimit: limitWhileStarting(job.activity) };
  if (job && endings.includes(action)) job.problems = job.tooLate = undefined;
  // A result needs all of its files, so those that were refused get another try.
  if (job && action === Action.COMPLETE) job.unsendable = {};
}

/** seal is for when the service worker may send the outbox, unknown to the page. */
export function seal(ledger: Ledger) {
  for (const command of ledger.outbox) command.sealed = true;
}

export function tell(ledger: Ledger, news: News) {
  const outdated = (old: News) => old.activity === news.activity || (old.tone === "good" && news.tone === "good");
  ledger.news = [news, ...ledger.news.filter((old) => old.notes ?? !outdated(old))];
}

export function tellOf(ledger: Ledger, activity: Activity, tone: News["tone"], headline: (name: string) => string, text: string, notes?: string) {
  const { name, which } = subjectOf(activity);
  tell(ledger, { activity: activity.id, tone, title: headline(name), which, text, notes });
}
