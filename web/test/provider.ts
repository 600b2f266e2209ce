import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** startProvider runs an OpenID Connect provider whose page lets one person allow or deny. Go's tests check the protocol. */
export async function startProvider(person: object) {
  const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  // Another site than Baton's, as a real provider is, so that the browser is as strict with cookies.
  const issuer = `http://localhost:${(server.address() as AddressInfo).port}`;

  function idToken(nonce: string | null) {
    const claims = { iss: issuer, aud: "baton", exp: Math.floor(Date.now() / 1000) + 3600, nonce, ...person };
    const signed = [{ alg: "ES256" }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return `${signed}.${sign("sha256", Buffer.from(signed), { key: privateKey, dsaEncoding: "ieee-p1363" }).toString("base64url")}`;
  }

  server.on("request", (request, response) => {
    const { pathname, searchParams: asked } = new URL(request.url ?? "", issuer);
    const json = (body: object) => response.setHeader("Content-Type", "application/json").end(JSON.stringify(body));
    const link = (label: string, answer: Record<string, string>) =>
      `<a href="${asked.get("redirect_uri") ?? ""}?${new URLSearchParams({ state: asked.get("state") ?? "", ...answer }).toString()}">${label}</a>`;
    if (pathname === "/authorize") {
      // The code is the nonce, so nothing has to be remembered.
      response.setHeader("Content-Type", "text/html").end(link("Allow", { code: asked.get("nonce") ?? "" }) + link("Deny", { error: "access_denied" }));
    } else if (pathname === "/token") {
      void text(request).then((form) => json({ access_token: "unused", token_type: "Bearer", id_token: idToken(new URLSearchParams(form).get("code")) }));
    } else if (pathname === "/keys") {
      json({ keys: [publicKey.export({ format: "jwk" })] });
    } else {
      json({
        issuer, authorization_endpoint: `${issuer}/authorize`, token_endpoint: `${issuer}/token`, jwks_uri: `${issuer}/keys`,
        id_token_signing_alg_values_supported: ["ES256"],
      });
    }
  });
  return { issuer, stop: () => once(server.close(), "close") };
}
