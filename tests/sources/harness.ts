import { codedError } from "../../contracts/errors/errors.js";
import { sha256 } from "../../contracts/values/json.js";
import { schemaOfSource } from "../../sources/builtin.js";
import { Syncer } from "../../sources/sync/syncer.js";
import { createLogger } from "../../telemetry/log.js";

/**
 * A real syncer for a source as a team writes it. The parser and the indexer are stand-ins: a document's text is its
 * bytes without comments, and one that starts with CORRUPT or EMPTY is refused.
 */
export function syncing(written, { secrets = {}, dir = ".", slice = undefined, others = [] } = {}) {
  const [entries, blobs, calls] = [new Map(), new Map(), []];
  let revision = 0;
  let clock = 0;
  const writeBlob = async (bytes) => {
    blobs.set(sha256(bytes), Buffer.from(bytes));
    return { $blob: sha256(bytes), bytes: bytes.length };
  };
  const readBlob = async ({ $blob }) => blobs.get($blob);
  const commit = (entry) => entries.set(entry.path, { entry: { ...entry, edition: `e${++revision}` }, revision });
  const skills = {
    async "document.parse"({ file }) {
      const text = String(blobs.get(file.$blob)).replace(/<!--.*?-->/g, "");
      const [refusal] = /^(CORRUPT|EMPTY)/.exec(text) ?? [];
      if (refusal) throw codedError(`DOCUMENT_${refusal}`, `It is ${refusal.toLowerCase()}.`);
      return { parsed: await writeBlob(Buffer.from(JSON.stringify(text))) };
    },
    "knowledge.index": (input) => commit({ ...input, state: "active" }) && input,
    "knowledge.delete": ({ path }) => commit({ ...entries.get(path).entry, state: "deleted" }),
  };
  const log = createLogger("test", "silent");
  const start = (settings) =>
    new Syncer({ name: "test", source: schemaOfSource(settings).parse(settings), others, secrets, dir, log }, slice);
  let syncer = start(written);
  const run = (input, signal = new AbortController().signal) => {
    const now = ++clock;
    const call = async ({ name }, given) => calls.push(name) && skills[name](given);
    const catalog = { entries: async () => new Map(entries) };
    return syncer.run(input, { call, readBlob, writeBlob, catalog, signal, now: () => now, progress() {} });
  };
  const live = () => [...entries.values()].flatMap(({ entry }) => (entry.state === "deleted" ? [] : entry));
  return {
    skills,
    commit,
    run,
    /** The skills that the last sync called. */
    calls,
    /** Syncs to the end, and gives the report, of a failure too. */
    async sync(first = {}) {
      calls.length = 0;
      try {
        for (let output = await run(first); ; output = await run(output.next)) if (!output.next) return output.report;
      } catch (error) {
        if (error.details?.report) return error.details.report;
        throw error;
      }
    },
    /** As a new worker, which remembers nothing. What it returns goes back to the one before. */
    restart(changes = {}) {
      const before = syncer;
      syncer = start({ ...written, ...changes });
      return () => {
        syncer = before;
      };
    },
    paths: () =>
      live()
        .map(({ path }) => path)
        .sort(),
    entry: (path) => live().find((entry) => entry.path === path),
    text: (path) => String(blobs.get(entries.get(path).entry.original.$blob)),
  };
}
