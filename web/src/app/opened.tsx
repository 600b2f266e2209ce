import { useEffect, useState } from "preact/hooks";
import { Button, Notice } from "../shared/components";
import type { Session } from "../shared/session";
import { cutKey, inDemo, type Worker, WorkerContext } from "./context";
import { Sensors } from "./device/sensors";
import { Shell } from "./screens/shell";
import { Desk } from "./work/desk";
import { emptyLedger } from "./work/ledger";
import { Link } from "./work/link";
import { Storage } from "./work/storage";

async function open(session: Session): Promise<Worker> {
  const storage = await Storage.open(session.me.name, session.api);
  const desk = new Desk((await storage.read()) ?? emptyLedger(session.me.context?.onDuty ?? true), storage);
  const sensors = new Sensors();
  return { session, desk, sensors, link: new Link(desk, session.api, sensors, inDemo && sessionStorage.getItem(cutKey) === "true") };
}

/** Opened runs the app for a user, in one tab at a time: two would overwrite each other's ledger. */
export function Opened({ session }: { session: Session }) {
  const [worker, setWorker] = useState<Worker | "elsewhere" | "failed">();
  useEffect(() => {
    const closed = new AbortController();
    const { signal } = closed;
    const tabs = new BroadcastChannel(`baton-work-${session.me.name}`);
    tabs.postMessage("opened");
    tabs.onmessage = () => {
      closed.abort();
      setWorker("elsewhere");
    };
    open(session).then(
      (opened) => {
        if (signal.aborted) return;
        const { link } = opened;
        signal.onabort = () => link.stop();
        for (const event of ["online", "offline"]) addEventListener(event, () => link.reconnect(), { signal });
        document.addEventListener("visibilitychange", () => link.beatNow(), { signal });
        link.start();
        setWorker(opened);
      },
      () => setWorker("failed"),
    );
    return () => {
      closed.abort();
      tabs.close();
    };
  }, []);

  if (typeof worker === "object") return <WorkerContext.Provider value={worker}><Shell /></WorkerContext.Provider>;
  if (!worker) return null;
  return (
    <main class="sign-in stack">
      <img src="icon.svg" alt="" width="56" height="56" />
      <h1>{worker === "failed" ? "Baton cannot open" : "Baton is open in another tab"}</h1>
      {worker === "failed" && <Notice tone="bad" title="This browser will not store your work">Free some space, or allow this site to store data.</Notice>}
      <Button kind="primary" onClick={() => location.reload()}>{worker === "failed" ? "Try again" : "Use it here"}</Button>
    </main>
  );
}
