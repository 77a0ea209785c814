import type { Blobs } from "../../../bus/blobs/blobs.js";
import type { Erasure } from "../../../contracts/api/audit.js";
import type { DOCUMENT_OPERATIONS, ShownLink } from "../../../contracts/api/documents.js";
import type { ParsedInput } from "../../../contracts/api/operations.js";
import { codedError } from "../../../contracts/errors/errors.js";
import type { CatalogEntry, LinkCorrection } from "../../../contracts/knowledge/catalog.js";
import { ParsedDocument } from "../../../contracts/knowledge/document.js";
import { specOfFormat } from "../../../contracts/knowledge/format.js";
import { knowledgeIndex } from "../../../contracts/knowledge/index-skills.js";
import { canonicalPath, isWithin, isWithinAny } from "../../../contracts/values/paths.js";
import { limitsOf } from "../../../engine/permissions/scope.js";
import { runView } from "../../../engine/run/views.js";
import { allFormats, countsPages } from "../../../ingest/formats/formats.js";
import { noticeFinder } from "../../../knowledge/catalog/link-corrections.js";
import type { Call, Handlers } from "../../operations/call.js";
import type { VisibleRuns } from "../../operations/visible-runs.js";
import type { Admission } from "../../runtime/admission.js";
import { demandScope, grantedOf } from "./grants.js";
import type { PatrolParts } from "./patrol/patrol-parts.js";
import { pinsOf } from "./patrol/pins.js";
import { rereadInput } from "./rereader.js";
import { surveyOf } from "./survey.js";

const ADOPT_WAIT_MS = 240_000;

interface DocumentParts extends Pick<PatrolParts, "catalog" | "control" | "access" | "systemRuns"> {
  blobs: Blobs;
  admission: Admission;
  visible: VisibleRuns;
  /** Hook: erasing reaches far beyond the knowledge base. */
  erase(request: ParsedInput<"documents.erase">, by: string): Promise<Erasure>;
}

function shownLinks(links: LinkCorrection[], live: CatalogEntry[], { caller }: Call): ShownLink[] {
  const { read, write } = caller.grants.knowledge;
  const noticeOf = noticeFinder(live);
  return links.map((link) => {
    const { id, action, from, by, on, reason, clause, noticeClause } = link;
    const { path, state } = noticeOf(link) ?? {};
    const isShown = path && isWithinAny(path, read) && (state === "active" || isWithinAny(path, write));
    const told = isShown
      ? { notice: path, noticeClause: noticeClause?.label ?? null, reason }
      : { notice: null, noticeClause: null, reason: null };
    return { id, action, from, by, on, clause: clause?.label ?? null, ...told };
  });
}

export function documentHandlers(parts: DocumentParts): Handlers<typeof DOCUMENT_OPERATIONS> {
  const { catalog, blobs, control, access, admission, systemRuns, visible, erase } = parts;
  /** The documents under a folder that the caller may write. */
  async function keptBy({ caller }: Call, folder: string): Promise<CatalogEntry[]> {
    await catalog.refresh();
    return catalog
      .live()
      .filter(({ path }) => isWithin(path, folder))
      .filter(({ path }) => isWithinAny(path, caller.grants.knowledge.write))
      .sort((left, right) => (left.path < right.path ? -1 : 1));
  }

  async function keptAt(call: Call, path: string): Promise<CatalogEntry> {
    demandScope(call, "write", path);
    await catalog.refresh();
    const entry = catalog.entries.get(path)?.entry;
    if (entry) return entry;
    throw codedError("DOCUMENT_NOT_FOUND", `There is no document at ${path}.`);
  }

  return {
    async "documents.original"({ path, version }, call) {
      demandScope(call, "read", path);
      await catalog.refresh();
      const entry = catalog.entries.get(canonicalPath(path))?.entry;
      const found =
        entry && !entry.erased && [entry, ...entry.history].find((each) => each.version === (version ?? entry.version));
      if (!found) throw codedError("DOCUMENT_NOT_FOUND", `There is no such version of ${path}.`);
      if (!(await blobs.holds(found.original.$blob)))
        throw codedError("ORIGINAL_DAMAGED", `The stored original of ${path} is missing or damaged.`);
      const data = { client: call.caller.name, operation: "documents.original" };
      await access.record({ type: "access.granted", data, payload: { subject: { path, version: found.version } } });
      return blobs.get(found.original.$blob);
    },
    async "documents.compare"({ folder, trust, files }, call) {
      const { caller } = call;
      const { manifest } = control.team;
      const workflow =
        trust === "uploaded" ? grantedOf(control, call, "upload", "ingest") : grantedOf(control, call, "ingest");
      admission.checkRate(caller.name);
      const kept = new Map((await keptBy(call, folder)).map((entry) => [entry.path, entry]));
      const { pdfPages } = limitsOf(manifest, [caller.role]);
      const same = files.flatMap(({ path, sha256 }) => {
        const entry = kept.get(path);
        if (entry?.original.$blob !== sha256 || entry.state === "quarantined") return [];
        const isTrustedAlike = trust === "uploaded" || (entry.trust === trust && entry.admitted);
        const isReadAlike = entry.reading?.pdfPages === (countsPages(entry.parser) ? pdfPages : undefined);
        return isTrustedAlike && isReadAlike ? entry : [];
      });
      const reasonFor = same.length > 0 ? await surveyOf(parts, call.signal, folder, "count") : undefined;
      const pins = pinsOf(manifest);
      const pinned = files.filter(
        ({ path, sha256 }) => (pins.get(path) ?? sha256) !== sha256 && isWithinAny(path, caller.grants.knowledge.write),
      );
      return {
        workflow,
        unchanged: same
          .filter((entry) => !reasonFor?.(entry))
          .map(({ path, state, chunks, source }) => ({ path, state, chunks, source })),
        pinned: pinned.map(({ path }) => path),
      };
    },
    async "documents.adopt"({ path, sha256, source }, call) {
      const { caller, signal } = call;
      grantedOf(control, call, "ingest");
      admission.checkRate(caller.name);
      const { original, parsed, state } = await keptAt(call, path);
      if (original.$blob !== sha256 || state === "deleted")
        throw codedError("DOCUMENT_CHANGED", `${path} holds another file now.`);
      // Indexing a file again as an upload keeps whatever trust and admission it has by then.
      const input = { path, original, parsed, trust: "uploaded", replaces: sha256, source } as const;
      return systemRuns.call(knowledgeIndex, input, { signal, waitMs: ADOPT_WAIT_MS });
    },
    "documents.formats": async (_input, { caller }) => {
      const { formats, masking } = control.team.manifest;
      // A pattern may spell out what it hides, so only those who name files see it.
      const nameRules = caller.grants.knowledge.write.length > 0 ? (masking?.names ?? []) : [];
      return { formats: allFormats(formats).map(specOfFormat), nameRules };
    },
    "documents.sources": async ({ folder }, call) => ({
      documents: (await keptBy(call, folder)).map(({ path, source = null }) => ({ path, source })),
    }),
    async "documents.keeping"({ path }, call) {
      if (!isWithinAny(path, call.caller.grants.knowledge.write)) return { keeping: null };
      const entry = await keptAt(call, path);
      const { state, stateReason, source = null, parser, model, history } = entry;
      const { links = [], ...corrections } = entry.corrections;
      const linkCorrections = shownLinks(links, catalog.live(), call);
      const versions = (state === "deleted" ? history : [...history, { ...entry, replacedOn: null }]).map(
        ({ version, original, indexedOn, replacedOn }) => ({ version, bytes: original.bytes, indexedOn, replacedOn }),
      );
      const isPinned = pinsOf(control.team.manifest).has(path);
      return {
        keeping: { stateReason, ingestedFrom: source, parser, model, corrections, linkCorrections, isPinned, versions },
      };
    },
    async "documents.outdated"({ folder, all }, call) {
      grantedOf(control, call, "ingest");
      admission.checkRate(call.caller.name);
      const kept = await keptBy(call, folder);
      const reasonFor =
        all || kept.length === 0 ? () => "asked" as const : await surveyOf(parts, call.signal, folder, "text");
      const documents = kept.flatMap((entry) => {
        const reason = reasonFor(entry);
        return reason ? { path: entry.path, reason } : [];
      });
      return { documents, total: kept.length };
    },
    async "documents.reindex"({ path }, call) {
      const { caller } = call;
      grantedOf(control, call, "ingest");
      const entry = await keptAt(call, path);
      const { original, trust, state } = entry;
      if (state === "deleted") throw codedError("DOCUMENT_NOT_FOUND", `${path} is deleted.`);
      admission.check(caller.name, "ingest");
      if (!(await blobs.holds(original.$blob)))
        throw codedError("ORIGINAL_DAMAGED", `The stored original of ${path} is damaged. Run \`bureau patrol\`.`);
      const input = { ...rereadInput(control.team.manifest, entry), trust };
      const run = await systemRuns.start({ client: caller.name, address: caller.address }, "ingest", input);
      return runView(await visible.viewing(call.caller, run));
    },
    async "documents.warnings"({ path }, call) {
      const { parsed } = await keptAt(call, path);
      const json = new TextDecoder().decode(await blobs.get(parsed.$blob));
      return ParsedDocument.pick({ warnings: true }).parse(JSON.parse(json));
    },
    "documents.erase": (request, { caller }) => erase(request, caller.name),
  };
}
