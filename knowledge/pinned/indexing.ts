import { isDeepStrictEqual } from "node:util";
import { codedError } from "../../contracts/errors/errors.js";
import { type CatalogEntry, DateField } from "../../contracts/knowledge/catalog.js";
import type { ParsedDocument, Validity } from "../../contracts/knowledge/document.js";
import { type PinnedAnswer, pickedBasisOf } from "../../contracts/knowledge/pinned-answer.js";
import type { IndexRequest } from "../catalog/changes.js";
import { pinnedTextIn } from "./file.js";

/** What a path is to hold as a pinned answer: the terms given, or its own when its file is only read again. */
export function pinnedAnswerFor(
  current: CatalogEntry | undefined,
  { path, original, trust, pinnedAnswer: terms }: IndexRequest,
  { text }: ParsedDocument,
  by: string,
  today: string,
): PinnedAnswer | undefined {
  const live = current?.state === "deleted" ? undefined : current;
  const held = live?.pinnedAnswer;
  if (!terms && !held) return undefined;
  const isSameFile = live?.original.$blob === original.$blob;
  const { questions, answer } = pinnedTextIn(text);
  if (!terms) {
    if (held && isSameFile && questions.length > 0) return { ...held, questions };
    throw codedError("PATH_TAKEN", `${path} is a pinned answer, which no file can replace`);
  }
  if (live && !held) throw codedError("PATH_TAKEN", `${path} holds a document that is no pinned answer`);
  const picked = pickedBasisOf(terms);
  if (trust !== "internal" || questions.length === 0 || !(answer || picked))
    throw codedError("INVALID_INPUT", "pinnedAnswer: it needs internal trust, a question, and an answer or a passage");
  const isConfirmed = held && isSameFile && isDeepStrictEqual(pickedBasisOf(held)?.passage, picked?.passage);
  return { ...terms, questions, author: isConfirmed ? held.author : by, confirmedBy: by, confirmedOn: today };
}

/** One chunk, with the keeper's dates. Whatever its words say, it repeals, amends and requires nothing. */
export function pinnedDocument(parsed: ParsedDocument, pinned: PinnedAnswer): ParsedDocument {
  const { questions, author, confirmedOn, firstDay = null, lastDay = null } = pinned;
  const [title = ""] = questions;
  const validity: Validity = {
    ...{ issued: null, amended: null, effective: firstDay, lastValidDay: lastDay },
    ...{ region: null, status: null, number: null, repeals: [], evidence: {}, conflicts: [] },
  };
  return {
    ...parsed,
    title,
    origin: { address: null, author, modified: confirmedOn },
    requiredRoles: [],
    chunks: [{ text: pinnedTextIn(parsed.text).answer || title, kind: "text", headingPath: [], locator: {} }],
    validity,
    warnings: parsed.warnings.filter(({ code }) => code === "VALUES_MASKED"),
  };
}

/** It comes from no source, so none prunes it. New dates take the place of corrected ones. */
export function pinnedEntry(
  { source: _, ...entry }: CatalogEntry,
  pinnedAnswer: PinnedAnswer,
  earlier: CatalogEntry | undefined,
): CatalogEntry {
  const { firstDay, lastDay } = earlier?.pinnedAnswer ?? {};
  const isRedated = firstDay !== pinnedAnswer.firstDay || lastDay !== pinnedAnswer.lastDay;
  const undated = Object.entries(entry.corrections).filter(([field]) => !DateField.safeParse(field).success);
  return { ...entry, pinnedAnswer, corrections: isRedated ? Object.fromEntries(undated) : entry.corrections };
}
