import assert from "node:assert/strict";
import type { BrowserContext, BrowserContextOptions, CDPSession, Page } from "playwright-core";
import { eventually } from "./baton";
import { phone, profile, visit } from "./browser";
import { type Field, press, see } from "./field";
import type { PushService, Subscription } from "./push-service";
import { Signal } from "./signal";

type Stored = Pick<Subscription, "endpoint" | "keys" | "serverKey">;
type Ask = (what: "get" | "subscribe" | "unsubscribe", key?: number[]) => Promise<Stored | undefined>;

/** standIn replaces the browser's subscriptions, which would need its maker's push service. It runs in the page. */
function standIn() {
  const { askPushService: ask } = window as unknown as { askPushService: Ask };
  const dress = (stored?: Stored) => stored && ({
    options: { applicationServerKey: Uint8Array.from(atob(stored.serverKey.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0)).buffer },
    toJSON: () => stored,
    unsubscribe: () => ask("unsubscribe"),
  });
  if ("PushManager" in window) {
    Object.assign(PushManager.prototype, {
      getSubscription: async () => dress(await ask("get")) ?? null,
      subscribe: async (options: { applicationServerKey: Uint8Array }) => dress(await ask("subscribe", [...options.applicationServerKey])),
    });
  }
}

/** asIPhone gives pages what tells Safari from an app on the home screen: only the second has notifications. */
export function asIPhone(context: BrowserContext, installed: boolean) {
  return context.addInitScript((standalone) => {
    Object.assign(navigator, { standalone });
    if (!standalone) for (const name of ["PushManager", "Notification"]) Reflect.deleteProperty(window, name);
  }, installed);
}

/** drainBattery is for before a sign-in. It gives the phone a battery that has lost a third of its charge in ten minutes. */
export async function drainBattery(field: Field, context: BrowserContext, user: string) {
  await field.baton.post(user, "/v1/heartbeats", { device: "draining", battery: 30, time: new Date(Date.now() - 600_000) });
  await context.addInitScript(() => {
    const battery = Object.assign(new EventTarget(), { level: 0.2, charging: false });
    navigator.getBattery = () => Promise.resolve(battery);
    localStorage.setItem("baton.device", "draining");
  });
}

/** Playwright keeps every page in view. Only its own session with the page can stop that, and it has no call for it. */
function letHide(page: Page) {
  type Inner = { delegate: { _mainFrameSession: { _client: CDPSession } } };
  const inner = (page as unknown as { _connection: { toImpl(page: Page): Inner } })._connection.toImpl(page);
  return inner.delegate._mainFrameSession._client.send("Emulation.setFocusEmulationEnabled", { enabled: false });
}

/** Phone is a browser profile that can be locked, and whose real service worker gets what a push service has for it. */
export class Phone {
  /** The app's page. */
  page!: Page;
  subscription?: Subscription;
  /** What the push service has taken for it, whether or not it was there to get it. */
  readonly pushed: { kind: string; activity?: string }[] = [];
  private registration = "";
  private dead = false;

  private constructor(
    private readonly field: Field,
    readonly context: BrowserContext,
    readonly signal: Signal,
    /** A page outside the app, through which the test reaches the browser while the app is frozen or closed. */
    private readonly system: Page,
    private readonly workers: CDPSession,
  ) {}

  static async start(field: Field, service: PushService, options?: BrowserContextOptions) {
    const context = await profile(field.browser, { ...phone, permissions: ["notifications"], ...options });
    const signal = await Signal.to(field.baton.url);
    const system = await visit(context, `${signal.url}/healthz`);
    const started = new Phone(field, context, signal, system, await context.newCDPSession(system));
    started.workers.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [app] }) => (started.registration = app?.registrationId ?? started.registration));
    await started.workers.send("ServiceWorker.enable");
    await context.exposeFunction("askPushService", (what: Parameters<Ask>[0], key: number[] = []) => {
      if (what === "subscribe") started.subscription ??= service.subscribe(Buffer.from(key).toString("base64url"), (message) => started.take(message));
      if (what === "unsubscribe" && started.subscription) service.unsubscribe(started.subscription);
      if (what === "unsubscribe") started.subscription = undefined;
      const { subscription } = started;
      return subscription && { endpoint: subscription.endpoint, keys: subscription.keys, serverKey: subscription.serverKey };
    });
    await context.addInitScript(standIn);
    return started;
  }

  async open(fragment = "") {
    return (this.page = await visit(this.context, `${this.signal.url}/app/${fragment}`));
  }

  async signIn(user: string, token?: string) {
    await this.open(`#token=${token ?? (await this.field.baton.token(user))}`);
    await see(this.page, "Nothing at hand");
    await this.page.waitForFunction(() => navigator.serviceWorker.controller !== null);
    return this.page;
  }

  async allowNotifications() {
    await press(this.page, "Turn on");
    await see(this.page, "you get a notification");
  }

  /** lock hides the page and freezes it at once, as a phone does. */
  async lock() {
    await letHide(this.page);
    await this.setScreen("minimized", "frozen");
  }

  unlock() {
    return this.setScreen("normal", "active");
  }

  /** closeApp leaves nothing of it running. */
  async closeApp() {
    await this.lock();
    await this.page.close();
    await this.workers.send("ServiceWorker.stopAllWorkers");
  }

  async die() {
    this.dead = true;
    await this.context.close();
  }

  async deliver(data: string) {
    await this.workers.send("ServiceWorker.deliverPushMessage", { origin: this.signal.url, registrationId: this.registration, data });
  }

  /** sync does as the browser does when a connection is back, for a page that asked for Background Sync. */
  async sync() {
    await this.workers.send("ServiceWorker.dispatchSyncEvent", { origin: this.signal.url, registrationId: this.registration, tag: "report", lastChance: false });
  }

  /** The token that the service worker would use. */
  token() {
    return this.system.evaluate(async () => {
      const result = <T>(request: IDBRequest<T>) => new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));
      const db = await result(indexedDB.open("baton-device"));
      const stored = await result(db.transaction("kept").objectStore("kept").get("baton.user") as IDBRequest<string>);
      db.close();
      return (JSON.parse(stored) as { token: string }).token;
    });
  }

  notifications() {
    return this.system.evaluate(async () => {
      const registration = await navigator.serviceWorker.getRegistration("/app/");
      // Without the service worker's lock, looking could make Chromium forget a notification that is being shown.
      const shown = await navigator.locks.request("baton.notifications", async () => (await registration?.getNotifications()) ?? []);
      return shown.map(({ title, body, tag, silent }) => ({ title, body, tag, silent }));
    });
  }

  /** shows waits until the lock screen has just these titles. */
  shows(...titles: string[]) {
    return eventually(async () => {
      const shown = await this.notifications();
      assert.deepEqual(shown.map(({ title }) => title).sort(), titles.sort());
      return shown;
    });
  }

  /**
   * tap sends the service worker the click on a notification. No tool can make a real one, and only a real one may
   * bring a window forward, so the test does that part as the service worker asks.
   */
  async tap(title: string) {
    const worker = this.context.serviceWorkers().at(-1);
    const opened = await worker?.evaluate<string>(`(async () => {
      const notification = (await registration.getNotifications()).find(({ title }) => title === ${JSON.stringify(title)});
      return new Promise((resolve) => {
        clients.openWindow = async (url) => resolve(new URL(url, location).href);
        WindowClient.prototype.focus = async () => resolve("");
        dispatchEvent(Object.assign(new NotificationEvent("notificationclick", { notification }), { waitUntil() {} }));
      });
    })()`);
    if (opened) this.page = await visit(this.context, opened);
    else await this.unlock();
    return this.page;
  }

  private take(message: string) {
    this.pushed.push(JSON.parse(message) as (typeof this.pushed)[number]);
    // The test may be closing the profile.
    if (!this.dead) this.deliver(message).catch(() => undefined);
  }

  private async setScreen(windowState: "normal" | "minimized", state: "active" | "frozen") {
    const session = await this.context.newCDPSession(this.page);
    const { windowId } = await session.send("Browser.getWindowForTarget");
    if (state === "active") await session.send("Page.setWebLifecycleState", { state });
    await session.send("Browser.setWindowBounds", { windowId, bounds: { windowState } });
    if (state === "frozen") await session.send("Page.setWebLifecycleState", { state });
  }
}
