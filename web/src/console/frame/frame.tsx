import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Button, Dialog, Notice, type Tone } from "../../shared/components";
import { Icon } from "../../shared/icon";
import type { Me, Session } from "../../shared/session";
import { clientsOf, type Desk, DeskContext, useDesk } from "./desk";
import { useLoad } from "./load";
import { useScrollMemory } from "./memory";
import { Navigation } from "./navigation";
import { Pulse } from "./pulse";
import { type Rights, rightsOf } from "./rights";
import { go, useRoute } from "./route";
import { Screen } from "./screens";

/** Frame is what stays while screens come and go: navigation, search, the dialog and the word on the last action. */
export function Frame({ session }: { session: Session }) {
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  const [dialog, show] = useState<ComponentChildren>();
  const [said, setSaid] = useState<{ tone: Tone; text: string }>();
  const [rights, setRights] = useState(() => rightsOf(session.me));
  const desk = useMemo<Desk>(() => ({ ...clientsOf(session.api), rights, show, say: (tone, text) => setSaid({ tone, text }) }), [session, rights]);

  const place = [route.page, ...["id", "name", "key"].map((name) => route.query.get(name))].join();
  const first = useRef(place);
  useEffect(() => {
    if (first.current === place) return;
    first.current = "";
    show(undefined);
    setSaid((now) => (now?.tone === "good" ? now : undefined));
    main.current?.querySelector("h1")?.focus({ preventScroll: true });
  }, [place]);
  useScrollMemory(place);

  useEffect(() => {
    const timer = said?.tone === "good" ? setTimeout(() => setSaid(undefined), 8000) : undefined;
    return () => clearTimeout(timer);
  }, [said]);

  const menu = (
    <Dialog title="Menu" onClose={() => show(undefined)}>
      <Navigation session={session} />
    </Dialog>
  );
  return (
    <DeskContext.Provider value={desk}>
      {!rights.seesAll && <FollowTerritories session={session} onChange={setRights} />}
      <div class="frame">
        <aside class="side" aria-label="Baton console">
          <button class="button skip" onClick={() => main.current?.querySelector("h1")?.focus()}>Skip to the content</button>
          <p class="brand"><img src="icon.svg" alt="" width="26" height="26" />Baton</p>
          <Navigation session={session} />
        </aside>
        <header class="top">
          <span class="menu"><Button kind="quiet" icon="menu" aria-label="Menu" onClick={() => show(menu)} /></span>
          <Search value={route.query.get("key") ?? ""} />
          <Pulse />
        </header>
        <main ref={main}>
          <Screen key={place + rights.territories.join()} route={route} />
        </main>
        <div class="said" aria-live="polite">
          {said && (
            <Notice tone={said.tone} title={said.text}>
              <Button kind="quiet" icon="close" aria-label="Dismiss" onClick={() => setSaid(undefined)} />
            </Notice>
          )}
        </div>
      </div>
      {dialog}
    </DeskContext.Provider>
  );
}

/** A supervisor's territories can change while they are signed in. */
function FollowTerritories({ session, onChange }: { session: Session; onChange: (rights: Rights) => void }) {
  const me = useLoad(async ({ http }) => (await (await http("v1/me")).json()) as Me, []).data;
  useEffect(() => {
    if (me?.supervises) onChange(rightsOf(me));
    else if (me) session.signOut("You no longer supervise any territory.");
  }, [me && JSON.stringify(me.supervises ?? [])]);
  return null;
}

function Search({ value }: { value: string }) {
  const { rights } = useDesk();
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState(value);
  useEffect(() => setText(value), [value]);
  useEffect(() => {
    const focus = (event: KeyboardEvent) => {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      input.current?.select();
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  return (
    <form
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        if (text) go("find", { key: text });
      }}
    >
      <Icon name="search" />
      <input
        ref={input} class="input" type="search" aria-label="Find" placeholder={rights.seesAll ? "Ref, correlation, id or value" : "Name, correlation or id"} aria-keyshortcuts="Control+K Meta+K"
        autocapitalize="off" spellcheck={false} value={text} onInput={(event) => setText(event.currentTarget.value)}
      />
      <kbd aria-hidden="true">{navigator.userAgent.includes("Mac") ? "⌘ K" : "Ctrl K"}</kbd>
    </form>
  );
}
