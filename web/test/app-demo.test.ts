import { test } from "node:test";
import { Running } from "./baton";
import { assertSound, launch, open, phone } from "./browser";
import { claimAndStart, press, see } from "./field";

test("a visitor takes Ana's place in the demo, and cuts her connection", async (t) => {
  const demo = new Running(["demo", "--listen", "127.0.0.1:0"]);
  t.after(() => demo.stop());
  const link = await demo.printed(/The worker's app +(\S+)/);
  const browser = await launch();
  t.after(() => browser.close());

  const ana = await open(browser, link, phone);
  await claimAndStart(ana, "pump 4");
  await demo.printed(/you are ana[^]*ana started it/);
  await press(ana, "Cut the connection");
  await ana.getByLabel("Findings").fill("cracked housing");
  await assertSound(ana);
  await demo.printed(/you are ana[^]*cleo accepted/);
  await press(ana, "Reconnect");
  await see(ana, /was (taken over|completed) by a colleague/);
  await demo.printed(/you are ana[^]*cleo completed it\s.*cracked housing/);
});
