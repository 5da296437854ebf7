// Bundles src/browser, with its libraries and fonts, into the script and the style sheet that every report holds.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/browser/main.ts", "src/browser/main.css"],
  outdir: "dist/browser",
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
  alias: { "csv-stringify/sync": "csv-stringify/browser/esm/sync" },
  // Every browser that can run the page reads WOFF2.
  loader: { ".woff2": "dataurl", ".woff": "empty", ".ttf": "empty" },
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
});

// A report is passed on, and the libraries' licences ask that their notices go with it.
const packages = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const notices = new Map();
for (const folder of new Set(packages)) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const notice = file ? readFileSync(`${folder}/${file}`, "utf8").replace(/\s+/g, " ") : license;
  notices.set(notice, [...(notices.get(notice) ?? []), name]);
}
const credits = [...notices].map(([notice, names]) => `// ${names.join(", ")}: ${notice}\n`).join("");

// Inside a script element, "<!--" changes how the end tag is found.
const script = readFileSync("dist/browser/main.js", "utf8") + credits;
writeFileSync("dist/browser/main.js", script.replaceAll("<!--", "<\\x21--"));
