import type { Blobs } from "../../../../bus/blobs/blobs.js";
import type { FlagReason, PinnedAnswerView } from "../../../../contracts/api/pinned-answers.js";
import { codedError } from "../../../../contracts/errors/errors.js";
import type { CatalogEntry } from "../../../../contracts/knowledge/catalog.js";
import { ParsedDocument } from "../../../../contracts/knowledge/document.js";
import {
  type Basis,
  PINNED_LIMITS,
  type PinnedAnswer,
  pickedBasisOf,
} from "../../../../contracts/knowledge/pinned-answer.js";
import { isInForce } from "../../../../contracts/knowledge/records.js";
import { getOrInsert } from "../../../../contracts/values/collections.js";
import { isWithinAny } from "../../../../contracts/values/paths.js";
import type { KnownDocument } from "../../../../knowledge/catalog/known-document.js";
import { isAmended, standingOf } from "../../../../knowledge/catalog/standing.js";
import type { CatalogView } from "../../../../knowledge/catalog/view.js";
import { digest } from "../../../../knowledge/chunks/digest.js";
import { pinnedTextIn } from "../../../../knowledge/pinned/file.js";
import { nodesOf, passageOf, placesOf } from "../../../../knowledge/pinned/passage.js";
import { subtreeOf, type Tree, type TreeNode, treeOf } from "../../../../knowledge/tree/tree.js";

export type PinnedDocument = KnownDocument & { entry: { pinnedAnswer: PinnedAnswer } };

/** By entry, which the catalog lets go of when the document is replaced or erased. */
const written = new WeakMap<CatalogEntry, string>();

/** The pinned answers and the documents that they rest on, as they stand at one moment. */
export class Shelf {
  private readonly trees = new Map<string, Promise<Tree>>();

  constructor(
    private readonly view: CatalogView,
    private readonly blobs: Blobs,
    readonly today: string,
  ) {}

  all(): PinnedDocument[] {
    return [...this.view.byPath.keys()].flatMap((path) => this.find(path) ?? []);
  }

  find(path: string): PinnedDocument | undefined {
    const document = this.view.byPath.get(path);
    return document?.entry.pinnedAnswer && document.entry.state !== "deleted"
      ? (document as PinnedDocument)
      : undefined;
  }

  /** Why nothing can rest on the document at this path, if that is so. */
  lapseAt(path: string): FlagReason | undefined {
    const document = this.view.byPath.get(path);
    if (!document || document.entry.state === "deleted") return "deleted";
    if (document.entry.state !== "active") return document.entry.state === "deprecated" ? "deprecated" : "changed";
    return standingOf(document, this.today) === "expired" ? "expired" : undefined;
  }

  /** The document as it stands. */
  basisAt(path: string, passage?: Basis["passage"]): Basis {
    const [document, lapse] = [this.view.byPath.get(path), this.lapseAt(path)];
    if (!document || lapse === "deleted") throw codedError("DOCUMENT_NOT_FOUND", `There is no document at ${path}.`);
    if (lapse || (passage && !isInForce(standingOf(document, this.today))))
      throw codedError("INVALID_INPUT", `${path} is not in force, so no answer can rest on it.`);
    const { original, textDigest = "" } = document.entry;
    const amending = (document.amendedBy ?? []).filter((each) =>
      isAmended({ ...document, amendedBy: [each] }, this.today),
    );
    const amendments = digest(amending.map(({ by }) => by.entry.original.$blob).sort());
    // The original's own hash would name an unmasked file.
    return { path, file: digest([original.$blob]), text: textDigest, amendments, ...(passage && { passage }) };
  }

  async pick({ path, quote }: { path: string; quote: string }): Promise<Basis> {
    this.basisAt(path);
    if (this.find(path))
      throw codedError("INVALID_INPUT", `${path} is a pinned answer. Give it another wording instead.`);
    const [nodes, again] = placesOf(quote, await this.treeAt(path));
    if (!nodes || again)
      throw codedError(
        "PASSAGE_NOT_FOUND",
        `${path} ${again ? "has these words more than once" : "does not have these words"}.`,
      );
    if (
      nodes.length > PINNED_LIMITS.nodes ||
      nodes
        .flatMap(subtreeOf)
        .map(({ text }) => text)
        .join("").length > PINNED_LIMITS.answerLength
    )
      throw codedError(
        "INVALID_INPUT",
        `A passage has at most ${PINNED_LIMITS.nodes} parts and ${PINNED_LIMITS.answerLength} characters, with all under it.`,
      );
    return this.basisAt(path, passageOf(nodes));
  }

  /** Undefined when the passage has changed, or its document has lapsed. */
  async passageOf({ path, passage }: Basis): Promise<TreeNode[] | undefined> {
    return passage && !this.lapseAt(path) ? nodesOf(passage, await this.treeAt(path)) : undefined;
  }

  async flagOf(basis: Basis): Promise<FlagReason | undefined> {
    const lapse = this.lapseAt(basis.path);
    if (lapse) return lapse;
    const { file, text, amendments } = this.basisAt(basis.path);
    const hasChanged = basis.passage ? !(await this.passageOf(basis)) : file !== basis.file && text !== basis.text;
    if (hasChanged) return "changed";
    return amendments === basis.amendments ? undefined : "amended";
  }

  private async isGiven(document: PinnedDocument): Promise<boolean> {
    const isQuotable = (each: KnownDocument | undefined): boolean =>
      each?.entry.state === "active" && isInForce(standingOf(each, this.today));
    const picked = pickedBasisOf(document.entry.pinnedAnswer);
    if (!isQuotable(document)) return false;
    return !picked || (isQuotable(this.view.byPath.get(picked.path)) && (await this.passageOf(picked)) !== undefined);
  }

  /** Masked. Empty for a picked passage. */
  async answerOf({ entry }: PinnedDocument): Promise<string> {
    const answer = written.get(entry) ?? pinnedTextIn((await this.parsedOf(entry)).text).answer;
    written.set(entry, answer);
    return answer;
  }

  async viewOf(document: PinnedDocument, readable: readonly string[]): Promise<PinnedAnswerView> {
    const { entry, validity } = document;
    const { questions, restsOn, author, confirmedBy, confirmedOn } = entry.pinnedAnswer;
    const [question = "", ...wordings] = questions;
    const shown = ({ path }: Basis): string | null => (isWithinAny(path, readable) ? path : null);
    const picked = pickedBasisOf(entry.pinnedAnswer);
    const nodes = picked && shown(picked) ? await this.passageOf(picked) : undefined;
    const flags: PinnedAnswerView["flags"] = [];
    for (const basis of restsOn) {
      const reason = await this.flagOf(basis);
      if (reason) flags.push({ path: shown(basis), reason });
    }
    return {
      ...{ path: entry.path, question, wordings, answer: picked ? null : await this.answerOf(document) },
      passage: picked ? { path: shown(picked), quote: nodes?.map(({ text }) => text).join("\n") ?? null } : null,
      restsOn: restsOn.filter((basis) => basis !== picked).map(shown),
      ...{ flags, author, confirmedBy, confirmedOn, firstDay: validity.effective, lastDay: validity.lastValidDay },
      ...{ state: entry.state, standing: standingOf(document, this.today), isGiven: await this.isGiven(document) },
    };
  }

  private async parsedOf({ parsed }: CatalogEntry): Promise<ParsedDocument> {
    return ParsedDocument.parse(JSON.parse(new TextDecoder().decode(await this.blobs.get(parsed.$blob))));
  }

  private treeAt(path: string): Promise<Tree> {
    const { entry } = this.view.byPath.get(path) as KnownDocument;
    return getOrInsert(this.trees, path, async () => treeOf((await this.parsedOf(entry)).chunks));
  }
}
