// A sign-out with no connection cannot end its token. The token is kept for that purpose alone, until Baton has ended it.
import { Api, refusalOf } from "../../shared/api";
import { store } from "./store";

/** revoke reports whether Baton now refuses a token. */
export const revoke = (api: Api, signal: AbortSignal) =>
  api.http("v1/sign-out", { method: "POST", signal }).then(() => true, (error: unknown) => refusalOf(error).code === "unauthenticated");

const waiting = async () => (await store.get("signedOut")) ?? [];

export async function revokeLater(token: string) {
  await store.put("signedOut", [...(await waiting()), token]);
}

async function revokeWaiting() {
  for (const token of await waiting()) {
    if (await revoke(new Api(token), AbortSignal.timeout(10_000))) await store.put("signedOut", (await waiting()).filter((other) => other !== token));
  }
}

/** keepRevoking also tries each minute, since a browser with a poor signal never says that it was offline. */
export function keepRevoking() {
  const attempt = () => void revokeWaiting().catch(console.warn);
  attempt();
  addEventListener("online", attempt);
  setInterval(attempt, 60_000);
}
