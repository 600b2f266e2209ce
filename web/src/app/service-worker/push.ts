// Speaks for the phone while the app is closed or frozen.
import { create, fromJsonString } from "@bufbuild/protobuf";
import { PushMessage_Kind as Kind, PushMessageSchema } from "../../gen/baton/v1/push_service_pb";
import { refusalOf } from "../../shared/api";
import { say } from "../../shared/language";
import { remembered, Session } from "../../shared/session";
import * as notification from "../device/notification";
import { recallLanguage } from "../device/language";
import { store, workers } from "../device/store";
import { dropSubscription, subscribe } from "../device/subscription";
import { renewalDue } from "../work/renewal";
import { Reporter } from "../work/report";
import { sendStored } from "../work/unattended";

declare const self: ServiceWorkerGlobalScope;

// Chromium forgets a notification if the list is read while that one is being shown, so these two take turns.
// Pages take no part, since a frozen one would keep the lock.
const inTurn = async (work: () => Promise<void>) => await navigator.locks.request("baton.notifications", work);
const show: typeof notification.show = (...args) => inTurn(() => notification.show(...args));
const clear: typeof notification.clear = (...args) => inTurn(() => notification.clear(...args));

/** Browsers end a service worker that takes much longer over a push. */
const within = () => AbortSignal.timeout(12_000);

async function windows() {
  const pages = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  return pages.filter((page) => page.url.startsWith(self.registration.scope));
}

const isAway = async () => (await windows()).every((page) => page.visibilityState === "hidden");

async function signedIn() {
  const [credentials, identity] = await Promise.all([remembered(workers), store.get("identity")]);
  return credentials && identity && { session: new Session(workers, credentials), identity };
}

/** keepInTouch reports if asked to, and renews the sign-in if that is due. It returns false if nobody is signed in. */
async function keepInTouch(report: boolean): Promise<boolean> {
  const worker = await signedIn();
  if (!worker) return false;
  const { session, identity } = worker;
  const reporter = await Reporter.open(session.api);
  try {
    if (report) await reporter.send(identity, await isAway(), within());
    if (renewalDue(session.credentials) <= reporter.now()) await session.renew(reporter.now(), within());
  } catch (error) {
    if (refusalOf(error).code !== "unauthenticated") throw error;
  }
  return (await remembered(workers)) !== undefined;
}

const unsentTag = "unsent";

let pageBack = new AbortController();

/** sendWaiting sends what a page left in its outbox, and asks for the app to be opened if that is needed. */
async function sendWaiting(thoroughly: boolean) {
  const [worker] = await Promise.all([signedIn(), recallLanguage()]);
  if (!worker || !(await isAway())) return "sent";
  const signal = AbortSignal.any([pageBack.signal, thoroughly ? AbortSignal.timeout(60_000) : within()]);
  const outcome = await sendStored(worker.session, worker.identity.device, thoroughly, signal);
  // Without the permission for notifications these fail, and the app tells it when it is opened.
  if (outcome === "sent") await clear(self.registration, unsentTag).catch(console.warn);
  else if ((thoroughly || outcome === "refused") && (await isAway())) {
    await show(self.registration, { kind: Kind.UNSPECIFIED, tag: unsentTag, activity: "" }, say.notifications[outcome]).catch(console.warn);
    // That one says that there is nothing to do.
    await clear(self.registration, "check").catch(console.warn);
  }
  return outcome;
}

/** takeOver is for a page that is being hidden. That may go on with its uploads, so they are left for later. */
export const takeOver = () => sendWaiting(false);

/** standBack is for a page that is in front again, where the worker may take back what waits. */
export function standBack() {
  pageBack.abort();
  pageBack = new AbortController();
}

/** sync is for when a connection is back. The browser calls it again later if it fails. */
export async function sync() {
  const [touch, sending] = await Promise.allSettled([keepInTouch(true), sendWaiting(true)]);
  if (touch.status === "rejected" || sending.status === "rejected" || sending.value === "unsent") throw new Error("Baton was not reached");
}

function read(data: PushMessageData | null) {
  try {
    return fromJsonString(PushMessageSchema, data?.text() ?? "", { ignoreUnknownFields: true });
  } catch {
    return create(PushMessageSchema);
  }
}

/** receive shows something for every push, even one that it cannot read: browsers end a subscription that shows nothing. */
export async function receive(data: PushMessageData | null) {
  const message = read(data);
  const [, touch] = await Promise.allSettled([recallLanguage().then(() => show(self.registration, message)), keepInTouch(message.report)]);
  if (touch.status === "rejected" || touch.value) {
    await sendWaiting(true);
    return;
  }
  await show(self.registration, { ...message, quiet: false }, say.notifications.signIn);
  await dropSubscription(self.registration);
}

/** resubscribe is for when the browser has replaced or dropped the subscription. */
export async function resubscribe() {
  const [worker, push] = await Promise.all([signedIn(), store.get("push")]);
  if (worker && push?.wanted && push.user === worker.session.me.name) await subscribe(self.registration, worker.session.api, worker.identity.device);
}

/** comeForward opens the app at a fragment. A page that is already there is told, since loading it again could lose a keystroke. */
export async function comeForward(fragment: string) {
  const pages = await windows();
  for (const page of pages) page.postMessage({ open: fragment });
  await (pages[0]?.focus() ?? self.clients.openWindow(`./${fragment}`));
}
