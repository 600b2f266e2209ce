import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { AccessService } from "../../gen/baton/v1/access_service_pb";
import { ActivityService } from "../../gen/baton/v1/activity_service_pb";
import { BoardService } from "../../gen/baton/v1/board_service_pb";
import { DeliveryService } from "../../gen/baton/v1/delivery_service_pb";
import { DeploymentService, DirectoryService } from "../../gen/baton/v1/directory_service_pb";
import { ErasureService } from "../../gen/baton/v1/erasure_service_pb";
import { HistoryService } from "../../gen/baton/v1/history_service_pb";
import { ImportService } from "../../gen/baton/v1/import_service_pb";
import { MigrationService } from "../../gen/baton/v1/migration_service_pb";
import { OperationsService } from "../../gen/baton/v1/operations_service_pb";
import { PresenceService } from "../../gen/baton/v1/presence_service_pb";
import { SearchService } from "../../gen/baton/v1/search_service_pb";
import { TrackerService } from "../../gen/baton/v1/tracker_service_pb";
import { type Api, refusalOf } from "../../shared/api";
import type { Tone } from "../../shared/components";
import type { Files } from "../../shared/form/field";
import type { Rights } from "./rights";

/** A call on a connection that has died in silence would never end, and so never be made again. */
const timeout = 60_000;

export function clientsOf(api: Api) {
  const files: Files = {
    load: async (id) => (await api.http(`v1/files/${id}`)).blob(),
    keep: async (file) => {
      const response = await api.http(`v1/files?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
      return ((await response.json()) as { id: string }).id;
    },
  };
  return {
    access: api.rpc(AccessService, timeout),
    activities: api.rpc(ActivityService, timeout),
    board: api.rpc(BoardService, timeout),
    deliveries: api.rpc(DeliveryService, timeout),
    deployments: api.rpc(DeploymentService, timeout),
    directory: api.rpc(DirectoryService, timeout),
    // It reads all of history, which can take minutes.
    erasures: api.rpc(ErasureService, 30 * timeout),
    history: api.rpc(HistoryService, timeout),
    imports: api.rpc(ImportService, timeout),
    migrations: api.rpc(MigrationService, timeout),
    operations: api.rpc(OperationsService, timeout),
    presence: api.rpc(PresenceService, timeout),
    search: api.rpc(SearchService, timeout),
    trackers: api.rpc(TrackerService, timeout),
    files,
    http: api.http.bind(api),
  };
}

export type Clients = ReturnType<typeof clientsOf>;

/** Desk is what every screen has at hand. */
export interface Desk extends Clients {
  rights: Rights;
  /** say tells how an action went. */
  say: (tone: Tone, text: string) => void;
  /** show opens a dialog, or closes it. The frame holds it, since the row that opened it may go at any moment. */
  show: (dialog?: ComponentChildren) => void;
}

export const DeskContext = createContext<Desk>(undefined as never);
export const useDesk = () => useContext(DeskContext);

/** ifFound turns "not found" into nothing. */
export function ifFound<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => (refusalOf(error).code === "not_found" ? undefined : Promise.reject(refusalOf(error))));
}

/** everyPage follows a list to its end, in the largest pages that Baton gives. */
export async function everyPage<P extends { next: string }>(ask: (page: { after: string; limit: number }) => Promise<P>): Promise<P[]> {
  const pages: P[] = [];
  do pages.push(await ask({ after: pages.at(-1)?.next ?? "", limit: 1000 }));
  while (pages.at(-1)?.next);
  return pages;
}
