import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Baton, eventually } from "./baton";
import { assertSound, desktop, launch, open, phone } from "./browser";
import { operator } from "./console/operator";

const odd = `=<u>"Müller", a=b & c</u>`;

test("an operator searches, reports and exports", async (t) => {
  const [browser, baton] = await Promise.all([launch(), Baton.up("test/search")]);
  t.after(() => Promise.all([browser.close(), baton.stop()]));
  const page = await open(browser, `${baton.url}/console/#token=${await baton.token("operator")}`, { ...desktop, timezoneId: "Asia/Tokyo" });
  const { confirm, see, sound, press, visit, region } = operator(() => page);
  const results = page.getByRole("table", { name: "Results" }).locator("tbody tr");

  await visit("Reports");
  await see("Nothing happened in this period");
  await sound();

  await baton.post("ana", "/v1/heartbeats", {});
  for (const [id, customer] of ["acme", "acme", odd].entries()) await baton.post("shop", `/v1/services/depot/events/Order?id=${id}`, { customer });
  const { id } = await eventually(async () => {
    const { atHand = [] } = (await baton.post<{ lists: { atHand?: { id: string }[] } }>("ana", "/baton.v1.WorklistService/GetLists", {})).lists;
    assert.equal(atHand.length, 3);
    return atHand[0] ?? assert.fail();
  });
  for (const action of ["CLAIM", "START", "COMPLETE"]) {
    await baton.post("ana", "/baton.v1.WorklistService/Act", { activity: id, action: `ACTION_${action}`, data: action === "COMPLETE" ? "{}" : "" });
  }

  await t.test("search", async () => {
    await visit("Search");
    await see("Finished", results);
    await page.getByLabel("Equals").fill(" acme ");
    await page.keyboard.press("Enter");
    await see("2 instances");
    await eventually(async () => assert.equal(await results.count(), 2));
    await press("Clear");
    await results.getByRole("link", { name: odd }).click();
    await see("1 instance");
    await sound();
  });

  await t.test("export", async () => {
    const [download] = await Promise.all([page.waitForEvent("download"), press("CSV")]);
    const lines = (await readFile(await download.path(), "utf8")).trimEnd().split("\n");
    assert.equal(lines.length, 2);
    assert.ok(lines[1]?.endsWith(`,"'=<u>""Müller"", a=b & c</u>",,`), lines[1]);

    await page.route("**/v1/export?*", async (route) => {
      const response = await route.fetch();
      await route.fulfill({ body: (await response.body()).subarray(0, -4) });
    });
    await press("NDJSON");
    await see("The export broke off");
    await press("Dismiss");
  });

  await t.test("reports", async () => {
    await visit("Reports");
    await page.getByLabel("Of", { exact: true }).selectOption("Activities");
    await region("Time to complete").getByRole("img").waitFor();
    await eventually(async () => {
      const plot = region("Volume").getByRole("img");
      await plot.hover({ position: { x: ((await plot.boundingBox())?.width ?? 0) - 12, y: 50 } });
      assert.match(await region("Volume").innerText(), /Began \d+\s+Ended \d+/);
    });
    await page.getByLabel("Break down by").selectOption("Person");
    await region("By person").getByRole("row", { name: /^ana 1 1 / }).waitFor();
    await page.getByLabel("Break down by").selectOption("customer");
    await region("By customer").getByRole("row", { name: /^acme 2 / }).waitFor();
    await sound();
    await page.setViewportSize(phone.viewport);
    await eventually(() => assertSound(page));

    await page.getByLabel("Period").selectOption("Choose days");
    await page.getByLabel("First day").fill("2020-01-01");
    await page.getByLabel("Last day").fill("2020-01-31");
    const [request] = await Promise.all([page.waitForRequest((request) => !!request.postData()?.includes("2020")), press("Apply")]);
    assert.deepEqual((request.postDataJSON() as { filter: object }).filter, { from: "2019-12-31T15:00:00Z", to: "2020-01-31T15:00:00Z" });
    await see("Nothing happened in this period");
  });

  await t.test("erase", async () => {
    await page.setViewportSize(desktop.viewport);
    await page.getByRole("searchbox", { name: "Find" }).fill("acme");
    await page.keyboard.press("Enter");
    await see("customer", region("Indexed values"));
    assert.equal(await page.getByText("Nothing goes by that").count(), 0);
    await sound();
    await region("Indexed values").getByRole("link", { name: "2 instances" }).click();
    await eventually(async () => assert.equal(await results.count(), 2));
    await press("Erase");
    await see("This erases 2 instances, 2 activities");
    await see("This also cancels");
    await sound();
    await page.getByLabel("What to erase").fill("acm");
    await page.keyboard.press("Enter");
    await see("Type acme to confirm", page.getByRole("alert"));
    await page.getByLabel("What to erase").fill("acme");
    await confirm("Erase", "The last bytes leave the disk by");
    await see("Nothing passes that filter");
    await press("Clear");
    await see("1 instance");
  });
});
