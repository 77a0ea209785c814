import type { z } from "zod";
import { type BureauError, codedError } from "../../contracts/errors/errors.js";
import type { CatalogEntry, Corrections, DocumentState, Trust } from "../../contracts/knowledge/catalog.js";
import type { Chunk, ParsedDocument } from "../../contracts/knowledge/document.js";
import type { knowledgeIndex, knowledgeUpdate } from "../../contracts/knowledge/index-skills.js";
import { type Amended, SURE_FROM } from "../../contracts/knowledge/links.js";
import { textDigestOf, treeDigestOf } from "../chunks/digest.js";
import { type Precedent, rulingOf } from "./rulings.js";
import { storedWordings } from "./wordings.js";

export type IndexRequest = z.output<typeof knowledgeIndex.input>;
export type UpdateRequest = z.output<typeof knowledgeUpdate.input>;

type Admission = Pick<CatalogEntry, "trust" | "admitted" | "state" | "stateReason">;
type Written = Pick<CatalogEntry, "version" | "edition" | "model" | "wordings">;

function openState(admitted: boolean): DocumentState {
  return admitted ? "active" : "awaiting_confirmation";
}

function admissionOf(
  earlier: CatalogEntry | undefined,
  { original, trust: asked, rebuild, synced }: IndexRequest,
  precedent?: Precedent,
): Admission {
  const live = earlier?.state === "deleted" ? undefined : earlier;
  const same = live?.original.$blob === original.$blob ? live : undefined;
  // Uploading a file again takes nothing from what a person has already granted it.
  const kept = rebuild || asked === "uploaded" ? same : undefined;
  const trust: Trust = kept?.trust ?? asked;
  const admitted = kept?.admitted ?? asked !== "uploaded";
  // A person deprecates a path, whatever is saved there next, and its file, wherever that goes. A quarantine is of a file.
  const ofFile = [same, precedent].find((ruling) => ruling?.state === "deprecated" || ruling?.state === "quarantined");
  // A source deletes a page that is away for a while, which is no person's word to bring it back.
  const ofPath = live ?? (synced && earlier?.history.at(-1)?.ruling);
  const held = ofPath?.state === "deprecated" ? ofPath : ofFile;
  return { trust, admitted, state: held?.state ?? openState(admitted), stateReason: held?.stateReason ?? null };
}

export function indexedEntry(
  earlier: CatalogEntry | undefined,
  request: IndexRequest,
  document: ParsedDocument,
  written: Written,
  today: string,
  corrections: Corrections,
  precedent?: Precedent,
): CatalogEntry {
  const { path, original, parsed } = request;
  const { parser, title, origin, validity, requiredRoles } = document;
  const history = [...(earlier?.history ?? [])];
  const continues = earlier?.version === written.version && earlier.state !== "deleted";
  if (earlier && !continues && earlier.state !== "deleted") history.push(retired(earlier, today));
  const same = earlier?.original.$blob === original.$blob && earlier.state !== "deleted" ? earlier : undefined;
  const synced = request.synced ?? same?.synced;
  // What a source follows, no folder prunes.
  const source = synced ? undefined : (request.source ?? same?.source);
  const reading = request.reading ?? (same?.parsed.$blob === parsed.$blob ? same.reading : undefined);
  const amends = amendedBy(document.chunks);
  return {
    format: 1,
    path,
    ...written,
    original,
    parsed,
    parser,
    ...(reading && { reading }),
    ...(source && { source }),
    ...(synced && { synced }),
    textDigest: textDigestOf(document.chunks),
    ...(document.chunks.some(({ nodes }) => nodes) && { treeDigest: treeDigestOf(document.chunks) }),
    title,
    origin: { ...origin, address: synced?.address ?? origin.address },
    validity,
    ...(amends.length > 0 && { amends }),
    corrections,
    ...admissionOf(earlier, request, precedent),
    requiredRoles,
    chunks: document.chunks.length,
    indexedOn: continues ? earlier.indexedOn : today,
    history,
  };
}

export function retired(entry: CatalogEntry, today: string): CatalogEntry["history"][number] {
  const { version, original, parsed, indexedOn } = entry;
  return {
    version,
    original,
    parsed,
    indexedOn,
    replacedOn: today,
    wordings: storedWordings(entry),
    ruling: rulingOf(entry),
  };
}

export function tombstoneOf(entry: CatalogEntry, today: string): CatalogEntry {
  return {
    ...entry,
    state: "deleted",
    stateReason: null,
    chunks: 0,
    history: [...entry.history, retired(entry, today)],
  };
}

function invalid(message: string): BureauError {
  return codedError("INVALID_INPUT", message);
}

/** For `correct`, it only checks the request. */
export function updatedEntry(entry: CatalogEntry, request: UpdateRequest): CatalogEntry {
  const { action, version, trust, dates, region, title, links, reason = null } = request;
  if (version && version !== entry.version) {
    throw codedError("DOCUMENT_CHANGED", `${entry.path} has changed since version ${version}`);
  }
  if (trust && action !== "confirm") throw invalid('trust: give it only with the action "confirm"');
  if ([dates, region, title, links].some((given) => given !== undefined) !== (action === "correct"))
    throw invalid('dates, region, title or links: give them with the action "correct", and only then');
  switch (action) {
    case "confirm": {
      const state = entry.state === "awaiting_confirmation" ? "active" : entry.state;
      return { ...entry, admitted: true, trust: trust ?? entry.trust, state };
    }
    case "deprecate":
      return { ...entry, state: "deprecated", stateReason: reason };
    case "quarantine":
      return { ...entry, state: "quarantined", stateReason: reason };
    case "restore":
      return { ...entry, state: openState(entry.admitted), stateReason: null };
    case "correct":
      return entry;
  }
}

/** The documents whose clauses these chunks change or limit, as the catalog lists them. */
function amendedBy(chunks: readonly Chunk[]): Amended[] {
  const names = new Map<string, Amended>();
  for (const link of chunks.flatMap(({ nodes = [] }) => nodes).flatMap(({ links = [] }) => links)) {
    const { document, kind, from, until, confidence, yields } = link;
    if (!document || kind === "refers" || yields) continue;
    const name = { ...document, kind, ...(from && { from }), ...(until && { until }), isSure: confidence >= SURE_FROM };
    names.set(JSON.stringify(name), name);
  }
  return [...names.values()];
}
