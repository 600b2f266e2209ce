import { Api, gateway, Refusal } from "./api";

/** Me is the answer of GET /v1/me. */
export interface Me {
  name: string;
  kind: string;
  expires: string;
  roles?: string[];
  activity?: string;
  /** Who the operator is, after a sign-in with OpenID Connect. */
  person?: string;
  context?: { onDuty: boolean };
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

const placeKey = "baton.place";

/** keepPlace notes the screen that was asked for, which would not survive the visit to the identity provider. */
export function keepPlace() {
  sessionStorage.setItem(placeKey, location.hash);
}

/** takeFromAddress returns the token or the error that a sign-in left in the fragment, and clears the address bar of it. */
export function takeFromAddress(): { token: string; error: string } {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const [token, error] = [fragment.get("token") ?? "", fragment.get("error") ?? ""];
  if (token || error) {
    history.replaceState(null, "", location.pathname + location.search + (sessionStorage.getItem(placeKey) ?? ""));
    sessionStorage.removeItem(placeKey);
  }
  return { token, error };
}

/** providerLogin returns where a sign-in with OpenID Connect begins, if Baton has that on. */
export async function providerLogin(audience: Audience): Promise<string | undefined> {
  const { oidc } = (await (await fetch(`${gateway}v1/sign-in`)).json()) as { oidc?: boolean };
  return oidc ? `${gateway}v1/sign-in/start?to=${audience.kind === "user" ? "app" : "console"}` : undefined;
}
