import { render } from "preact";
import "../shared/base.css";
import { SignedIn } from "../shared/sign-in";
import { applyTheme } from "../shared/theme";
import { Scan } from "./device/scan";
import { Opened } from "./opened";

applyTheme();
// A browser has no service workers on a page that is served over plain HTTP from another machine.
if ("serviceWorker" in navigator) navigator.serviceWorker.register("service-worker.js").catch(console.warn);

render(
  <SignedIn kind="user" storage={localStorage} title="Sign in to Baton" hint="Open the link you were given, or scan its QR code." Scan={Scan}>
    {(session) => <Opened key={session.api.token} session={session} />}
  </SignedIn>,
  document.getElementById("root") ?? document.body,
);
