import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { Baton, eventually } from "./baton";
import { desktop, launch, open, phone } from "./browser";
import { press, see } from "./field";
import { startProvider } from "./provider";

const provider = await startProvider({ sub: "7", email: "eva@works.example", email_verified: true, roles: ["Technician", "boss"] });
const flags = ["--oidc-issuer", provider.issuer, "--oidc-client-id", "baton", "--oidc-operator-role", "boss"];
const [baton, browser] = await Promise.all([Baton.up("test/field", ...flags), launch()]);
after(() => Promise.all([browser.close(), baton.stop(), provider.stop()]));

async function answerProvider(page: Page, answer: string) {
  await page.getByRole("link", { name: "Sign in with your work account" }).click();
  await page.getByRole("link", { name: answer }).click();
}

const status = async (token: string) => (await fetch(`${baton.url}/v1/me`, { headers: { Authorization: `Bearer ${token}` } })).status;

test("a worker signs in with OpenID Connect, after backing out once", async () => {
  const page = await open(browser, `${baton.url}/app/#/mine`, phone);
  await answerProvider(page, "Deny");
  await see(page, /^The sign-in was cancelled/);
  await answerProvider(page, "Allow");
  await page.getByRole("button", { name: "Settings for eva@works.example" }).waitFor();
  await see(page, "You hold no work");
  await page.context().close();
});

test("a shared address survives an operator's sign-in, and signing out ends that token alone", async () => {
  const address = `${baton.url}/console/#/user?name=ana`;
  const page = await open(browser, address, desktop);
  const call = page.waitForRequest(/GetPresence/);
  await answerProvider(page, "Allow");
  await page.getByRole("heading", { name: "ana" }).waitFor();
  assert.equal(page.url(), address);
  const token = (await call).headers().authorization?.replace("Bearer ", "") ?? "";
  assert.equal(await status(token), 200);
  await press(page, "Sign out");
  await eventually(async () => assert.equal(await status(token), 401));

  const pasted = await baton.token("operator");
  await page.getByLabel("Sign-in link or token").fill(pasted);
  await press(page, "Sign in");
  await press(page, "Sign out");
  await see(page, "Baton console");
  assert.equal(await status(pasted), 200);
});
