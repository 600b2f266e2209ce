// What the page and the service worker both need. It is in IndexedDB, since a service worker has no localStorage.
import { type IDBPDatabase, openDB } from "idb";
import type { Audience } from "../../shared/session";

interface Kept {
  identity: { device: string; formFactor: string };
  /** How far Baton's clock is ahead of this device's, in milliseconds. */
  skew: number;
  /** What the worker chose, if anything, and the browser's languages when the page was last open. */
  language: { chosen: string; browser: string[] };
  /** Whose notifications these are, and what they chose. */
  push: { user: string; wanted: boolean };
  /** The tokens of those who signed out with no connection. */
  signedOut: string[];
}

/**
 * atOnce makes one request, and commits it without waiting for its result. Otherwise a page that is closed just then
 * loses what it wrote, and one that is frozen keeps the service worker out of that store.
 */
export async function atOnce<Store, T>(
  transaction: { store: Store; commit(): void; done: Promise<void> },
  request: (store: Store) => Promise<T>,
): Promise<T> {
  const result = request(transaction.store);
  transaction.commit();
  return (await Promise.all([result, transaction.done]))[0];
}

/** Safari drops the connections of a page that it suspends, so each use has its own. */
async function using<T>(use: (db: IDBPDatabase) => Promise<T>): Promise<T> {
  const db = await openDB("baton-device", 1, { upgrade: (fresh) => void fresh.createObjectStore("kept") });
  return use(db).finally(() => db.close());
}

const get = <T>(key: string) => using((db) => atOnce(db.transaction("kept"), (kept) => kept.get(key) as Promise<T | undefined>));
const put = (key: string, value: unknown) => using((db) => atOnce(db.transaction("kept", "readwrite"), (kept) => kept.put(value, key).then(() => undefined)));
const remove = (key: string) => using((db) => atOnce(db.transaction("kept", "readwrite"), (kept) => kept.delete(key)));

interface Store {
  get<Key extends keyof Kept>(key: Key): Promise<Kept[Key] | undefined>;
  put<Key extends keyof Kept>(key: Key, value: Kept[Key]): Promise<void>;
  remove(key: keyof Kept): Promise<void>;
}

export const store: Store = { get, put, remove };

export const workers: Audience = {
  kind: "user",
  storage: { getItem: async (key) => (await get<string>(key)) ?? null, setItem: put, removeItem: remove },
};
