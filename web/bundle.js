// Bundles each app into dist, which is committed so that Baton builds with Go alone. The output depends only on the
// sources and the lock file.
import { createHash } from "node:crypto";
import { cp, readdir, readFile, rm } from "node:fs/promises";
import { build } from "esbuild";

const options = {
  bundle: true,
  minify: true,
  target: ["chrome123", "firefox128", "safari17.5"],
  loader: { ".png": "dataurl" },
  logLevel: "warning",
};

await rm("dist", { recursive: true, force: true });
for (const app of ["app", "console"]) {
  await cp(`src/${app}/public`, `dist/${app}`, { recursive: true });
  await cp("src/shared/icon.svg", `dist/${app}/icon.svg`);
  await build({ ...options, entryPoints: [`src/${app}/main.tsx`], outdir: `dist/${app}`, format: "esm" });
}

// A browser installs a service worker again only if its text has changed, so it carries a digest of what it keeps.
const files = (await readdir("dist/app")).sort();
const digest = createHash("sha256");
for (const file of files) digest.update(await readFile(`dist/app/${file}`));
await build({
  ...options,
  entryPoints: { "service-worker": "src/app/service-worker/main.ts" },
  outdir: "dist/app",
  define: { FILES: JSON.stringify(files), VERSION: JSON.stringify(digest.digest("hex").slice(0, 16)) },
});
