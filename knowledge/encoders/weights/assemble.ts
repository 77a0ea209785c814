import { existsSync } from "node:fs";
import { cp, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { type BureauError, codedError } from "../../../contracts/errors/errors.js";
import { hashFile } from "../../chunks/digest.js";
import { pinOf, type Staging } from "./spec.js";
import { wordPieceTokenizer } from "./wordpiece.js";

export const MANIFEST_FILE = "bureau-model.json";
export const SAFETENSORS = "model.safetensors";

export const EncoderManifest = z.object({
  format: z.literal(1),
  /** Of the weights as published, so that a download and a folder of one model agree. */
  sha256: z.string(),
  pooling: z.enum(["mean", "cls"]),
  window: z.number().int(),
  windowMax: z.number().int(),
  /** Each file's size, which tells a damaged cache from a whole one. */
  files: z.record(z.string(), z.number()),
});
export type EncoderManifest = z.infer<typeof EncoderManifest>;

/** Puts one of the model's files into the folder being built. False when the model has no such file. */
export type FetchFile = (file: string) => Promise<boolean>;

export function copyFrom(source: string, dir: string): FetchFile {
  return async (file) => {
    if (!existsSync(join(source, file))) return false;
    await cp(join(source, file), join(dir, file), { dereference: true });
    return true;
  };
}

/** Fills `dir` with what Transformers.js loads: config.json, the tokenizer and onnx/model.onnx. */
export async function assemble({ spec, dir, onProgress }: Staging, fetchFile: FetchFile): Promise<void> {
  const missing = (what: string): BureauError => codedError("MODEL_UNAVAILABLE", `${spec.model} has no ${what}`);
  const json = async (file: string): Promise<Record<string, unknown> | undefined> =>
    (await fetchFile(file)) ? JSON.parse(await readFile(join(dir, file), "utf8")) : undefined;

  const config = await json("config.json");
  if (!config) throw missing("config.json: check its name and revision");
  const tokenizerConfig = await json("tokenizer_config.json");
  if (!(await fetchFile("tokenizer.json"))) {
    if (!(await fetchFile("vocab.txt"))) throw missing("tokenizer.json or vocab.txt");
    const vocabulary = await readFile(join(dir, "vocab.txt"), "utf8");
    const tokenizer = wordPieceTokenizer(vocabulary, tokenizerConfig?.do_lower_case !== false);
    await writeFile(join(dir, "tokenizer.json"), JSON.stringify(tokenizer));
  }
  const tokenizerClass = config.model_type === "bert" ? { tokenizer_class: "BertTokenizer" } : {};
  await writeFile(join(dir, "tokenizer_config.json"), JSON.stringify({ ...tokenizerClass, ...tokenizerConfig }));

  // A pinned model is always converted, because the published figures were measured on that conversion.
  let sha256 = pinOf(spec).sha256[SAFETENSORS] ? undefined : await takeOnnx(dir, fetchFile);
  if (!sha256 && (await fetchFile(SAFETENSORS))) {
    onProgress({ model: spec.model, stage: "converting" });
    const { convertToOnnx } = await import("./convert.js");
    await convertToOnnx(join(dir, SAFETENSORS), config, spec.task, dir);
    sha256 = await hashFile(join(dir, SAFETENSORS));
    await rm(join(dir, SAFETENSORS));
  }
  sha256 ??= await takeOnnx(dir, fetchFile);
  if (!sha256) throw missing(`onnx/model.onnx or ${SAFETENSORS}`);

  const isEmbedding = spec.task === "embedding";
  const pooling = isEmbedding && (await json("1_Pooling/config.json"))?.pooling_mode_cls_token ? "cls" : "mean";
  const trainedOn = isEmbedding ? (await json("sentence_bert_config.json"))?.max_seq_length : undefined;
  const windowMax = Number(config.max_position_embeddings ?? 512) - (/roberta/.test(String(config.model_type)) ? 2 : 0);
  const window = Math.min(Number(trainedOn ?? 512), windowMax);
  const manifest: EncoderManifest = { format: 1, sha256, pooling, window, windowMax, files: await sizesIn(dir) };
  await writeFile(join(dir, MANIFEST_FILE), JSON.stringify(manifest, null, 2));
}

async function takeOnnx(dir: string, fetchFile: FetchFile): Promise<string | undefined> {
  for (const file of ["onnx/model_quantized.onnx", "onnx/model.onnx"]) {
    if (!(await fetchFile(file))) continue;
    const weights = (await fetchFile(`${file}_data`)) ? `${file}_data` : file;
    const sha256 = await hashFile(join(dir, weights));
    await rename(join(dir, file), join(dir, "onnx/model.onnx"));
    return sha256;
  }
  return undefined;
}

async function sizesIn(dir: string): Promise<Record<string, number>> {
  const sizes: Record<string, number> = {};
  for (const file of await readdir(dir, { recursive: true })) {
    const info = await stat(join(dir, file));
    if (info.isFile()) sizes[file] = info.size;
  }
  return sizes;
}
