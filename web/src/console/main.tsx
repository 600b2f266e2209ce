import { render } from "preact";
import "../shared/base.css";
import { Button } from "../shared/components";
import { SignedIn } from "../shared/sign-in";
import { applyTheme } from "../shared/theme";

applyTheme();
render(
  <SignedIn kind="operator" storage={sessionStorage} title="Baton console" hint="Open your sign-in link, or paste it here.">
    {(session) => <Button onClick={session.signOut}>Sign out {session.me.name}</Button>}
  </SignedIn>,
  document.getElementById("root") ?? document.body,
);
