import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import type { CatalogStore } from "../../../bus/blobs/catalog-store.js";
import type { SOURCE_OPERATIONS, SourceView } from "../../../contracts/api/sources.js";
import { BureauError, codedError } from "../../../contracts/errors/errors.js";
import type { CatalogEntry } from "../../../contracts/knowledge/catalog.js";
import { type SourceSpec, sourceNames } from "../../../contracts/knowledge/sync.js";
import { keepsSource } from "../../../contracts/team/manifest.js";
import { countsOf } from "../../../contracts/values/collections.js";
import { own } from "../../../contracts/values/json.js";
import { isWithinAny } from "../../../contracts/values/paths.js";
import { runNotFound } from "../../../engine/decide/decide.js";
import { coveringEntry } from "../../../engine/registry.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Caller, Handlers } from "../../operations/call.js";
import type { Admission } from "../../runtime/admission.js";
import type { RunStore } from "../../runtime/run-store.js";
import type { Submissions } from "../../runtime/submissions.js";
import { type Syncs, sourceOfRun } from "./syncs.js";

interface Parts {
  syncs: Syncs;
  catalog: CatalogStore;
  control: ControlLog;
  store: RunStore;
  admission: Admission;
  submissions: Submissions;
}

/** The folder that the source put it in. */
function folderOf({ path, synced }: CatalogEntry): string {
  return posix.join(path, ...(synced?.name ?? "").split("/").map(() => ".."), "/");
}

export function sourceHandlers(parts: Parts): Handlers<typeof SOURCE_OPERATIONS> {
  const { syncs, catalog, control, store, admission, submissions } = parts;

  function keptBy({ grants }: Caller): Array<[string, SourceSpec]> {
    return Object.entries(control.team.manifest.sources ?? {}).filter(([, spec]) => keepsSource(grants, spec));
  }

  function demandSource(caller: Caller, source: string): void {
    const names = keptBy(caller).map(([name]) => name);
    if (names.includes(source)) return;
    const known = names.length > 0 ? ` There is: ${names.join(", ")}.` : "";
    throw codedError(
      "SOURCE_NOT_FOUND",
      `No source whose folders you may write is called ${JSON.stringify(source)}.${known}`,
    );
  }

  return {
    async "sources.list"(_, { caller }) {
      await Promise.all([control.refresh(), catalog.refresh()]);
      const { sources: declared = {} } = control.team.manifest;
      const synced = catalog
        .live()
        .filter((entry) => entry.synced && isWithinAny(entry.path, caller.grants.knowledge.write));
      const isFollowed = ({ path, synced: from }: CatalogEntry): boolean =>
        isWithinAny(path, own(declared, from?.source ?? "")?.folders ?? []);
      const counts = countsOf(synced.filter(isFollowed).map((entry) => entry.synced?.source));
      const strays = countsOf(
        synced
          .filter((entry) => !isFollowed(entry))
          .map((entry) => JSON.stringify({ source: entry.synced?.source, folder: folderOf(entry) })),
      );
      const viewOf = async ([name, { settings: _, ...spec }]: [string, SourceSpec]): Promise<SourceView> => ({
        name,
        ...spec,
        maySync: coveringEntry(caller.grants.calls, sourceNames.workflow(name)) !== undefined,
        documents: counts.get(name) ?? 0,
        ...(await syncs.statusOf(name)),
      });
      return {
        sources: await Promise.all(keptBy(caller).map(viewOf)),
        strays: [...strays].map(([place, documents]) => ({ ...JSON.parse(place), documents })),
      };
    },
    async "sources.sync"({ source, full, wait, key = randomUUID() }, { caller, signal, traceparent }) {
      demandSource(caller, source);
      const workflow = sourceNames.workflow(source);
      const sender = { client: caller.name, key, address: caller.address, traceparent };
      const submission = { workflow, input: full ? { full } : {}, labels: {} };
      const { run, refusal } = await submissions.submit(sender, submission, () =>
        admission.check(caller.name, workflow),
      );
      if (refusal) throw BureauError.from(refusal);
      return syncs.follow(source, run, { signal, waitMs: wait * 1000 });
    },
    async "sources.follow"({ source, runId, wait }, { caller, signal }) {
      demandSource(caller, source);
      const { run } = await store.refresh(runId);
      if (!run || sourceOfRun(control.team.manifest, run) !== source) throw runNotFound(runId);
      return syncs.follow(source, run, { signal, waitMs: wait * 1000 });
    },
  };
}
