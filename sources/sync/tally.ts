import { toFailure } from "../../contracts/errors/errors.js";
import type { NameRule } from "../../contracts/knowledge/masking.js";
import { NOTES_MAX, type SyncNote, type SyncReport } from "../../contracts/knowledge/sync.js";
import { createMasker, type Masker } from "../../ingest/masking/masker.js";
import { revived } from "../../ingest/masking/paths.js";

const REASON_MAX = 400;

/** What a sync has done so far. All of it goes on the record, so its texts hold no secret and no personal value. */
export class Tally {
  readonly counts: SyncReport["counts"] = { added: 0, updated: 0, unchanged: 0, deleted: 0, leftOut: 0, failed: 0 };
  held: SyncReport["held"];
  error: SyncReport["error"];
  private readonly notes: Record<"restricted" | "leftOut" | "failed", SyncNote[]> = {
    restricted: [],
    leftOut: [],
    failed: [],
  };
  private readonly began = Date.now();
  private readonly masker: Masker;

  constructor(
    private readonly source: string,
    private readonly secrets: string[],
    nameRules: readonly NameRule[] = [],
  ) {
    this.masker = createMasker([], nameRules.map(revived));
  }

  note(kind: keyof Tally["notes"], note: SyncNote): void {
    this.counts[kind === "failed" ? kind : "leftOut"] += 1;
    if (this.notes[kind].length < NOTES_MAX) this.notes[kind].push({ ...note, reason: this.cleaned(note.reason) });
  }

  stop(thrown: unknown): void {
    const { code, message } = toFailure(thrown, "SKILL_FAILED");
    this.error ??= { code, message: this.cleaned(message) };
  }

  get report(): SyncReport {
    const { source, counts, held, error, notes } = this;
    return {
      source,
      ok: !error && !held && counts.failed === 0,
      startedAt: new Date(this.began).toISOString(),
      durationMs: Date.now() - this.began,
      counts: { ...counts },
      leftOut: [...notes.restricted, ...notes.leftOut].slice(0, NOTES_MAX),
      failed: [...notes.failed],
      held,
      error,
    };
  }

  private cleaned(text: string): string {
    const hidden = this.secrets.reduce((rest, secret) => rest.replaceAll(secret, "[SECRET]"), String(text));
    return this.masker.mask(hidden.slice(0, 2 * REASON_MAX)).text.slice(0, REASON_MAX);
  }
}
