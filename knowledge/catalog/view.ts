import type { Catalog, CatalogEntries } from "../../contracts/knowledge/catalog.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import type { KnownDocument } from "./known-document.js";
import { readingsOf } from "./rereadings.js";
import { resolveValidity } from "./validity.js";

/** The catalog as readers need it. */
export interface CatalogView {
  /** Tombstones included. */
  byPath: ReadonlyMap<string, KnownDocument>;
  /** The active documents, other than pinned answers. */
  byEdition: ReadonlyMap<string, KnownDocument>;
  /** All active ones, also by the versions that were earlier readings of their files. */
  byVersion: ReadonlyMap<string, KnownDocument>;
  /** Editions that are stored but not to be searched. */
  hidden: readonly string[];
  /** The active ones, the last to be changed first. Each answers only its own question, so none is searched. */
  pinnedAnswers: readonly KnownDocument[];
}

const views = new WeakMap<CatalogEntries, CatalogView>();

function build(entries: CatalogEntries): CatalogView {
  const all = [...entries.values()].map(({ entry }) => entry);
  const kept = resolveValidity(all.filter(({ state }) => state !== "deleted"));
  const tombstones = all
    .filter(({ state }) => state === "deleted")
    .map((entry) => ({ entry, validity: entry.validity }));
  const active = kept.filter(({ entry }) => entry.state === "active");
  const isSearched = ({ entry }: KnownDocument): boolean => entry.state === "active" && !entry.pinnedAnswer;
  const revisionOf = ({ entry }: KnownDocument): number => entries.get(entry.path)?.revision ?? 0;
  return {
    byPath: new Map([...kept, ...tombstones].map((document) => [document.entry.path, document])),
    byEdition: new Map(active.filter(isSearched).map((document) => [document.entry.edition, document])),
    byVersion: new Map(
      active.flatMap((document) =>
        [...readingsOf(document.entry), document.entry].map(({ version }) => [version, document]),
      ),
    ),
    hidden: kept.filter((document) => !isSearched(document)).map(({ entry }) => entry.edition),
    pinnedAnswers: active
      .filter(({ entry }) => entry.pinnedAnswer)
      .sort((left, right) => revisionOf(right) - revisionOf(left)),
  };
}

export async function viewOf(catalog: Pick<Catalog, "entries">): Promise<CatalogView> {
  const entries = await catalog.entries();
  return getOrInsert(views, entries, () => build(entries));
}

const READ_TRIES = 4;

/** Reads again if a document was replaced meanwhile, since its old chunks may have gone before they were read. */
export async function readSteadily<Result>(
  catalog: Catalog,
  read: (view: CatalogView) => Promise<Result>,
): Promise<Result> {
  let view = await viewOf(catalog);
  for (let attempt = 1; ; attempt++) {
    const result = await read(view);
    const after = await viewOf(catalog);
    const isKept = ({ entry }: KnownDocument): boolean => after.byPath.get(entry.path)?.entry.edition === entry.edition;
    const isSteady =
      after === view ||
      ([...view.byEdition.keys()].every((edition) => after.byEdition.has(edition)) && view.pinnedAnswers.every(isKept));
    if (isSteady || attempt === READ_TRIES) return result;
    view = after;
  }
}
