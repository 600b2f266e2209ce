// Bundles each app into dist, which is committed so that Baton builds with Go alone. The output depends only on the
// sources and the lock file.
import { createHash } from "node:crypto";
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const options = {
  bundle: true,
  minify: true,
  target: ["chrome123", "firefox135", "safari18.4"],
  loader: { ".png": "dataurl" },
  logLevel: "warning",
};

// licences gathers the terms of the packages that a bundle holds code from.
async function licences(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  let text = "";
  for (const folder of [...folders].sort()) {
    const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
    const file = (await readdir(folder)).find((file) => /^licen[cs]e/i.test(file));
    const terms = file ? await readFile(`${folder}/${file}`, "utf8") : await headers(inputs, folder);
    if (!terms) throw new Error(`${name} does not state its terms, so it cannot be shipped`);
    text += `== ${name} ${version} (${license})\n\n${terms}\n`;
  }
  return text;
}

// headers finds the terms of a package that has no licence file at the top of its sources, where minifying drops them.
async function headers(inputs, folder) {
  const found = new Set();
  for (const input of inputs.filter((input) => input.startsWith(`${folder}/`)).sort()) {
    const header = /^\/\/ Copyright.*\n(\/\/.*\n)*/.exec(await readFile(input, "utf8"))?.[0];
    if (header) found.add(header.replace(/^\/\/ ?/gm, "").replace(/(?<=limitations under the License\.\n)[^]*/, ""));
  }
  return [...found].join("\n");
}

await rm("dist", { recursive: true, force: true });
for (const app of ["app", "console"]) {
  await cp(`src/${app}/public`, `dist/${app}`, { recursive: true });
  await cp("src/shared/icon.svg", `dist/${app}/icon.svg`);
  const { metafile } = await build({
    ...options,
    entryPoints: [`src/${app}/main.tsx`],
    outdir: `dist/${app}`,
    format: "esm",
    splitting: true,
    metafile: true,
  });
  await writeFile(`dist/${app}/licences.txt`, await licences(Object.keys(metafile.inputs)));
}

// A browser installs a service worker again only if its text has changed, so it carries a digest of what it keeps.
const files = (await readdir("dist/app")).filter((file) => file !== "licences.txt").sort();
const digest = createHash("sha256");
for (const file of files) digest.update(await readFile(`dist/app/${file}`));
await build({
  ...options,
  entryPoints: { "service-worker": "src/app/service-worker/main.ts" },
  outdir: "dist/app",
  define: { FILES: JSON.stringify(files), VERSION: JSON.stringify(digest.digest("hex").slice(0, 16)) },
});
