import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, readdir, readFile, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { lock } from "proper-lockfile";
import { codedError } from "../../../contracts/errors/errors.js";
import { digest } from "../../chunks/digest.js";
import { assemble, copyFrom, EncoderManifest, MANIFEST_FILE, SAFETENSORS } from "./assemble.js";
import { downloadFrom, type HubOptions } from "./hub.js";
import { type EncoderSpec, type OnProgress, pinOf, type Staging } from "./spec.js";

interface EncoderPlaces extends HubOptions {
  cacheDir: string;
  modelsDir?: string;
}

/** `dir` loads in Transformers.js as it is, with the default dtype. */
export type PreparedEncoder = EncoderManifest & { dir: string };

const LOCK_STALE_MS = 20_000;

function folderOf({ model }: EncoderSpec, { modelsDir }: EncoderPlaces): string | undefined {
  if (isAbsolute(model) || model.startsWith(".")) return resolve(model);
  return modelsDir ? resolve(modelsDir, model) : undefined;
}

async function cacheFolderOf(spec: EncoderSpec, places: EncoderPlaces): Promise<string> {
  const folder = folderOf(spec, places);
  const key: unknown[] = [1, spec.task, folder ?? spec.model, pinOf(spec).revision];
  if (folder) {
    // New weights in the same folder are another model.
    for (const file of [SAFETENSORS, "onnx/model.onnx", "onnx/model_quantized.onnx"]) {
      const info = await stat(join(folder, file)).catch(() => undefined);
      key.push(info?.size, info?.mtimeMs);
    }
  }
  return resolve(places.cacheDir, "models", `${basename(spec.model)}-${digest(key).slice(0, 12)}`);
}

async function readPrepared(dir: string): Promise<PreparedEncoder | undefined> {
  try {
    const manifest = EncoderManifest.parse(JSON.parse(await readFile(join(dir, MANIFEST_FILE), "utf8")));
    for (const [file, bytes] of Object.entries(manifest.files)) {
      if ((await stat(join(dir, file))).size !== bytes) return undefined;
    }
    return { ...manifest, dir };
  } catch {
    return undefined;
  }
}

/** Looks without downloading or converting. */
export async function findEncoder(spec: EncoderSpec, places: EncoderPlaces): Promise<PreparedEncoder | undefined> {
  const folder = folderOf(spec, places);
  return (folder && (await readPrepared(folder))) || readPrepared(await cacheFolderOf(spec, places));
}

export function isLocal(spec: EncoderSpec, places: EncoderPlaces): boolean {
  return folderOf(spec, places) !== undefined;
}

/** Downloads and converts a model unless the cache has it. It appears whole or not at all, whoever else is trying. */
export async function prepareEncoder(
  spec: EncoderSpec,
  places: EncoderPlaces,
  onProgress: OnProgress = () => {},
): Promise<PreparedEncoder> {
  const found = await findEncoder(spec, places);
  if (found) return found;
  const folder = folderOf(spec, places);
  if (folder && !existsSync(folder)) throw codedError("MODEL_UNAVAILABLE", `There is no model in ${folder}`);
  const dir = await cacheFolderOf(spec, places);
  await mkdir(dirname(dir), { recursive: true });
  if (existsSync(`${dir}.lock`)) onProgress({ model: spec.model, stage: "waiting" });
  // The lock only saves work. If it is lost, say to a sleeping laptop, the rename still keeps the cache whole.
  const release = await lock(dir, {
    realpath: false,
    stale: LOCK_STALE_MS,
    retries: { retries: 7200, minTimeout: 500, maxTimeout: 500 },
    onCompromised: () => {},
  });
  try {
    return (await readPrepared(dir)) ?? (await build({ spec, dir, onProgress }, places));
  } finally {
    await release().catch(() => {});
  }
}

async function build({ spec, dir, onProgress }: Staging, places: EncoderPlaces): Promise<PreparedEncoder> {
  for (const name of await readdir(dirname(dir))) {
    const isLeftOver = name === basename(dir) || name.startsWith(`${basename(dir)}.partial-`);
    if (isLeftOver) await rm(join(dirname(dir), name), { recursive: true, force: true });
  }
  const staging = await mkdtemp(`${dir}.partial-`);
  try {
    const folder = folderOf(spec, places);
    const target = { spec, dir: staging, onProgress };
    await assemble(target, folder ? copyFrom(folder, staging) : downloadFrom(places, target));
    await chmod(staging, 0o755);
    await rename(staging, dir);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  const prepared = await readPrepared(dir);
  if (!prepared) throw codedError("MODEL_CORRUPT", `${dir} changed while it was being written`);
  onProgress({ model: spec.model, stage: "ready" });
  return prepared;
}
