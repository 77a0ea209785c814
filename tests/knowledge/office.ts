import { createHash } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { IngestSettings } from "../../contracts/knowledge/document.js";
import { KnowledgeSettings } from "../../contracts/knowledge/settings.js";
import { readDocument } from "../../ingest/pipeline.js";
import { MemoryCatalog } from "../../knowledge/catalog/memory.js";
import { defaultCacheDir } from "../../knowledge/encoders/cache-dir.js";
import { pinnedFile, pinnedPath } from "../../knowledge/pinned/file.js";
import { openStore } from "../../knowledge/stores/open.js";
import * as composer from "../../workers/builtin/composer/composer.js";
import * as indexer from "../../workers/builtin/indexer.js";
import * as librarian from "../../workers/builtin/librarian.js";
import * as validator from "../../workers/builtin/validator.js";

export const TODAY = "2025-06-01";
export const places = { cacheDir: defaultCacheDir(), hfEndpoint: process.env.HF_ENDPOINT };

const quiet = { debug() {}, info() {}, warn() {}, error() {} };

export function scratchFolder() {
  return mkdtemp(join(tmpdir(), "bureau-knowledge-"));
}

/** An invented document. Each chunk is a text, or a chunk's fields. */
export function documentOf(title, chunks, validity = {}) {
  const dates = { issued: null, amended: null, effective: null, lastValidDay: null };
  return {
    title,
    parser: "test@1.0.0",
    origin: { address: null, author: null, modified: null },
    requiredRoles: [],
    text: "",
    chunks: chunks.map((chunk) => ({
      kind: "text",
      headingPath: [],
      locator: {},
      ...(typeof chunk === "string" ? { text: chunk } : chunk),
    })),
    validity: {
      ...dates,
      region: null,
      status: null,
      number: null,
      repeals: [],
      evidence: {},
      conflicts: [],
      ...validity,
    },
    warnings: [],
  };
}

/** The four built-in roles in one process, with contracts checked, and an in-memory stand-in for the broker's catalog. */
export async function openOffice({
  settings = {},
  runtime = {},
  catalog = new MemoryCatalog(),
  ownStore = undefined,
  masking = [],
} = {}) {
  const dataDir = runtime.dataDir ?? (await scratchFolder());
  const options = {
    settings: KnowledgeSettings.parse(settings),
    runtime: { ...places, keywordsOnly: true, ...runtime, dataDir },
    ingest: IngestSettings.parse({}),
    models: {},
    log: quiet,
    ownStore,
    code: { definition: { masking } },
  };
  const roles = await Promise.all([librarian, indexer, composer, validator].map((role) => role.start(options)));
  const skills = new Map(roles.flatMap((role) => role.skills).map((skill) => [skill.name, skill]));
  const blobs = new Map();
  const chunksRead = [];

  function blobOf(value) {
    const bytes = Buffer.from(JSON.stringify(value));
    const $blob = createHash("sha256").update(bytes).digest("hex");
    blobs.set($blob, bytes);
    return { $blob, bytes: bytes.length };
  }

  async function call(name, input, { read = ["/"], write = ["/"], ...overrides } = {}) {
    const skill = skills.get(name);
    const output = await skill.run(skill.input.parse(input), {
      catalog,
      today: TODAY,
      scope: { knowledge: { read, write } },
      client: { name: "mei" },
      signal: new AbortController().signal,
      progress() {},
      noteChunksRead: (ids) => chunksRead.push(...ids),
      readBlob: async (ref) => blobs.get(ref.$blob),
      call: (contract, value) => call(contract.name, value, { read, write, ...overrides }),
      ...overrides,
    });
    return skill.output.parse(JSON.parse(JSON.stringify(output)));
  }

  return {
    catalog,
    dataDir,
    chunksRead,
    call,
    editionOf: async (path) => (await catalog.entries()).get(path).entry.edition,
    async storedCounts(editions) {
      const store = await openStore(options.settings, options.runtime);
      const chunks = await Promise.all(editions.map((edition) => store.get(edition, [0, 1, 2])));
      await store.close();
      return chunks.map(({ length }) => length);
    },
    status: () => roles[0].status(),
    index(path, document, input = {}, ctx = {}) {
      const blobRefs = { original: blobOf({ file: document }), parsed: blobOf(document) };
      return call("knowledge.index", { path, ...blobRefs, trust: "internal", ...input }, ctx);
    },
    /** As `answers.pin` has it done. `terms` may add dates and what it rests on. */
    async pin(question, answer, { to = "/", wordings = [], ...terms } = {}) {
      const bytes = Buffer.from(pinnedFile({ questions: [question, ...wordings], answer }));
      const document = await readDocument({ name: "pinned.md", bytes }, IngestSettings.parse({}));
      return (await this.index(pinnedPath(to, question), document, { pinnedAnswer: { restsOn: [], ...terms } })).path;
    },
    search: (query, input = {}, ctx = {}) => call("knowledge.search", { query, ...input }, ctx),
    async sources(query, input = {}, ctx = {}) {
      return (await call("knowledge.search", { query, ...input }, ctx)).results.map(({ source }) => source);
    },
    /** A list is a conversation, whose last message is answered. */
    async ask(messages, ctx = {}) {
      const earlier = [messages].flat();
      const question = earlier.pop();
      const search = await call("knowledge.search", { query: question, earlier, passages: true }, ctx);
      const answer = await call("answer.compose", { question, search }, ctx);
      const { errors } = await call("answer.validate", { answer }, ctx);
      if (errors.length > 0) throw new Error(`The validator refused the answer: ${JSON.stringify(errors)}`);
      return answer;
    },
    async close() {
      await Promise.all(roles.map((role) => role.close?.()));
      if (!runtime.dataDir) await rm(dataDir, { recursive: true, force: true });
    },
  };
}

/** An office that lasts for one test. */
export async function officeFor(options = {}) {
  const office = await openOffice(options);
  onTestFinished(() => office.close());
  return office;
}
