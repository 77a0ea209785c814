import { plain } from "../../../language/script.js";
import type { WeightedHit } from "../../ranking/first-stage.js";
import { type QuestionCondition, yearOf } from "../plan/conditions.js";
import type { PlanPart, Reading } from "../plan/plan.js";
import { givesFigure } from "../plan/wants.js";
import { type Band, bandsOf, liesIn } from "./bands.js";
import type { Keyword } from "./coverage.js";
import { type Fit, fitsOf } from "./fit.js";
import { Overlap } from "./overlap.js";
import type { NodePassage } from "./passages.js";

/** What the scorer weighs. A feature that is left out is 0. */
export type Features = Record<string, number>;

/** A passage under one reading of a question. */
export interface Match {
  passage: NodePassage;
  keywords: Keyword[];
  bands: Band[];
  /** What the question names, where the passage is about another of that family. */
  clash: string | undefined;
  /** What the question names that the passage is about, whether it says so or not. */
  named: QuestionCondition[];
  /** It was matched by a synonym in another language than the question's. */
  isTranslated?: boolean;
  /** What the reranker is asked. */
  query: string;
  features: Features;
}

const FRONT_MATTER_BYTES_MAX = 200;

export function numbered(values: Record<string, number | boolean | undefined>): Features {
  return Object.fromEntries(Object.entries(values).flatMap(([name, value]) => (value ? [[name, Number(value)]] : [])));
}

/** What a passage is. A list counts as steps as far as it has the question's words, which is `covered`. */
function natureOf({ node, hit, body }: NodePassage, { shape, conditions }: PlanPart, covered: number): Features {
  const { evidence } = hit.document.validity;
  const statements = [evidence.issued, evidence.effective, evidence.amended, evidence.lastValidDay];
  const isDated = statements.some((found) => found && body.includes(plain(found.quote).slice(0, 20)));
  const isSection = node.kind === "section";
  const listed = [
    node,
    ...node.children,
    ...node.children.flatMap(({ kind, children }) => (kind === "section" ? [] : children)),
  ];
  const isProcedure = shape === "procedure";
  return numbered({
    row: node.kind === "row",
    section: isSection,
    overview: isSection && shape === "overview",
    detailOfOverview: !isSection && shape === "overview",
    steps:
      isProcedure &&
      listed.some(({ kind, numbering }) => numbering && (kind === "item" || numbering.unit === "step")) &&
      covered,
    list: isProcedure && listed.some(({ kind }) => kind === "item") && covered,
    procedure: isProcedure,
    size: Math.log(1 + Buffer.byteLength(body) / 100),
    frontMatter: isDated && Buffer.byteLength(body) <= FRONT_MATTER_BYTES_MAX,
    local: /^\d/.test(hit.document.validity.region ?? "") && conditions.every(({ kind }) => kind !== "place"),
  });
}

/** Gives all that can be told of a passage before the reranker reads it. */
export function matcherFor(
  part: PlanPart,
  reading: Reading,
  hits: readonly WeightedHit[],
  names: ReadonlySet<string>,
  asOf: string,
): (passage: NodePassage) => Match {
  const overlap = new Overlap(part, reading, hits, names);
  const { want, leans } = part;
  // A rule in force that names no year holds for this year and the next.
  const isAhead = (condition: QuestionCondition): boolean => (yearOf(condition) ?? 0) >= Number(asOf.slice(0, 4));
  const isFirm = (condition: QuestionCondition): boolean =>
    condition.kind !== "name" || (condition.name.isCertain && !isAhead(condition));
  return (passage) => {
    const { hit, tree, node, body } = passage;
    const located = { document: hit.document, tree, node };
    const [fits, lingering] = [fitsOf(part.conditions, located, body), fitsOf(part.lingering, located, body)];
    const those = (list: Array<[QuestionCondition, Fit]>, wanted: Fit): QuestionCondition[] =>
      list.flatMap(([condition, fit]) => (fit === wanted ? condition : []));
    const bands = bandsOf(part.conditions, node, body);
    const words = overlap.with(passage);
    const features = numbered({
      ...words.features,
      ...natureOf(passage, part, Number(words.features.coveredBelowTitle)),
      wantsFigure: want !== undefined,
      lacksFigure: want && !givesFigure(want, body, node.kind === "row"),
      namedFound: those(fits, "same").length > 0,
      namedUnsaid: those(fits, "silent").some(isFirm),
      codeFound: those(fits, "same").some((condition) => condition.kind === "name" && condition.name.family !== "year"),
      clauseNamed: those(fits, "same").some(({ kind }) => kind === "clause"),
      inRange: liesIn(bands) === true,
      outOfRange: liesIn(bands) === false,
      earlierClashes: those(lingering, "other").length > 0,
      continued: reading.kind === "continued",
      leftLeaning: reading.kind === "typed" && leans,
      varied: reading.kind === "varied",
      shortened: reading.kind === "shortened",
    });
    return {
      passage,
      keywords: overlap.keywords,
      bands,
      query: words.query,
      named: [...those(fits, "same"), ...those(fits, "silent").filter(isAhead)],
      clash: those(fits, "other")[0]?.written ?? words.otherSubject,
      features,
    };
  };
}
