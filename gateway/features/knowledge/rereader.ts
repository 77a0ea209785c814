import { isDeepStrictEqual } from "node:util";
import semver from "semver";
import { hasCode, ignoreRefusal } from "../../../contracts/errors/errors.js";
import type { CatalogEntry } from "../../../contracts/knowledge/catalog.js";
import { type FormatSpec, versionsOf } from "../../../contracts/knowledge/format.js";
import { knowledgeVerify } from "../../../contracts/knowledge/index-skills.js";
import { PATROL_CLIENT } from "../../../contracts/knowledge/patrol.js";
import { documentReading } from "../../../contracts/team/builtin.js";
import { hasKnowledge, type Manifest } from "../../../contracts/team/manifest.js";
import { hashOf } from "../../../contracts/values/json.js";
import type { Run } from "../../../engine/run/run.js";
import { propertiesOf } from "../../../engine/schemas.js";
import { formatNow, formatsRevision, PARSER_VERSIONS } from "../../../ingest/formats/formats.js";
import type { Workforce } from "../../control/workforce.js";
import type { RunStore } from "../../runtime/run-store.js";
import type { PatrolParts } from "./patrol/patrol-parts.js";

const ROLES = ["parser", "indexer"];
const LOOK_MS = 5000;
/** After each failure that may pass. Any other failure is final. */
const RETRY_AFTER_MS = [1, 10, 60, 360].map((minutes) => minutes * 60_000);
/** So that an outage does not use up every document's tries, and workers that are starting are not called for. */
const REST_MS = 30_000;
const WAKE_EVERY_MS = 3_600_000;
const WAKE_WAIT_MS = 120_000;

interface RereaderParts extends Pick<PatrolParts, "catalog" | "control" | "systemRuns" | "raise" | "log"> {
  workforce: Workforce;
  store: RunStore;
}

/** The parser that should read a document again, if any. Keys hold only this one, so that no other's change retries a file. */
export function parserDue(entry: Pick<CatalogEntry, "path" | "parser">, own?: FormatSpec[]): string | undefined {
  const [name, version = ""] = entry.parser.split("@");
  const format = formatNow(entry, own);
  const isDue = format && (format.name !== name || (semver.valid(version) && semver.lt(version, format.version)));
  return isDue ? `${format.name}@${format.version}` : undefined;
}

/** Names the reading that a file needs once the formats of the files inside it may have changed. */
export function innerFilesDue(entry: CatalogEntry, own?: FormatSpec[]): string | undefined {
  const read = entry.reading?.formats;
  const now = read && formatNow(entry, own) && formatsRevision(own);
  // With the edition, since the formats may change back.
  return now && now !== read ? `formats ${now} ${entry.edition}` : undefined;
}

/** Names the reading that a document needs once the team's masking rules have changed. */
function maskingDue(entry: CatalogEntry, { masking, formats }: Manifest): string | undefined {
  const { reading, edition } = entry;
  if (reading?.masking === masking?.revision || !formatNow(entry, formats)) return undefined;
  // The rules may change back. But a team's own `ingest` may note no reading, and must not run for each edition.
  return `masking ${masking?.revision} ${reading ? edition : ""}`;
}

/** The input of `ingest` that reads a stored file again. It keeps the document's trust, state and corrections. */
export function rereadInput({ workflows }: Manifest, { path, original, parsed }: CatalogEntry): object {
  const input = { path, file: original, rebuild: true, replaces: original.$blob };
  // A team's own `ingest` may refuse a field that it does not know.
  return propertiesOf(workflows.ingest?.input).parsedBefore ? { ...input, parsedBefore: parsed } : input;
}

/**
 * Has each document that an older parser or other masking rules read be read again, one at a time. A try's key names its document, so all
 * gateways wait for the same run, and find its outcome on the record after a restart.
 */
export class Rereader {
  private readonly tries = new Map<string, { made: number; dueAt: number }>();
  private readonly bornAt = Date.now();
  private lookAt = 0;
  private wakeAt = this.bornAt + REST_MS;

  constructor(
    private readonly parts: RereaderParts,
    private readonly signal: AbortSignal,
  ) {}

  /** Call it often. */
  async rereadIfDue(): Promise<void> {
    const { catalog, control, log } = this.parts;
    if (Date.now() < this.lookAt || !hasKnowledge(control.team.manifest)) return;
    this.lookAt = Date.now() + LOOK_MS;
    await catalog.refresh();
    const due = catalog
      .live()
      .filter((entry) => this.parserFor(entry) && Date.now() >= (this.tries.get(this.nameOf(entry))?.dueAt ?? 0))
      .sort((a, b) => Number(b.state === "active") - Number(a.state === "active"));
    const counts = { read: 0, failed: 0, postponed: 0 };
    for (const entry of due) {
      if (this.signal.aborted || !(await this.hasWorkers())) break;
      // Running on keywords for a while is no reason to throw vectors away.
      if (entry.model !== null && this.statuses().some(({ search }) => search === "keywords")) continue;
      if (catalog.entries.get(entry.path)?.entry.edition !== entry.edition) continue;
      const outcome = await this.reread(entry);
      if (outcome) counts[outcome]++;
      if (outcome === "read") this.wakeAt = 0;
      if (outcome !== "postponed") continue;
      this.lookAt = Date.now() + REST_MS;
      break;
    }
    if (Object.values(counts).some(Boolean)) log.info(counts, "Stored documents were read again");
    if (counts.failed > 0) await this.report();
  }

  private parserFor(entry: CatalogEntry): string | null {
    const { manifest } = this.parts.control.team;
    const { formats } = manifest;
    const due = [parserDue(entry, formats), innerFilesDue(entry, formats), maskingDue(entry, manifest)];
    return due.filter(Boolean).join(" ") || null;
  }

  private nameOf(entry: CatalogEntry): string {
    return hashOf(entry.path, entry.original.$blob, this.parserFor(entry)).slice(0, 32);
  }

  private statuses(): Array<Record<string, unknown>> {
    return ROLES.flatMap((role) => this.parts.workforce.workersOf(role)).map(({ status }) => status);
  }

  /** Whether both roles are at work, and only with workers of this release, and parsers with the team's formats. */
  private async hasWorkers(): Promise<boolean> {
    const { parts, signal } = this;
    const isPresent = (): boolean => ROLES.every((role) => parts.workforce.workersOf(role).length > 0);
    if (ROLES.some((role) => parts.control.state.paused.has(role))) return false;
    if (!isPresent() && Date.now() >= this.wakeAt) {
      // A role that has been scaled to zero starts for a task.
      this.wakeAt = Date.now() + WAKE_EVERY_MS;
      const wait = { signal, waitMs: WAKE_WAIT_MS };
      await Promise.allSettled([
        parts.systemRuns.call(documentReading, {}, wait),
        parts.systemRuns.call(knowledgeVerify, { folder: "/", depth: "count" }, wait),
      ]);
    }
    const own = versionsOf(parts.control.team.manifest.formats);
    const isCurrent = ({ parsers, formats = own, masking = null }: Record<string, unknown>): boolean =>
      isDeepStrictEqual(parsers, PARSER_VERSIONS) &&
      isDeepStrictEqual(formats, own) &&
      masking === (parts.control.team.manifest.masking?.revision ?? null);
    return isPresent() && this.statuses().every(isCurrent);
  }

  /** Undefined when nothing new has happened. */
  private async reread(entry: CatalogEntry): Promise<"read" | "failed" | "postponed" | undefined> {
    const name = this.nameOf(entry);
    const made = this.tries.get(name)?.made ?? 0;
    // A run that can no longer be read is refused.
    const { end, stop } = (await this.run(entry, made).catch(ignoreRefusal)) ?? {};
    if (this.signal.aborted) return undefined;
    const waitMs = end?.status === "failed" && stop?.error.retryable ? RETRY_AFTER_MS[made] : undefined;
    this.tries.set(name, { made: made + 1, dueAt: end && waitMs ? end.at + waitMs : Number.POSITIVE_INFINITY });
    if (!end || end.at < this.bornAt || end.status === "cancelled" || hasCode(stop?.error, "DOCUMENT_CHANGED"))
      return undefined;
    return end.status === "succeeded" ? "read" : waitMs ? "postponed" : "failed";
  }

  private async run(entry: CatalogEntry, made: number): Promise<Run> {
    const input = rereadInput(this.parts.control.team.manifest, entry);
    // A deploy may change the input, and a key that was used with another is refused.
    const key = `reread-${hashOf(input, this.parserFor(entry)).slice(0, 32)}-${made}`;
    let run = await this.parts.systemRuns.start({ client: PATROL_CLIENT, key }, "ingest", input);
    while (!run.end && !this.signal.aborted)
      run = await this.parts.store.until(run, ({ end }) => end !== undefined, LOOK_MS, this.signal);
    return run;
  }

  private report(): Promise<void> {
    return this.parts.raise({
      format: 1,
      id: `reread:${hashOf(PARSER_VERSIONS, versionsOf(this.parts.control.team.manifest.formats), this.parts.control.team.manifest.masking?.revision).slice(0, 32)}`,
      at: Date.now(),
      kind: "document_damaged",
      cause: "document_damaged:not_read_again",
      message:
        "Some documents could not be read by the new parsers or masking rules, and keep their earlier text. `bureau reindex` names them and says why.",
    });
  }
}
