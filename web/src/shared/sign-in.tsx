import type { ComponentChildren, ComponentType } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Api, refusalOf } from "./api";
import { Button, Notice } from "./components";
import { type Audience, forget, keepPlace, providerLogin, remembered, type Session, signIn, takeFromAddress } from "./session";
import { capital } from "./words";

interface Props extends Audience {
  title: string;
  /** How to get a link. */
  hint: ComponentChildren;
  /** A button that reads a QR code. */
  Scan?: ComponentType<{ onCode: (code: string) => void }>;
  children: (session: Session) => ComponentChildren;
}

const problems: Record<string, string> = {
  unauthenticated: "That link has expired, or is not for this Baton. Ask for a new one.",
  unreachable: "Baton cannot be reached. Check the connection and try again.",
};

/** SignedIn shows its children to someone who has signed in, and the way to do so to anyone else. */
export function SignedIn({ kind, storage, title, hint, Scan, children }: Props) {
  const audience = { kind, storage };
  const [arrival] = useState(takeFromAddress);
  const [link, setLink] = useState(arrival.token);
  const [busy, setBusy] = useState(link !== "");
  const [credentials, setCredentials] = useState(() => remembered(audience));
  const [problem, setProblem] = useState(arrival.error);
  const [login, setLogin] = useState<string>();

  async function attempt(text: string) {
    setLink(text);
    setBusy(true);
    try {
      setCredentials(await signIn(audience, text));
      setProblem("");
      setLink("");
    } catch (error) {
      const refusal = refusalOf(error);
      setProblem(problems[refusal.code] ?? refusal.message);
    }
    setBusy(false);
  }

  useEffect(() => {
    if (link) void attempt(link);
    providerLogin(audience).then(setLogin, () => undefined);
    const follow = () => {
      const { token, error } = takeFromAddress();
      if (error) setProblem(error);
      if (token) void attempt(token);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  const session = useMemo(() => {
    if (!credentials) return undefined;
    const end = (why: string) => {
      if (remembered(audience)?.token === credentials.token) forget(audience);
      setCredentials((now) => (now === credentials ? undefined : now));
      setProblem(why);
    };
    const api = new Api(credentials.token, () => end("Your sign-in has expired. Sign in again to go on where you were."));
    return { api, me: credentials.me, signOut: () => end("") };
  }, [credentials]);

  // Without it, numbers would silently lose digits.
  if (!("rawJSON" in JSON)) return <main class="sign-in stack"><Notice tone="bad" title="This browser is too old for Baton. Update it." /></main>;
  if (session && !busy && !problem) return <>{children(session)}</>;
  return (
    <main class="sign-in stack">
      <img src="icon.svg" alt="" width="56" height="56" />
      <div class="stack tight">
        <h1>{title}</h1>
        <p class="muted">{hint}</p>
      </div>
      {problem && <Notice tone="bad" title={capital(problem)} />}
      {problem && session && <Button onClick={() => setProblem("")}>Go on as {session.me.name}</Button>}
      {login && <a class="button primary" href={login} onClick={keepPlace}>Sign in with your work account</a>}
      <form
        class="stack tight"
        onSubmit={(event) => {
          event.preventDefault();
          void attempt(link);
        }}
      >
        <label class="label" for="link">Sign-in link or token</label>
        <div class="beside">
          <input id="link" class="input" type="password" autocomplete="off" required value={link} onInput={(event) => setLink(event.currentTarget.value)} />
          {Scan && <Scan onCode={(code) => void attempt(code)} />}
        </div>
        <Button kind={login ? undefined : "primary"} type="submit" disabled={busy}>{busy ? "Signing in…" : "Sign in"}</Button>
      </form>
    </main>
  );
}
