// `make test-upgrade` runs this. Phones have the last release's app and unsent changes when Baton is upgraded.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import type { Page } from "playwright-core";
import { Baton, eventually } from "./baton";
import { assertSound, launch, phone } from "./browser";
import { Field, holds, loseSignal, photo, press, regainSignal, see, takePhoto, text } from "./field";

const released = process.env.RELEASED_DIR;
assert.ok(released, "RELEASED_DIR is not set; run `make test-upgrade`");
const field = new Field(...(await Promise.all([Baton.upWith(join(released, "bin/baton"), join(released, "web/test/field")), launch()])));
after(() => field.stop());

const schema = { type: "object", properties: { note: text, photo } };

/** startProxy can let through only the app's own files. Playwright's routes would miss what the service worker sends. */
async function startProxy() {
  const server = createServer((asked, answer) => {
    if (proxy.filesOnly && !asked.url?.startsWith("/app/")) return void answer.writeHead(503).end();
    const passed = request(field.baton.url + (asked.url ?? ""), { method: asked.method, headers: asked.headers }, (answered) => {
      answered.pipe(answer.writeHead(answered.statusCode ?? 502, answered.headers));
    });
    asked.pipe(passed.on("error", () => answer.destroy()));
    answer.on("close", () => passed.destroy());
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const proxy = { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, filesOnly: false };
  return proxy;
}

async function openMine(page: Page, id: string) {
  await page.evaluate(() => (location.hash = "#/"));
  await page.getByRole("navigation").getByRole("link", { name: "Mine" }).click();
  await page.locator(`.cards [href$="${id}"]`).click();
}

/** keptPhotos gives the files that the app has stored on the phone. */
async function keptPhotos(page: Page, user: string) {
  const kept = await page.evaluate(async (name) => {
    const result = <T>(request: IDBRequest<T>) => new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));
    const db = await result(indexedDB.open(name));
    const files = await result(db.transaction("files").objectStore("files").getAll() as IDBRequest<{ blob: Blob }[]>);
    db.close();
    return Promise.all(files.map(async ({ blob }) => [...new Uint8Array(await blob.arrayBuffer())]));
  }, `baton-work-${user}`);
  return kept.map((bytes) => Buffer.from(bytes));
}

/** leaveUnsent has a user lose their signal, and then write a draft in one activity and complete another, each with a photo. */
async function leaveUnsent(user: string) {
  const role = `Role_${user}`;
  await field.hire(role, [user]);
  const proxy = await startProxy();
  const page = await field.signIn(user, phone, proxy.url);
  const begin = async (type: string) => {
    await page.evaluate(() => (location.hash = "#/"));
    return field.begin(page, { type, role, schema });
  };
  const [drafted, completed] = [await begin("Measure"), await begin("Mend")];
  await loseSignal(page);
  const fill = async (id: string, note: string) => {
    const before = await keptPhotos(page, user);
    await openMine(page, id);
    await page.getByLabel("Note").fill(note);
    await takePhoto(page);
    await see(page, "Saved on this device");
    const taken = (await keptPhotos(page, user)).find((bytes) => !before.some((other) => other.equals(bytes)));
    assert.ok(taken, "the phone has no new photo");
    return taken;
  };
  const photos = { drafted: await fill(drafted, "half way"), completed: await fill(completed, "all done") };
  await press(page, "Complete");
  await see(page, "Sending…");
  assert.equal((await field.activity(drafted)).draft, undefined);
  return { page, proxy, role, drafted, completed, photos };
}

type Unsent = Awaited<ReturnType<typeof leaveUnsent>>;

/** The new app moves the sign-in out of localStorage. */
const runsOldApp = (page: Page) => page.evaluate(() => localStorage.getItem("baton.user") !== null);

/** comeOver opens the app twice: the first time it is the old one, and fetches the new. */
async function comeOver(page: Page) {
  // A fetch would keep the old service worker busy, and the new one waits until that is idle.
  const cached = () => page.evaluate(async () => (await caches.match("main.js"))?.text());
  const served = await (await fetch(`${field.baton.url}/app/main.js`)).text();
  assert.ok((await cached()) !== served, "the phone has the new app already");
  await page.reload();
  await eventually(async () => assert.ok((await cached()) === served, "the phone still has the old app"));
  await page.reload();
  await page.getByRole("heading").first().waitFor();
  assert.equal(await runsOldApp(page), false);
}

/** comeOverUnsent lets the phone fetch the new app, and nothing else. It leaves the draft open. */
async function comeOverUnsent({ page, proxy, drafted }: Unsent) {
  proxy.filesOnly = true;
  await regainSignal(page);
  await comeOver(page);
  await openMine(page, drafted);
  await holds(page, "Note", "half way");
  await page.getByRole("img", { name: "Photo" }).waitFor();
  assert.equal((await field.activity(drafted)).draft, undefined);
}

async function assertArrived(report: Record<string, string>, note: string, taken: Buffer) {
  assert.equal(report.note, note);
  assert.ok(taken.equals(await field.file(report.photo ?? "")), "Baton has another photo");
}

async function assertAllArrived({ drafted, completed, photos }: Unsent) {
  await assertArrived(await field.result(completed), "all done", photos.completed);
  await eventually(async () => assertArrived(JSON.parse((await field.activity(drafted)).draft ?? "{}") as Record<string, string>, "half way", photos.drafted));
}

async function finishDraft(page: Page, { drafted, photos }: Unsent) {
  await openMine(page, drafted);
  await holds(page, "Note", "half way");
  await page.getByLabel("Note").fill("half way, and the rest");
  await press(page, "Complete");
  await assertArrived(await field.result(drafted), "half way, and the rest", photos.drafted);
  await assertSound(page);
}

const [kim, lou, max, mia] = await Promise.all([leaveUnsent("kim"), leaveUnsent("lou"), leaveUnsent("max"), leaveUnsent("mia")]);
await field.baton.upgrade();

describe("after an upgrade", { concurrency: true }, () => {
  test("the old app sends its changes, and the new one goes on from them", async () => {
    await regainSignal(kim.page);
    await assertAllArrived(kim);
    assert.ok(await runsOldApp(kim.page));
    await comeOver(kim.page);
    await finishDraft(kim.page, kim);
  });

  test("the new app sends what the old one could not", async () => {
    await comeOverUnsent(lou);
    lou.proxy.filesOnly = false;
    await assertAllArrived(lou);
    await finishDraft(lou.page, lou);
  });

  test("the old app's text arrives though its photo is removed in the new one", async () => {
    await comeOverUnsent(mia);
    await press(mia.page, "Remove");
    await mia.page.getByRole("button", { name: "Take a photo", exact: true }).waitFor();
    mia.proxy.filesOnly = false;
    await see(mia.page, /^Saved$/);
    await field.drafted(mia.drafted, { note: "half way" });
    await holds(mia.page, "Note", "half way");
  });

  test("the old app's notes reach a colleague who has the work by now", async () => {
    await field.hire("Relief", ["ned"]);
    const ned = await field.signIn("ned");
    await field.hire(max.role, ["ned"]);
    await field.reassign(max.drafted, "ned", ned);
    await regainSignal(max.page);
    await press(ned, "Use them");
    await assertAllArrived(max);
    await finishDraft(ned, max);
    await comeOver(max.page);
    await assertSound(max.page);
  });
});
