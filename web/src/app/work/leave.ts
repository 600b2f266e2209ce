import { WorklistService } from "../../gen/baton/v1/worklist_service_pb";
import { refusalOf } from "../../shared/api";
import { say } from "../../shared/language";
import type { Session } from "../../shared/session";
import { consentKey } from "../context";
import { dropCarried } from "../device/install";
import { forgetPush } from "../device/push";
import { revoke, revokeLater } from "../device/revoke";
import { device } from "../device/sensors";
import { Courier } from "./courier";
import { Desk } from "./desk";
import { Storage } from "./storage";

/**
 * leave ends a user's time on this device, and returns what they must be told, if anything. Their link must have stopped:
 * a heartbeat would undo the sign-off.
 */
export async function leave({ api, me }: Session): Promise<string> {
  const storage = await Storage.open(me.name, api);
  const ledger = await storage.read();
  const sending = AbortSignal.timeout(10_000);
  if (ledger) await new Courier(new Desk(ledger, storage), api, device, () => sending).sendAll(true);
  const signal = AbortSignal.timeout(10_000);
  const ended = await api.rpc(WorklistService).signOff({ device }, { signal })
    .then(() => revoke(api, signal), (error: unknown) => refusalOf(error).code === "unauthenticated");
  if (!ended) await revokeLater(api.token).catch(console.warn);
  await Promise.all([forgetPush(), storage.putAway()]);
  localStorage.removeItem(consentKey(me.name));
  dropCarried();
  if (ended) return "";
  return say.signOut.hereOnly(me.name);
}
