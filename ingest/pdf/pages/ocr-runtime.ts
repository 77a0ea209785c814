import { createRequire } from "node:module";
import type { OrtModule } from "paddleocr";
import { codedError } from "../../../contracts/errors/errors.js";

type Session = Awaited<ReturnType<OrtModule["InferenceSession"]["create"]>>;
type Tensor = InstanceType<OrtModule["Tensor"]>;

/** The width on which the recogniser was trained. */
const LINE_PIXELS_MIN = 320;
const SPACE_LIKELIHOOD_MIN = 0.06;

/** ONNX Runtime for paddleocr. The model whose bytes are `recogniser` and whose dictionary is `characters` gets two corrections. */
export function loadRuntime(recogniser: ArrayBuffer, characters: string[]): OrtModule {
  const { Tensor, InferenceSession } = requireRuntime();
  // Idle threads would spin and starve the other workers, and the arena would keep each page's peak of memory.
  const options = { enableCpuMemArena: false, extra: { session: { intra_op: { allow_spinning: "0" } } } };
  const create = async (model: ArrayBuffer): Promise<Session> => {
    const session = await InferenceSession.create(model, options);
    const hasFixedWidth = Number(session.inputMetadata?.[0]?.shape?.[3]) > 0;
    if (model !== recogniser || hasFixedWidth) return session;
    const run = session.run.bind(session);
    session.run = async (feeds) => {
      const lines = Object.entries(feeds).map(([name, line]) => [name, withoutPadding(line, Tensor)]);
      const outputs = await run(Object.fromEntries(lines));
      for (const output of Object.values(outputs)) restoreSpaces(output, characters);
      return outputs;
    };
    return session;
  };
  return { Tensor, InferenceSession: { create } };
}

function requireRuntime(): Pick<OrtModule, "Tensor"> & {
  InferenceSession: { create(model: ArrayBuffer, options: object): Promise<Session> };
} {
  try {
    // The copy that Transformers.js brings, since two versions clash in one process.
    return createRequire(createRequire(import.meta.url).resolve("@huggingface/transformers"))("onnxruntime-node");
  } catch {
    throw codedError("OCR_UNAVAILABLE", "ONNX Runtime does not load on this machine. Install Bureau again.");
  }
}

/** paddleocr pads every line to the longest on the page, which doubles the time and loses the spaces in English. */
function withoutPadding(line: Tensor, Tensor: OrtModule["Tensor"]): Tensor {
  const data = line.data as Float32Array;
  const [, channels = 0, height = 0, padded = 0] = line.dims;
  const used = data.subarray(0, padded).findLastIndex(Boolean) + 1;
  const width = Math.min(padded, Math.max(used + height, LINE_PIXELS_MIN));
  const trimmed = new Float32Array(channels * height * width);
  for (let row = 0; row < channels * height; row++) {
    trimmed.set(data.subarray(row * padded, row * padded + width), row * width);
  }
  return new Tensor("float32", trimmed, [1, channels, height, width]);
}

/**
 * Trained mostly on Chinese, the model often ranks "nothing" above the space between two English words.
 * Its output scores each step along the line: class 0 is nothing, then come the characters, and last the space.
 */
function restoreSpaces({ data, dims: [, steps = 0, classes = 0] }: Tensor, characters: string[]): void {
  const scores = data as Float32Array;
  let before = "";
  let gap: Float32Array | undefined;
  for (let step = 0; step < steps; step++) {
    const row = scores.subarray(step * classes, (step + 1) * classes);
    if ((row[0] ?? 0) > 0.5) {
      if ((row.at(-1) ?? 0) > (gap?.at(-1) ?? SPACE_LIKELIHOOD_MIN)) gap = row;
      continue;
    }
    const character = characters[row.findIndex((score) => score > 0.5) - 1] ?? "";
    if (gap && /^[A-Za-z,.;:][A-Za-z]$/.test(before + character)) gap.fill(0, 0, 1).fill(1, -1);
    [before, gap] = [character, undefined];
  }
}
