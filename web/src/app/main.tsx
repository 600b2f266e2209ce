import { render } from "preact";
import "../shared/base.css";
import { language, say } from "../shared/language";
import { keyOf } from "../shared/session";
import { SignedIn } from "../shared/sign-in";
import { applyTheme } from "../shared/theme";
import { carried, isInstalled } from "./device/install";
import { openLanguage } from "./device/language";
import { keepRevoking } from "./device/revoke";
import { Scan } from "./device/scan";
import { workers } from "./device/store";
import { guardTaps } from "./device/taps";
import { Opened } from "./opened";
import { Switch } from "./screens/sign-out";

applyTheme();
guardTaps();
keepRevoking();
// A browser has no service workers on a page that is served over plain HTTP from another machine.
if ("serviceWorker" in navigator) navigator.serviceWorker.register("service-worker.js").catch(console.warn);

// The first release kept the sign-in where the service worker cannot read it.
const released = localStorage.getItem(keyOf(workers));
if (released) await Promise.resolve(workers.storage.setItem(keyOf(workers), released)).then(() => localStorage.removeItem(keyOf(workers)), console.warn);

await openLanguage();
document.documentElement.lang = language;

const Title = () => say.signIn.title;
// On an iPhone, a link opens the browser, and never the installed app.
const Hint = () => (isInstalled ? say.signIn.hintInstalled : say.signIn.hint);

render(
  <SignedIn {...workers} token={carried.token} title={<Title />} hint={<Hint />} Scan={Scan} Switch={Switch}>
    {(session) => <Opened session={session} />}
  </SignedIn>,
  document.getElementById("root") ?? document.body,
);
