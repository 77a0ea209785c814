import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { knowledgeSearch } from "../../dist/contracts/knowledge/search.js";
import { KnowledgeSettings } from "../../dist/contracts/knowledge/settings.js";
import { createReader } from "../../dist/ingest/reader.js";
import { MemoryCatalog } from "../../dist/knowledge/catalog/memory.js";
import { defaultCacheDir } from "../../dist/knowledge/encoders/cache-dir.js";
import { openEncoders, prepareEncoders } from "../../dist/knowledge/encoders/open.js";
import { Indexer } from "../../dist/knowledge/indexer.js";
import { Librarian } from "../../dist/knowledge/librarian.js";
import { Search } from "../../dist/knowledge/search.js";
import { openStore } from "../../dist/knowledge/stores/open.js";
import { plain } from "../../dist/language/script.js";

// The sets of conversations, and a knowledge base in this process to ask them of.

const settings = KnowledgeSettings.parse({});
const runtime = { cacheDir: defaultCacheDir(), hfEndpoint: process.env.HF_ENDPOINT, keywordsOnly: false };
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const FITTED_ON = "bank factory hotel logistics policies retail samples software university utility".split(" ");

/** A set by its name in sets/, or by its own folder. Its labels hold on `today`. */
export function setOf(name, shared) {
  const folder = name.includes("/") ? name : here(`sets/${name}`);
  const policies = { documents: join(shared, "data/policies"), today: "2026-03-01" };
  const elsewhere = {
    policies,
    "policies-held-out": policies,
    samples: { documents: here("../../examples/samples"), today: "2026-12-01" },
    office: {
      documents: join(shared, "cases/questions/office"),
      conversations: join(shared, "cases/questions/office.jsonl"),
    },
  };
  const own = { documents: join(folder, "documents"), conversations: join(folder, "conversations.jsonl") };
  return { name: basename(name), today: "2027-01-01", ...own, ...elsewhere[name] };
}

export async function conversationsOf({ conversations }) {
  return (await readFile(conversations, "utf8")).trim().split("\n").map(JSON.parse);
}

const squeezed = (text) => text.normalize("NFKC").replace(/\s/g, "");

/** A label is a string, or a list of which any one will do. */
export function holdsAny(text, label) {
  return [label].flat().some((one) => squeezed(text).includes(squeezed(one)));
}

export function quotedIn(citations) {
  return citations.flatMap(({ heading, header, quote }) => [heading, header, quote]).join("\n");
}

/** Fails when a model cannot be had. */
export async function bothModes() {
  const readiness = await prepareEncoders(settings, runtime);
  if (!readiness.ready) throw new Error(readiness.reason);
  return {
    encoders: await openEncoders(settings, runtime, "search"),
    keywords: await openEncoders(settings, { ...runtime, keywordsOnly: true }, "search"),
  };
}

/** Ingests a set's documents. The index stays in the cache, so a second run embeds only the chunks that changed. */
export async function openKnowledgeBase({ documents, today }, encoders) {
  const hashOf = (bytes) => createHash("sha256").update(bytes).digest("hex");
  const dataDir = join(runtime.cacheDir, "evaluations", `ask-${hashOf(documents).slice(0, 16)}`);
  const store = await openStore(settings, { ...runtime, dataDir });
  const blobs = new Map();
  const blobOf = (bytes) => {
    blobs.set(hashOf(bytes), bytes);
    return { $blob: hashOf(bytes), bytes: bytes.length };
  };
  const ctx = {
    catalog: new MemoryCatalog(),
    scope: { knowledge: { read: ["/"], write: ["/"] } },
    client: { name: "bench" },
    today,
    signal: new AbortController().signal,
    readBlob: async (ref) => blobs.get(ref.$blob),
    progress() {},
    noteChunksRead() {},
  };
  const [reader, indexer] = [createReader(), new Indexer(store, encoders)];
  for (const name of (await readdir(documents, { recursive: true })).filter((file) => /\.(?!jsonl)/.test(file))) {
    const bytes = await readFile(join(documents, name));
    const parsed = blobOf(Buffer.from(JSON.stringify(await reader.read({ name, bytes }))));
    await indexer.index({ path: `/${name}`, original: blobOf(bytes), parsed, trust: "internal", rebuild: false }, ctx);
  }
  await reader.close();
  return {
    search(used, messages, { kept, ...options } = {}) {
      const input = { query: messages.at(-1), earlier: messages.slice(0, -1), passages: true, ...options };
      return new Search({ store, encoders: used, settings }, knowledgeSearch.input.parse(input), ctx, kept).run();
    },
    read: async (chunkIds) => (await new Librarian({ store, encoders, settings }).get({ chunkIds }, ctx)).chunks,
    close: () => store.close(),
  };
}

/** Wrong is an answer that should have been declined, has none of what it should, or has what it never may. */
export function verdictOn({ found, citations }, { holds, never = [] }) {
  if (!found) return holds ? "declined" : "right";
  const quoted = quotedIn(citations);
  const held = holds?.filter((label) => holdsAny(quoted, label)) ?? [];
  if (held.length === 0 || holdsAny(quoted, never)) return "wrong";
  return held.length === holds.length ? "right" : "partly";
}

/** Each candidate that could be quoted, as an example to fit the scorer on. */
export function examplesOf({ parts }, { kind, holds, never = [] }) {
  return parts.flatMap(({ candidates }, at) => {
    const wanted = (kind === "two parts" && holds?.length === parts.length ? [holds[at]] : holds) ?? [];
    return candidates
      .filter(({ refusal }) => !refusal)
      .map(({ features, citations, matched }) => {
        const quoted = quotedIn(citations);
        const label = Number(wanted.some((one) => holdsAny(quoted, one)) && !holdsAny(quoted, never));
        // One that is right only by what is quoted beside it teaches little about its own words.
        const isOwn = wanted.some((one) => holdsAny(matched, [one].flat().map(plain)));
        const isBystander = label && !isOwn && !features.section && !citations.some(({ role }) => role === "amendment");
        return { features, label, weight: isBystander ? 0.2 : 1 };
      });
  });
}

/** How many verdicts there are, and the percentage of each. */
export function sharesOf(verdicts) {
  const share = (wanted) =>
    Number(((100 * verdicts.filter((each) => each === wanted).length) / verdicts.length).toFixed(1));
  return {
    asked: verdicts.length,
    ...Object.fromEntries(["right", "partly", "declined", "wrong"].map((each) => [each, share(each)])),
  };
}
