import { type DBSchema, deleteDB, type IDBPDatabase, openDB } from "idb";
import type { Api } from "../../shared/api";
import type { Files } from "../../shared/form/field";
import { type Ledger, randomID } from "./ledger";

interface KeptFile {
  id: string;
  blob: Blob;
  name: string;
  /** Baton's id for it. */
  uploaded?: string;
}

interface Schema extends DBSchema {
  ledger: { key: "ledger"; value: Ledger };
  files: { key: string; value: KeptFile; indexes: { uploaded: string } };
}

const largestFile = 32 << 20;
const keptID = /kept_[0-9a-f]{32}/g;

/** Storage is one user's IndexedDB database: the ledger, and files so that they can be added and seen offline. */
export class Storage implements Files {
  private constructor(
    private readonly db: IDBPDatabase<Schema>,
    private readonly api: Api,
  ) {}

  /** Each user has their own, so that a shared phone never sends one person's outbox as another's. */
  static async open(user: string, api: Api) {
    const db = await openDB<Schema>(`baton-work-${user}`, 1, {
      upgrade(db) {
        db.createObjectStore("ledger");
        db.createObjectStore("files", { keyPath: "id" }).createIndex("uploaded", "uploaded");
      },
      blocking: () => db.close(),
    });
    return new Storage(db, api);
  }

  /** read returns the ledger, and clears away the files that it no longer mentions. */
  async read(): Promise<Ledger | undefined> {
    const ledger = await this.db.get("ledger", "ledger");
    const text = JSON.stringify(ledger ?? {}, (_, value: unknown) => (typeof value === "bigint" ? undefined : value));
    for (const { id, uploaded } of await this.db.getAll("files")) {
      if (!text.includes(id) && !text.includes(uploaded ?? id)) await this.db.delete("files", id);
    }
    return ledger;
  }

  async write(ledger: Ledger) {
    // A browser may otherwise call it done while a flat battery can still lose it.
    const writing = this.db.transaction("ledger", "readwrite", { durability: "strict" });
    const put = writing.store.put(ledger, "ledger");
    writing.commit();
    await Promise.all([put, writing.done]);
  }

  async erase() {
    await deleteDB(this.db.name);
  }

  async keep(file: File) {
    if (file.size === 0) throw new Error("That file is empty");
    if (file.size > largestFile) throw new Error("That file is larger than 32 MiB");
    const id = `kept_${randomID()}`;
    // A copy, since a File is only a pointer to something that the user may delete.
    await this.db.put("files", { id, blob: new Blob([await file.arrayBuffer()], { type: file.type }), name: file.name });
    return id;
  }

  async load(id: string) {
    const kept = (await this.db.get("files", id)) ?? (await this.db.getFromIndex("files", "uploaded", id));
    if (kept) return kept.blob;
    const blob = await (await this.api.http(`v1/files/${encodeURIComponent(id)}`)).blob();
    await this.db.put("files", { id, blob, name: "", uploaded: id });
    return blob;
  }

  /** upload sends the files that data mentions, each only once, and returns the data with Baton's ids for them. */
  async upload(data: string, within: (milliseconds: number) => AbortSignal): Promise<string> {
    for (const id of new Set(data.match(keptID))) {
      const file = await this.db.get("files", id);
      if (!file) continue;
      if (!file.uploaded) {
        const name = new URLSearchParams({ name: file.name.slice(-60) });
        // There is time for it at 4 kB a second.
        const signal = within(30_000 + Math.ceil(file.blob.size / 4));
        const response = await this.api.http(`v1/files?${name}`, { method: "POST", body: file.blob, signal });
        file.uploaded = ((await response.json()) as { id: string }).id;
        await this.db.put("files", file);
      }
      data = data.replaceAll(id, file.uploaded);
    }
    return data;
  }
}
