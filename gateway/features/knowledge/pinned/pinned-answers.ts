import type { Blobs } from "../../../../bus/blobs/blobs.js";
import type { CatalogEntries } from "../../../../contracts/knowledge/catalog.js";
import type { Site } from "../../../../contracts/team/policy.js";
import { dayIn } from "../../../../engine/clock.js";
import { viewOf } from "../../../../knowledge/catalog/view.js";
import type { PatrolParts } from "../patrol/patrol-parts.js";
import { type PinnedDocument, Shelf } from "./shelf.js";

interface PinnedParts extends Pick<PatrolParts, "catalog" | "control"> {
  blobs: Blobs;
  site: Site;
}

/** A gateway's way to the pinned answers. */
export class PinnedAnswers {
  private copy?: { revision: number; entries: CatalogEntries };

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

  /** Gives the path of a question's pinned answer. With no model and no dictionary, it may miss one that search finds. */
  async finderFor(readable: readonly string[]): Promise<(question: string) => Promise<string | null>> {
    const shelf = await this.shelf();
    const given: PinnedDocument[] = [];
    for (const document of shelf.all()) if (await shelf.isGiven(document, readable)) given.push(document);
    const [{ PinnedMatcher }, { synonymsOf }] = await Promise.all([
      import("../../../../knowledge/pinned/matcher.js"),
      import("../../../../knowledge/terms/synonyms.js"),
    ]);
    const matcher = new PinnedMatcher({
      synonyms: synonymsOf(this.parts.control.team.manifest.synonyms),
      asOf: shelf.today,
    });
    return async (question) => (await matcher.matches(question, given))[0]?.entry.path ?? null;
  }
}
