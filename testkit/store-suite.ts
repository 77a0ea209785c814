import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ChunkStore, StoreDefinition } from "../contracts/knowledge/store.js";
import { secretsFrom } from "../contracts/team/secrets.js";
import { STORE_CASES, type StoreCase } from "./store-cases.js";

export interface StoreSuiteOptions {
  /** The values of the variables that the store names. Read when a test runs, so a server may be started first. */
  secrets?: Record<string, string | undefined>;
  /** What the names of the tests' collections start with. */
  prefix?: string;
}

export interface StoreTest {
  name: string;
  /** Rejects if the store fails the test. */
  run(): Promise<void>;
}

/** Above any revision that a case writes. */
const EVERY_REVISION = 1000;

async function runCase(definition: StoreDefinition, options: StoreSuiteOptions, storeCase: StoreCase): Promise<void> {
  const secrets = secretsFrom(options.secrets ?? {}, definition, `The store ${definition.name}`);
  const root = await mkdtemp(join(tmpdir(), "bureau-store-"));
  const name = `${options.prefix ?? "test-"}${randomUUID().slice(0, 8)}`;
  const opened: Array<{ store: ChunkStore; paths: Set<string> }> = [];
  const open = async (whose?: "other"): Promise<ChunkStore> => {
    const collection = whose ? `${name}-${whose}` : name;
    const store = await definition.open({ secrets, collection, dataDir: join(root, collection) });
    const paths = new Set<string>();
    opened.push({ store, paths });
    return {
      put(chunks) {
        for (const { chunk } of chunks) paths.add(chunk.path);
        return store.put(chunks);
      },
      sweep: (...given) => store.sweep(...given),
      scrub: (isRepeat) => store.scrub(isRepeat),
      count: (...given) => store.count(...given),
      get: (...given) => store.get(...given),
      search: (query) => store.search(query),
      vectorsOf: store.vectorsOf?.bind(store),
    };
  };
  const clear = async ({ store, paths }: (typeof opened)[number]): Promise<void> => {
    try {
      for (const path of paths) await store.sweep(path, EVERY_REVISION);
    } finally {
      await store.close?.();
    }
  };
  try {
    await storeCase(await open(), open);
  } finally {
    // A failure to clear up must not hide the test's own.
    await Promise.allSettled(opened.map(clear));
    await rm(root, { recursive: true, force: true });
  }
}

/** The tests that every store must pass, for any test runner. Each uses a new collection, and removes what it wrote. */
export function storeSuite(definition: StoreDefinition, options: StoreSuiteOptions = {}): StoreTest[] {
  return Object.entries(STORE_CASES).map(([name, each]) => ({ name, run: () => runCase(definition, options, each) }));
}
