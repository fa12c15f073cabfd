// Writes the extension as one file, and beside it the licences of all that is in that file.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outdir: "out",
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  target: "node18",
  external: ["vscode"],
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/.*node_modules\/(?:@.+?\/)?[^/]+/) ?? [],
  ),
);
const licenceIn = (folder) => {
  const name = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  if (!name) throw new Error(`${folder} has no licence file`);
  return readFileSync(`${folder}/${name}`, "utf8");
};
const notices = [...packages].map(
  (folder) => `${folder.split("node_modules/").at(-1)}\n\n${licenceIn(folder)}`,
);
writeFileSync("out/LICENSE.txt", [licenceIn("../.."), ...notices].join("\n\n---\n\n"));
