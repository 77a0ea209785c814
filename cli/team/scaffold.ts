import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { codedError } from "../../contracts/errors/errors.js";
import { keepSecretsOutOfImage } from "../../deploy/containers/docker-ignore.js";
import { editorSchemaOf, YAML_FILES } from "../../team/editor-schemas.js";
import { loadTeam } from "../../team/load.js";
import { typesFileIn, writeTypes } from "../../team/types/types-file.js";
import { Suite } from "../../testkit/golden/cases.js";
import { packageFile } from "../base/package-file.js";

const KINDS = { ...YAML_FILES, golden: { files: ["golden/*.yaml"], schema: Suite } };

async function writeJson(file: string, value: object): Promise<void> {
  await mkdir(join(file, ".."), { recursive: true });
  await writeFile(file, `${JSON.stringify(value, null, 2)}\n`);
}

async function readJson(file: string): Promise<Record<string, Record<string, string>>> {
  return JSON.parse(await readFile(file, "utf8"));
}

/** Also tells VS Code's YAML extension of them, unless the folder has settings of its own. */
export async function writeSchemas(dir: string): Promise<string[]> {
  const files = Object.entries(KINDS).map(([kind, { files: patterns, schema }]) => ({
    file: `schemas/${kind}.json`,
    patterns,
    schema,
  }));
  for (const { file, schema } of files) await writeJson(join(dir, file), editorSchemaOf(schema));
  const settings = join(dir, ".vscode", "settings.json");
  if (!existsSync(settings))
    await writeJson(settings, {
      "yaml.schemas": Object.fromEntries(files.map(({ file, patterns }) => [`./${file}`, patterns])),
    });
  return files.map(({ file }) => file);
}

function copyClean(from: string, to: string): Promise<void> {
  return cp(from, to, {
    recursive: true,
    filter: (path) => !["node_modules", ".bureau", "var"].includes(basename(path)),
  });
}

/** A copy without scripts. npm 10 runs `prepare` even when told to ignore scripts, and an installed Bureau has no sources. */
async function stageBureau(stage: string): Promise<void> {
  const { scripts: _scripts, ...manifest } = JSON.parse(await readFile(packageFile("package.json"), "utf8"));
  const shipped = new Set((manifest.files as string[]).map((pattern) => pattern.split("/")[0]));
  for (const name of await readdir(packageFile())) {
    if (shipped.has(name) || /^(README|LICENSE)/.test(name)) await copyClean(packageFile(name), join(stage, name));
  }
  await writeJson(join(stage, "package.json"), manifest);
}

/** Packs the running copy into the team, which then installs the same Bureau anywhere, a container's build included. */
async function vendorBureau(dir: string): Promise<string> {
  const vendor = join(dir, "vendor");
  await mkdir(vendor);
  const stage = await mkdtemp(join(tmpdir(), "bureau-pack-"));
  try {
    await stageBureau(stage);
    // A shell, since npm is a script on Windows. The paths go by the environment and the folder, never through it.
    const env = { ...process.env, npm_config_pack_destination: vendor, npm_config_dry_run: "false" };
    execSync("npm pack --silent", { cwd: stage, env, stdio: ["ignore", "ignore", "inherit"] });
  } finally {
    await rm(stage, { recursive: true, force: true });
  }
  return `file:vendor/${(await readdir(vendor))[0]}`;
}

const TSCONFIG = {
  compilerOptions: {
    target: "ES2023",
    module: "NodeNext",
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    resolveJsonModule: true,
    types: ["node"],
  },
};

export async function scaffold(dir: string, template: string): Promise<void> {
  await mkdir(dir, { recursive: true });
  if ((await readdir(dir)).some((name) => name !== ".git"))
    throw codedError("FOLDER_NOT_EMPTY", `${dir} is not empty. Name a new folder.`);
  const source = packageFile("examples", template);
  await copyClean(source, dir);
  const [ofTemplate, ofBureau] = await Promise.all([
    readJson(join(source, "package.json")),
    readJson(packageFile("package.json")),
  ]);
  await writeJson(join(dir, "package.json"), {
    ...ofTemplate,
    type: "module",
    scripts: { start: "bureau dev", check: "bureau check", test: "bureau check && bureau eval" },
    dependencies: { ...ofTemplate.dependencies, bureau: await vendorBureau(dir) },
    devDependencies: { ...ofTemplate.devDependencies, "@types/node": ofBureau.devDependencies?.["@types/node"] },
    // The first fetches CUDA files that Bureau does not use, and fails offline. The second only prints advice.
    allowScripts: { "onnxruntime-node": false, protobufjs: false },
  });
  await writeFile(join(dir, ".npmrc"), "onnxruntime-node-install=skip\n");
  await writeFile(join(dir, ".gitignore"), "node_modules\n.bureau\n.env\n");
  await keepSecretsOutOfImage(dir);
  await writeJson(join(dir, "tsconfig.json"), TSCONFIG);
  await writeSchemas(dir);
  // From the template in place, since the copy has no dependencies yet.
  await writeTypes((await loadTeam(source)).manifest, typesFileIn(dir));
}
