import type { Ledger } from "./ledger";
import type { Storage } from "./storage";

/** Desk holds the ledger, stores each change, and tells whoever is looking. */
export class Desk {
  /** Set while the device cannot store changes, as when it is full. */
  unstored = false;
  /** It settles once every change so far is on disk. */
  stored: Promise<void> = Promise.resolve();
  storing = 0;
  private readonly watchers = new Set<() => void>();

  constructor(
    readonly ledger: Ledger,
    readonly storage: Storage,
  ) {}

  change<T>(change: (ledger: Ledger) => T): T {
    const result = change(this.ledger);
    this.storing++;
    this.stored = this.storage.write(this.ledger).then(() => false, () => true).then((failed) => {
      this.unstored = failed;
      this.storing--;
      this.announce();
    });
    this.announce();
    return result;
  }

  announce() {
    for (const watcher of this.watchers) watcher();
  }

  watch(watcher: () => void): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }
}
