import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { Baton, eventually } from "./baton";
import { launch, open, phone } from "./browser";
import { Signal } from "./signal";

interface Activity {
  id: string;
  state: string;
  draft?: string;
  result?: string;
  reason?: string;
}

interface Device {
  name: string;
  heard: string;
  awaySince?: string;
  push?: boolean;
  tracker?: string;
  battery?: number;
}

export interface Work {
  type: string;
  role: string;
  inputs?: object;
  schema?: object;
  context?: object;
}

const signals = new WeakMap<Page, Signal>();

/** Field is the project in test/field, running, and a browser in which its people sign in. */
export class Field {
  constructor(
    readonly baton: Baton,
    readonly browser: Browser,
  ) {}

  static async start(...flags: string[]) {
    return new Field(...(await Promise.all([Baton.up("test/field", ...flags), launch()])));
  }

  async stop() {
    await Promise.all([this.browser.close(), this.baton.stop()]);
  }

  /** signIn gives the page a signal of its own to the gateway, which loseSignal cuts. */
  async signIn(user: string, options: BrowserContextOptions = phone, gateway = this.baton.url): Promise<Page> {
    const signal = await Signal.to(gateway);
    const page = await open(this.browser, `${signal.url}/app/#token=${await this.baton.token(user)}`, options);
    signals.set(page, signal);
    await page.getByRole("heading", { name: /Nothing at hand|Keine Angebote/ }).waitFor();
    return page;
  }

  /** hire registers people with a role of their own, so that a test shares no work with another. */
  async hire(role: string, names: string[], capacity = 0) {
    await this.operate("DirectoryService/ChangeDirectory", { users: names.map((name) => ({ name, roles: [role], capacity })) });
  }

  /** begin has a user claim and start new work. */
  async begin(page: Page, work: Work) {
    const id = await this.create(work);
    await claimAndStart(page, work.type);
    await this.reaches(id, "STARTED");
    return id;
  }

  /** reassign is the quick way to have a colleague take over. */
  async reassign(id: string, user: string, page: Page) {
    await this.operate("ActivityService/AssignActivity", { id, user });
    await page.getByRole("navigation").getByRole("link", { name: "Mine" }).click();
    await page.locator(`.cards [href$="${id}"]`).click();
    await press(page, "Start");
    await this.reaches(id, "STARTED");
  }

  drafted(id: string, draft: object) {
    return eventually(async () => assert.deepEqual(JSON.parse((await this.activity(id)).draft ?? "{}"), draft));
  }

  async result<Result = Record<string, string>>(id: string) {
    return JSON.parse((await this.reaches(id, "COMPLETED", "COMMITTED")).result ?? "") as Result;
  }

  async story(id: string) {
    return JSON.stringify(await this.operate("ActivityService/GetStory", { id, limit: 1000 }));
  }

  async file(id: string) {
    const response = await fetch(`${this.baton.url}/v1/files/${id}`, { headers: { Authorization: `Bearer ${await this.baton.token("operator")}` } });
    assert.equal(response.status, 200, id);
    return Buffer.from(await response.arrayBuffer());
  }

  /** tokenFor issues one that lasts exactly so long, and cannot be renewed. */
  async tokenFor(name: string, lifetime: string) {
    return (await this.operate<{ token: string }>("AccessService/IssueToken", { name, lifetime })).token;
  }

  /** publish has a partner send an event, and returns the id of the activity that a rule starts for it. */
  async publish(type: string, data: object, from = "mill", to = "desk"): Promise<string> {
    const { ref } = await this.baton.post<{ ref: string }>(from, `/v1/services/${to}/events/${type}?id=${randomUUID()}`, data);
    return eventually(async () => {
      const { activities: [started] = [] } = await this.operate<{ activities?: Activity[] }>("ActivityService/ListActivities", { correlation: ref });
      if (!started) throw new Error(`no activity has started for ${ref}`);
      return started.id;
    });
  }

  /** create makes an activity as another engine would. */
  async create({ type, role, inputs = {}, schema = {}, context }: Work): Promise<string> {
    const request = {
      idempotencyKey: randomUUID(), type, role, inputs: JSON.stringify(inputs), resultSchema: JSON.stringify(schema),
      context: { heartbeat: "600s", ...context },
    };
    return (await this.operate<{ activity: Activity }>("ActivityService/CreateActivity", request)).activity.id;
  }

  /** reaches waits until an activity is in one of the states, and returns it. */
  reaches(id: string, ...states: string[]): Promise<Activity> {
    return eventually(async () => {
      const activity = await this.activity(id);
      if (!states.includes(activity.state.replace("ACTIVITY_STATE_", ""))) throw new Error(`it is ${activity.state}, not ${states.join(" or ")}`);
      return activity;
    });
  }

  async activity(id: string) {
    return (await this.operate<{ activity: Activity }>("ActivityService/GetActivity", { id })).activity;
  }

  async presence(user: string) {
    return (await this.operate<{ presence: { devices?: Device[]; holding?: string[]; position?: object } }>("PresenceService/GetPresence", { user })).presence;
  }

  async holding(user: string) {
    return (await this.presence(user)).holding ?? [];
  }

  /** device fails unless the user has just one. */
  async device(user: string): Promise<Device> {
    const { devices: [device, ...others] = [] } = await this.presence(user);
    assert.ok(device && others.length === 0, `${user} does not have just one device`);
    return device;
  }

  async awayDevice(user: string) {
    const device = await this.device(user);
    assert.ok(device.awaySince, `${user} is not away`);
    return device;
  }

  operate<Answer>(procedure: string, request: object) {
    return this.baton.post<Answer>("operator", `/baton.v1.${procedure}`, request);
  }
}

export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
export const see = (page: Page, text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor();
export const holds = (page: Page, label: string, value: string) =>
  eventually(async () => assert.equal(await page.getByLabel(label).inputValue(), value));
export const choose = (page: Page, name: string) => page.getByRole("region").getByRole("link", { name }).click();

/** loseSignal first lets the app install itself, so that it can be reloaded. */
export async function loseSignal(page: Page) {
  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  signals.get(page)?.cut();
  await page.context().setOffline(true);
}

export async function regainSignal(page: Page) {
  signals.get(page)?.restore();
  await page.context().setOffline(false);
}

export async function claimAndStart(page: Page, name: string) {
  await choose(page, name);
  await press(page, "Claim");
  await press(page, "Start");
}

export const close = (...pages: Page[]) => Promise.all(pages.map((page) => page.context().close()));

export async function pick(page: Page, button: string, buffer: Buffer, name = "IMG_0001.png") {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, button)]);
  await chooser.setFiles({ name, mimeType: name.endsWith(".png") ? "image/png" : name.endsWith(".jpg") ? "image/jpeg" : "application/pdf", buffer });
}

/** takePhoto answers the camera with a picture of the page itself. */
export async function takePhoto(page: Page) {
  await pick(page, "Take a photo", await page.screenshot({ clip: { x: 0, y: 0, width: 320, height: 200 } }));
  await page.getByRole("img", { name: "Photo" }).waitFor();
}

/** putDown ends work in one of the ways under More. */
export async function putDown(page: Page, way: string, reason: string) {
  await press(page, "More");
  await page.getByRole("dialog").getByRole("button", { name: way }).click();
  await page.getByLabel("Why").fill(reason);
  await press(page, way === "Cannot be done" ? "End as failed" : way);
}

export const text = { type: "string" };
export const photo = { "x-type": "file", "x-capture": "camera" };
