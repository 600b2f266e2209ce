import { Api, Refusal } from "./api";

/** Me is the answer of GET /v1/me. */
export interface Me {
  name: string;
  kind: string;
  expires: string;
  roles?: string[];
  activity?: string;
}

export interface Session {
  api: Api;
  me: Me;
  signOut: () => void;
}

/** Audience says whom an app is for, and where it keeps their token. */
export interface Audience {
  kind: "user" | "operator";
  storage: Storage;
}

export interface Credentials {
  token: string;
  me: Me;
}

const keyOf = (audience: Audience) => `baton.${audience.kind}`;

/** remembered returns who signed in last. It needs no network. */
export function remembered(audience: Audience): Credentials | undefined {
  const stored = audience.storage.getItem(keyOf(audience));
  return stored ? (JSON.parse(stored) as Credentials) : undefined;
}

export function forget(audience: Audience) {
  audience.storage.removeItem(keyOf(audience));
}

/** signIn takes a token or a whole sign-in link, asks Baton whose it is, and remembers both. */
export async function signIn(audience: Audience, tokenOrLink: string): Promise<Credentials> {
  const text = tokenOrLink.replace(/\s/g, "");
  const token = new URLSearchParams(text.split("#")[1]).get("token") ?? text;
  if (!/^[\w.~+/=-]+$/.test(token)) throw new Refusal("invalid", "That is not a sign-in link. Copy the whole of it.");
  const me = (await (await new Api(token).http("v1/me")).json()) as Me;
  if (me.kind !== audience.kind || me.activity) {
    const wanted = audience.kind === "user" ? "a worker's" : "the operator's";
    throw new Refusal("forbidden", `This needs ${wanted} link, and that one is for ${me.activity ? "a single activity" : me.name}.`);
  }
  audience.storage.setItem(keyOf(audience), JSON.stringify({ token, me }));
  return { token, me };
}

/** takeFromAddress returns the token in the address's fragment, and removes it from the address bar. */
export function takeFromAddress(): string | undefined {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return undefined;
  history.replaceState(null, "", location.pathname + location.search);
  return token;
}
