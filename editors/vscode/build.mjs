// Bundles the extension and its page into dist, with the licence of every package that goes in.

import { readFile, readdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { build } from "esbuild";

await rm("dist", { recursive: true, force: true });
const common = { bundle: true, minify: true, metafile: true, legalComments: "none", logLevel: "warning" };
const results = await Promise.all([
  build({ ...common, entryPoints: ["src/extension.ts"], outfile: "dist/extension.js", platform: "node", target: "node20", external: ["vscode"] }),
  build({ ...common, entryPoints: ["webview/main.ts"], outfile: "dist/panel.js", target: "es2023" }),
  build({ ...common, entryPoints: ["webview/style/panel.css"], outfile: "dist/panel.css", loader: { ".ttf": "file" } }),
]);

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
let notices = "This extension includes the following packages, unchanged but for bundling.\n";
for (const folder of [...packages].sort()) {
  const { name, version, license } = JSON.parse(await readFile(path.join(folder, "package.json"), "utf8"));
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|copying|notice|thirdpartynotices)/i.test(file));
  if (files.length === 0) {
    throw new Error(`${name} has no licence file`);
  }
  notices += `\n${"=".repeat(72)}\n${name} ${version} (${license})\n`;
  for (const file of files) {
    notices += `\n${(await readFile(path.join(folder, file), "utf8")).trim()}\n`;
  }
}
await writeFile("dist/THIRD-PARTY-NOTICES.txt", notices);
