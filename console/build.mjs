// Bundles the console into dist/console, with the licences of the libraries in the bundle.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const outdir = join(here, "../dist/console");

/** The client's table of routes as built, since its source would bring in every schema. */
const builtRoutes = {
  name: "routes",
  setup: ({ onLoad }) =>
    onLoad({ filter: /[\\/]client[\\/]routes\.ts$/ }, async () => ({
      contents: await readFile(join(here, "../dist/client/routes.js")),
    })),
};

const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: ["main.tsx", { in: "styles/main.css", out: "main" }, "index.html", "icon.svg"],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  charset: "utf8",
  target: ["chrome111", "firefox125", "safari16.4"],
  metafile: true,
  plugins: [builtRoutes],
});

const folders = Object.keys(metafile.inputs).flatMap(
  (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
);
const notices = [];
for (const folder of new Set(folders.map((each) => resolve(here, each)).sort())) {
  const { name, version, license } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
  const file = (await readdir(folder)).find((each) => /^licen[cs]e/i.test(each));
  notices.push(`${name} ${version} (${license})\n\n${file ? await readFile(join(folder, file), "utf8") : ""}`);
}
await writeFile(join(outdir, "licenses.txt"), notices.join("\n\n"));
