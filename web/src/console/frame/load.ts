import { useEffect, useState } from "preact/hooks";
import { type Refusal, refusalOf } from "../../shared/api";
import { type Clients, useDesk } from "./desk";

const pulse = new EventTarget();

/** refresh has all that is on the screen ask again, together, so that its parts agree. */
export function refresh() {
  pulse.dispatchEvent(new Event("refresh"));
}

export interface Loaded<T> {
  data?: T;
  /** Set while the latest attempt has failed. Any data are from before it. */
  problem?: Refusal;
}

type Key = (string | number | undefined)[];

interface Options {
  /** Ask until there is an answer, and then no more. */
  once?: boolean;
  /** Keep the answer for the key before until the next one comes. */
  keep?: boolean;
}

/** useLoad asks Baton now, when the key changes, and at each refresh. It never has two calls under way. */
export function useLoad<T>(ask: (baton: Clients) => Promise<T>, key: Key, { once, keep }: Options = {}): Loaded<T> {
  const baton = useDesk();
  const asked = JSON.stringify(key);
  const [loaded, setLoaded] = useState<Loaded<T> & { asked?: string }>({});
  useEffect(() => {
    let [wanted, busy, again] = [true, false, false];
    const load = () => {
      again = busy;
      if (busy || !wanted) return;
      busy = true;
      void ask(baton)
        .then(
          (data) => {
            if (wanted) setLoaded({ asked, data });
            if (once) wanted = false;
          },
          (error: unknown) => wanted && setLoaded((was) => ({ asked, data: was.asked === asked ? was.data : undefined, problem: refusalOf(error) })),
        )
        .finally(() => {
          busy = false;
          if (again) load();
        });
    };
    load();
    pulse.addEventListener("refresh", load);
    return () => {
      wanted = false;
      pulse.removeEventListener("refresh", load);
    };
  }, [asked]);
  return loaded.asked === asked || keep ? loaded : {};
}

export interface Page<T> {
  items: T[];
  /** Empty on the last page. */
  next: string;
}

export interface Paged<T extends Page<unknown>> extends Loaded<T> {
  /** It counts from 1. */
  number: number;
  back?: () => void;
  on?: () => void;
}

/** usePages holds one page of a list, and the cursors that lead back. */
export function usePages<T extends Page<unknown>>(ask: (baton: Clients, after: string) => Promise<T>, key: Key): Paged<T> {
  const list = JSON.stringify(key);
  const [trail, setTrail] = useState({ list, cursors: [] as string[] });
  const cursors = trail.list === list ? trail.cursors : [];
  const after = cursors.at(-1) ?? "";
  const loaded = useLoad((baton) => ask(baton, after), [list, after], { keep: true });
  const next = loaded.data?.next;
  const back = cursors.length > 0 ? () => setTrail({ list, cursors: cursors.slice(0, -1) }) : undefined;
  useEffect(() => {
    if (loaded.data?.items.length === 0) back?.();
  }, [loaded.data]);
  const on = () => next && next !== after && setTrail({ list, cursors: [...cursors, next] });
  return { ...loaded, number: cursors.length + 1, back, on: next ? on : undefined };
}

export const pageSize = 50;
