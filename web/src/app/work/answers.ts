// What each of Baton's answers does to the ledger, and what the user is told about it.
import { type Activity, ActivityState, type PassedOver, PassedOver_Reason as Reason } from "../../gen/baton/v1/work_pb";
import { Action, type ActResponse, type GetStandingResponse, type Lists } from "../../gen/baton/v1/worklist_service_pb";
import type { Refusal } from "../../shared/api";
import { parseObject } from "../../shared/json";
import { say } from "../../shared/language";
import { capital } from "../../shared/words";
import { dateAndClock, nearOf, startOf } from "./appointment";
import { isMate } from "./crew";
import { decides, keptIn, rebase, uploadsOf } from "./draft";
import { type Command, endingName, endings, isKept, type Job, jobOf, type Ledger, type News, patienceLeft, randomID, tell, tellOf, waitingFor } from "./ledger";

/** hear notes a sign of life that Baton took. It reports whether that ended a silence which was past a limit. */
export function hear(ledger: Ledger, at: number, away: boolean): boolean {
  // An appointment also waits for its holder's shift, which the app does not know.
  const late = ledger.jobs.filter((job) => patienceLeft(job, at) < 0 && !isKept(job) && nearOf(job.activity) === undefined);
  for (const job of late) job.late = true;
  for (const job of ledger.jobs) Object.assign(job, { heard: at, pocketed: away });
  return late.length > 0;
}

/** list takes in lists, which must be newer than the answer to every command that has left the outbox. */
export function list(ledger: Ledger, lists: Lists, now: number) {
  const gone = ledger.jobs.filter((job) => !lists.mine.some(({ id }) => id === job.activity.id));
  for (const job of gone) job.missing = true;
  const held = lists.mine.map((activity) => {
    const job = jobOf(ledger, activity.id);
    if (!job) return newJob(ledger, activity, now);
    job.lost = false;
    // A list may or may not show a command that is on its way.
    if (waitingFor(ledger, activity.id).length > 0) return job;
    if (job.tooLate) tellOf(ledger, activity, "warn", say.news.stillYours, didNotCount(job) + say.news.cameBack);
    else if (job.late || job.missing) tellOf(ledger, activity, "good", say.news.yoursAgain, say.news.goOn);
    tellIfMoved(ledger, job.activity, activity);
    const heard = job.missing ? now : job.heard;
    return Object.assign(job, rebase(job, activity.draft), { activity, heard, late: false, missing: false, passedOn: false, tooLate: undefined });
  });
  const whole = new Map(ledger.atHand.filter(({ abridged }) => !abridged).map((offer) => [offer.id, offer]));
  const atHand = lists.atHand.map((offer) => unabridged(offer, whole.get(offer.id)));
  Object.assign(ledger, { atHand, moreAtHand: lists.moreAtHand, requests: lists.requests, jobs: [...held, ...gone], won: [], listed: true });
}

function newJob(ledger: Ledger, activity: Activity, now: number): Job {
  // What was said when the user last lost it, or failed to get it, no longer holds.
  ledger.news = ledger.news.filter((news) => news.notes ?? news.activity !== activity.id);
  return { activity, draft: activity.draft, base: activity.draft || "{}", edits: 0, unsendable: {}, heard: now, key: randomID() };
}

/** Inputs never change, so an offer that has been fetched whole stays so. */
function unabridged(offer: Activity, whole?: Activity): Activity {
  return offer.abridged && whole ? { ...offer, abridged: false, inputs: whole.inputs, resultSchema: whole.resultSchema } : offer;
}

/** fillIn takes in an offer that was fetched whole. */
export function fillIn(ledger: Ledger, whole: Activity) {
  ledger.atHand = ledger.atHand.map((offer) => (offer.id === whole.id ? unabridged(offer, whole) : offer));
}

function tellIfMoved(ledger: Ledger, before: Activity, activity: Activity) {
  const [was, start] = [startOf(before), startOf(activity)];
  if (start === undefined || start === was || activity.state !== ActivityState.SELECTED) return;
  const text = say.appointments.movedText(dateAndClock(start), was === undefined ? undefined : dateAndClock(was));
  tellOf(ledger, activity, "warn", say.appointments.moved, text);
}

const endedAs = (): Partial<Record<Action, [(name: string) => string, string]>> => ({
  [Action.COMPLETE]: [say.news.completed, say.news.resultArrived],
  [Action.FAIL]: [say.news.failed, say.news.reasonArrived],
  [Action.SKIP]: [say.news.skipped, say.news.skippedText],
  [Action.RELEASE]: [say.news.released, say.news.releasedText],
  [Action.HAND_OVER]: [say.news.handedOver, say.news.handedOverText],
});

export function didNotCount({ tooLate }: Job) {
  if (!tooLate) return "";
  const name = endingName(tooLate.action);
  return `${say.news.tooLate(name)} ${tooLate.lostReason ? `${say.news.reasonLost(tooLate.lostReason)} ` : ""}`;
}

function settle(ledger: Ledger, command: Command) {
  ledger.outbox = ledger.outbox.filter(({ commandId }) => commandId !== command.commandId);
  return jobOf(ledger, command.activity);
}

function drop(ledger: Ledger, id: string) {
  ledger.jobs = ledger.jobs.filter((job) => job.activity.id !== id);
  ledger.atHand = ledger.atHand.filter((activity) => activity.id !== id);
  ledger.requests = ledger.requests.filter((activity) => activity.id !== id);
}

export function answer(ledger: Ledger, command: Command, response: ActResponse) {
  const job = settle(ledger, command);
  if (!job) {
    if (command.action === Action.DECLINE || response.activity) drop(ledger, command.activity);
    // Unless the answer has it, what was claimed stays where it is, until the lists bring it with its draft.
    else ledger.won.push(command.activity);
    if (response.activity) ledger.jobs.push(newJob(ledger, response.activity, Date.now()));
    return;
  }
  if (command.data) job.unsaved = undefined;
  if (response.cached) {
    job.passedOn = job.missing = job.lost = true;
    if (endings.includes(command.action)) job.tooLate = { action: command.action };
  } else if (endings.includes(command.action)) {
    const [what = say.news.closed, text = ""] = endedAs()[command.action] ?? [];
    const offered = command.action === Action.HAND_OVER && job.activity.planned;
    if (isMate(job.activity)) tellOf(ledger, job.activity, "good", say.crew.left, say.crew.ended);
    else tellOf(ledger, job.activity, "good", what, offered ? say.appointments.handOverEffect : text, job.unsaved && job.draft);
    drop(ledger, command.activity);
  } else {
    const { context, silenceLimit } = job.activity;
    const started = command.action === Action.START ? context?.offline : undefined;
    const cached = job.activity.cached.filter((other) => !decides(command, other));
    job.activity = { ...job.activity, state: response.state, silenceLimit: started ?? silenceLimit, cached };
    job.late ||= response.returned;
  }
}

const notGot = (): Record<string, string> => ({
  not_offered: say.offer.taken,
  stale_assignment: say.news.taken,
  not_asked: say.news.lapsed,
  at_capacity: say.news.full,
});

/** After these, the lists show that the work has gone, and that is the news. */
const goneCodes = ["stale_assignment", "not_holder", "not_found", "not_qualified"];

export function refuse(ledger: Ledger, command: Command, refusal: Refusal) {
  const job = settle(ledger, command);
  const { action, activity, subject, reason } = command;
  const why = unmet(refusal.passedOver) ?? `${capital(refusal.message)}.`;
  if (!job) {
    const title = say.news.notGot(subject?.name);
    if (action !== Action.DECLINE) tell(ledger, { activity, tone: "warn", title, which: subject?.which, text: notGot()[refusal.code] ?? why });
  } else if (action === Action.SAVE || action === Action.USE_CACHED) {
    job.unsaved = why;
    // Later saves were made from this one, and are now to be made from its base.
    const next = waitingFor(ledger, activity).find(({ base }) => base);
    (next ?? job).base = command.base ?? job.base;
  } else if (goneCodes.includes(refusal.code)) {
    if (endings.includes(action)) job.tooLate = { action, lostReason: reason };
  } else if (refusal.code !== "no_cached_data") {
    const unseen = refusal.code === "unseen_changes";
    const faulty = action === Action.COMPLETE && !unseen;
    if (faulty) job.problems = refusal.fields.length > 0 ? refusal.fields : [{ path: "", message: refusal.message }];
    const text = unseen ? say.news.unseen : faulty ? say.news.resultRefused : why;
    const what = action === Action.COMPLETE ? say.news.notCompleted : endings.includes(action) ? say.news.stillYours : say.news.unchanged;
    tellOf(ledger, job.activity, "warn", what, reason ? `${text} ${say.news.reasonWas(reason)}` : text);
  }
}

/** needsStanding reports whether to ask what became of a job: when all is sent, and before that if files hold it up. */
export function needsStanding(ledger: Ledger, job: Job) {
  return job.missing && (uploadsOf(job).length > 0 ? !job.lost : waitingFor(ledger, job.activity.id).length === 0);
}

/** unmet says which of the work's requirements the user fails. */
function unmet(over?: PassedOver): string | undefined {
  if (!over) return undefined;
  const words: Partial<Record<Reason, string>> = {
    [Reason.NO_SKILL]: say.news.noSkill(over.requirement),
    [Reason.SKILL_LAPSED]: say.news.skillLapsed(over.requirement),
    [Reason.TERRITORY]: say.news.otherTerritory(over.requirement),
    [Reason.TOO_FAR]: say.news.tooFar(over.requirement),
    [Reason.NO_POSITION]: say.news.noPosition,
    [Reason.ABSENT]: say.news.absent,
    [Reason.OVERLAP]: say.news.overlap,
    [Reason.OUTSIDE_SHIFT]: say.news.outsideShift,
  };
  return words[over.reason];
}

/** explain ends a missing job with what became of it, unless it may yet return or has files to send. With no standing, it is long over. */
export function explain(ledger: Ledger, job: Job, standing?: GetStandingResponse) {
  const state = standing?.state ?? ActivityState.ABORTED;
  const open = state < ActivityState.COMPLETED;
  if (standing?.awaited || (standing?.own && open)) return;
  job.lost = true;
  if (uploadsOf(job).length > 0) return;
  const unconfirmed = Object.values(job.unconfirmed ?? {}).some(Boolean);
  function conclude(tone: News["tone"], what: (name: string) => string, text: string) {
    const lostFile = keptIn(job.draft).length > 0 ? ` ${say.news.fileLost}` : "";
    const unsent = unconfirmed ? say.news.unconfirmed : text;
    const whole = didNotCount(job) + (job.unsaved ? say.news.unsaved : unsent) + lostFile;
    const notes = job.unsaved || unconfirmed ? JSON.stringify({ ...(job.unsaved && parseObject(job.draft)), ...job.unconfirmed }) : undefined;
    tellOf(ledger, job.activity, job.tooLate || notes || lostFile ? "warn" : tone, what, whole, notes);
  }
  const taken = [ActivityState.SELECTED, ActivityState.STARTED, ActivityState.SUSPENDED].includes(state);
  const passedOn = job.passedOn ? say.news.passedOn : say.news.wentWithIt;
  const inHistory = job.passedOn ? say.news.lastInHistory : say.news.inHistory;
  const done = state === ActivityState.COMPLETED || state === ActivityState.COMMITTED;
  const elsewhere = say.news.elsewhere;
  if (isMate(job.activity) && !standing?.takenBack) conclude(done ? "good" : "info", !standing?.own ? say.crew.left : done ? say.news.completed : say.news.closed, say.crew.ended);
  else if (standing?.own) conclude(job.passedOn ? "info" : "good", done ? say.news.completed : say.news.closed, job.passedOn ? `${elsewhere} ${inHistory}` : elsewhere);
  else if (standing?.takenBack) conclude("info", say.news.lost, unmet(standing.takenBack) ?? say.news.shiftEnded);
  else if (taken) conclude("info", say.news.takenOver, passedOn);
  else if (open) conclude("info", say.news.lost, passedOn);
  else conclude("info", done ? say.news.completedByOther : say.news.closedByOther, inHistory);
  ledger.jobs = ledger.jobs.filter((other) => other !== job);
}
