import { LRUCache } from "lru-cache";
import type { Blobs } from "../../../../bus/blobs/blobs.js";
import { messageOf } from "../../../../contracts/errors/errors.js";
import type { CatalogEntries } from "../../../../contracts/knowledge/catalog.js";
import { knowledgeMatch, MATCHED_QUESTIONS_MAX } from "../../../../contracts/knowledge/match-skill.js";
import type { Site } from "../../../../contracts/team/policy.js";
import { getOrInsert } from "../../../../contracts/values/collections.js";
import { isWithinAny } from "../../../../contracts/values/paths.js";
import { dayIn } from "../../../../engine/clock.js";
import { viewOf } from "../../../../knowledge/catalog/view.js";
import type { Call } from "../../../operations/call.js";
import type { PatrolParts } from "../patrol/patrol-parts.js";
import { Shelf } from "./shelf.js";

interface PinnedParts extends Pick<PatrolParts, "catalog" | "control" | "systemRuns" | "log"> {
  blobs: Blobs;
  site: Site;
}

const MATCH_WAIT_MS = 20_000;
/** No longer than the questions themselves are kept. */
const KEPT = { ttl: 10 * 60_000, ttlAutopurge: true };

/** A gateway's way to the pinned answers. */
export class PinnedAnswers {
  private copy?: { revision: number; entries: CatalogEntries };
  /** By team, since its synonyms bear on it. */
  private readonly matched = new WeakMap<object, LRUCache<string, { path: string | null }>>();

  constructor(private readonly parts: PinnedParts) {}

  get today(): string {
    const { site, control } = this.parts;
    return dayIn(site.fixedTime ?? Date.now(), control.team.manifest.settings.timeZone);
  }

  async shelf(): Promise<Shelf> {
    const { catalog, blobs } = this.parts;
    await catalog.refresh();
    if (this.copy?.revision !== catalog.revision)
      this.copy = { revision: catalog.revision, entries: new Map(catalog.entries) };
    const { entries } = this.copy;
    return new Shelf(await viewOf({ entries: async () => entries }), blobs, this.today);
  }

  /** By question, the path of the pinned answer that it gets today. The librarian says, since it has the models. */
  async pathsFor(
    asked: ReadonlyArray<{ question: string; runId: string }>,
    { caller, signal }: Call,
  ): Promise<Map<string, string | null>> {
    const within = caller.grants.knowledge.read;
    const shelf = await this.shelf();
    if (!shelf.all().some(({ entry }) => isWithinAny(entry.path, within))) return new Map();
    const { catalog, control, systemRuns, log } = this.parts;
    const basis = JSON.stringify([catalog.revision, shelf.today, within]);
    const matched = getOrInsert(this.matched, control.team.manifest, () => new LRUCache(KEPT));
    const lacking = asked.filter(({ question }) => !matched.has(basis + question));
    try {
      for (let at = 0; at < lacking.length; at += MATCHED_QUESTIONS_MAX) {
        const batch = lacking.slice(at, at + MATCHED_QUESTIONS_MAX);
        const questions = batch.map(({ question }) => question.slice(0, 4000));
        const input = { questions, within: [...within], of: batch.map(({ runId }) => runId) };
        const { paths } = await systemRuns.call(knowledgeMatch, input, { signal, waitMs: MATCH_WAIT_MS });
        for (const [each, { question }] of batch.entries())
          matched.set(basis + question, { path: paths[each] ?? null });
      }
    } catch (error) {
      signal.throwIfAborted();
      log.warn({ reason: messageOf(error) }, "Unanswered questions are listed without their pinned answers");
    }
    return new Map(asked.map(({ question }) => [question, matched.get(basis + question)?.path ?? null]));
  }
}
