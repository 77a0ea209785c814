import { z } from "zod";
import { type BureauError, codedError, messageOf } from "../../contracts/errors/errors.js";
import type { StoredChunk } from "../../contracts/knowledge/store.js";
import { DENSE } from "./qdrant-points.js";

const id = z.union([z.string(), z.number()]);
const chunk = z.custom<StoredChunk>((value) => typeof (value as StoredChunk | null)?.text === "string");
const windows = z.array(z.custom<number[]>(Array.isArray).transform((window) => Float32Array.from(window)));

/** The client checks no answer, and a proxy or another service may give any. */
export const ANSWERS = {
  collections: z.object({ collections: z.array(z.object({ name: z.string() })) }),
  exists: z.object({ exists: z.boolean() }),
  write: z.object({ status: z.literal("completed") }),
  count: z.object({ count: z.number() }),
  scores: z.object({ points: z.array(z.object({ id, score: z.number() })) }),
  chunks: z.array(z.object({ id, payload: z.object({ chunk }) })),
  vectors: z.object({
    points: z.array(z.object({ payload: z.object({ textHash: z.string() }), vector: z.object({ [DENSE]: windows }) })),
  }),
};

const Refusal = z.object({ data: z.object({ status: z.object({ error: z.string() }) }) });

/** Qdrant's own words, as in {"status": {"error": "Not found: Collection `x` doesn't exist!"}}. */
function complaintOf(error: unknown): string | undefined {
  return Refusal.safeParse(error).data?.data.status.error;
}

export function isAbout(error: unknown, collection: string, says: "doesn't exist" | "already exists"): boolean {
  return complaintOf(error)?.includes(`Collection \`${collection}\` ${says}`) ?? false;
}

export function unavailable(cause: unknown): BureauError {
  const { status } = cause as { status?: number };
  if (status === 401 || status === 403) return codedError("STORE_REFUSED", "Qdrant refused the API key", { cause });
  const complaint = complaintOf(cause);
  const detail =
    complaint ??
    `${status ? `HTTP ${status}` : messageOf(cause).split("\n")[0]}. Check QDRANT_URL, and any proxy before it`;
  const retryable = status !== 400 && status !== 422;
  return codedError("STORE_UNAVAILABLE", `Qdrant failed: ${detail}`, { retryable, cause });
}

/** A collection is made by its first write. Until then it reads as `empty`, but only if Qdrant itself says so. */
export async function answerOf<Answer>(
  request: Promise<unknown>,
  shape: z.ZodType<Answer>,
  ifMissing?: [collection: string, empty: NoInfer<Answer>],
): Promise<Answer> {
  let given: unknown;
  try {
    given = await request;
  } catch (error) {
    if (ifMissing && isAbout(error, ifMissing[0], "doesn't exist")) return ifMissing[1];
    throw unavailable(error);
  }
  const answer = shape.safeParse(given);
  if (answer.success) return answer.data;
  throw unavailable(new Error("the answer is not that of a finished request"));
}
