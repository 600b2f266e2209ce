import assert from "node:assert/strict";
import { test } from "node:test";
import { Baton } from "./baton";
import { assertSound, launch, open, phone } from "./browser";

test("a link signs its own kind of caller in, and leaves the address bar", async (t) => {
  const [baton, browser] = await Promise.all([Baton.up("../examples/field-service"), launch()]);
  t.after(() => Promise.all([browser.close(), baton.stop()]));

  const page = await open(browser, `${baton.url}/app/#token=${await baton.token("mill")}`, phone);
  await page.getByText("This needs a worker's link, and that one is for mill.").waitFor();
  assert.equal(page.url(), `${baton.url}/app/`);
  await assertSound(page);
});
