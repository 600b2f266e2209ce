import { type DBSchema, deleteDB, type IDBPDatabase, openDB } from "idb";
import { Action, type ActResponse } from "../../gen/baton/v1/worklist_service_pb";
import type { Api } from "../../shared/api";
import { atOnce } from "../device/store";
import { countUnsent, hasOnlyCopy, withoutKept } from "./draft";
import { KeptFiles, type KeptFile } from "./files";
import { type Ledger, seal, waitingFor } from "./ledger";

type Answers = Record<string, ActResponse | undefined>;

export interface Schema extends DBSchema {
  ledger: { key: "ledger" | "answers"; value: Ledger | Answers };
  files: { key: string; value: KeptFile; indexes: { uploaded: string } };
}

const prefix = "baton-work-";

/** Storage is one user's IndexedDB database: the ledger, and files so that they can be added and seen offline. */
export class Storage {
  private constructor(
    private readonly db: IDBPDatabase<Schema>,
    readonly files: KeptFiles,
  ) {}

  /** Each user has their own, so that a shared phone never sends one person's outbox as another's. */
  static async open(user: string, api: Api) {
    const db = await openDB<Schema>(prefix + user, 1, {
      upgrade(db) {
        db.createObjectStore("ledger");
        db.createObjectStore("files", { keyPath: "id" }).createIndex("uploaded", "uploaded");
      },
      blocking: () => db.close(),
    });
    return new Storage(db, new KeptFiles(db, api));
  }

  /** sweep erases what others left on this device, as when their sign-in expired, unless it is the only copy. */
  static async sweep(user: string, api: Api) {
    for (const { name = "" } of await indexedDB.databases()) {
      if (name.startsWith(prefix) && name !== prefix + user) await (await Storage.open(name.slice(prefix.length), api)).putAway();
    }
  }

  async read(): Promise<Ledger | undefined> {
    const ledger = (await this.db.get("ledger", "ledger")) as Ledger | undefined;
    if (!ledger) return undefined;
    seal(ledger);
    // An earlier app stored activities with no crew.
    for (const activity of [...ledger.atHand, ...ledger.requests, ...ledger.jobs.map((job) => job.activity)]) {
      if (!Object.hasOwn(activity, "crew")) activity.crew = [];
    }
    // The first release stored no base, and got cached data without their changes. The next lists bring those.
    for (const job of ledger.jobs.filter((job) => !Object.hasOwn(job, "base"))) {
      Object.assign(job, { base: withoutKept(job.unsaved ? job.activity.draft : job.draft), edits: 0, unsendable: {} });
      job.activity.cached = [];
      // Its saves named files that were still on the device. Now a save of its own follows each upload.
      for (const command of waitingFor(ledger, job.activity.id)) {
        if (command.action === Action.SAVE) command.data &&= withoutKept(command.data);
      }
    }
    return ledger;
  }

  async write(ledger: Ledger) {
    // A browser may otherwise call it done while a flat battery can still lose it.
    await atOnce(this.db.transaction("ledger", "readwrite", { durability: "strict" }), (store) => store.put(ledger, "ledger"));
  }

  /** tidy clears away the files and answers that the ledger no longer needs. */
  async tidy(ledger: Ledger) {
    await this.files.keepOnly(JSON.stringify(ledger, (_, value: unknown) => (typeof value === "bigint" ? undefined : value)));
    if (countUnsent(ledger) === 0) await this.db.delete("ledger", "answers");
  }

  /** answers are those that the service worker got, by command id. It leaves the ledger to the page. */
  async answers() {
    return ((await atOnce(this.db.transaction("ledger"), (store) => store.get("answers"))) ?? {}) as Answers;
  }

  async keepAnswer(commandId: string, answer: ActResponse) {
    await this.db.put("ledger", { ...(await this.answers()), [commandId]: answer }, "answers");
  }

  close() {
    this.db.close();
  }

  /** putAway erases the database, unless it has the only copy of something. */
  async putAway() {
    const ledger = await this.read();
    this.close();
    if (!ledger || !hasOnlyCopy(ledger)) await deleteDB(this.db.name);
  }
}
