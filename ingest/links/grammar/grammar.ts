import type { DocumentName, Link, Place } from "../../../contracts/knowledge/links.js";
import { getOrInsert } from "../../../contracts/values/collections.js";
import type { Marks } from "./marks.js";

/** What some words do to whatever they are about. */
export interface Edit extends Pick<Link, "old" | "new" | "subject" | "position" | "headingOnly" | "suspends"> {
  /** A lead-in says only that changes follow, and an override that the notice wins where the two differ. */
  action: NonNullable<Link["action"]> | "leads" | "overrides" | "renumbers";
  /** The number that a new or a moved clause gets. */
  as?: Place;
  /** The rest of the node is new wording, and no instruction. */
  takesRest?: boolean;
  /** It is done to the clauses that are listed next. */
  isListed?: boolean;
  /** It counts only where the document bears it out. */
  isGuess?: boolean;
  /** Its new wording is all in a quotation. */
  isQuoted?: boolean;
}

export interface AmendingInstruction {
  edits: Edit[];
  /** The words that name what is changed. */
  about: string;
}

/** How one language words its links. Every text but `mark`'s own is marked. */
export interface Grammar {
  /** A quick test that passes over most nodes. */
  mayLink: RegExp;
  /** Marks the documents and clauses in a text whose quotations are marked. */
  mark(text: string, marks: Marks): string;
  sentenceEnd: RegExp;
  /** The parts of a sentence that may each give an instruction. */
  partsOf(sentence: string): string[];
  instructionIn(part: string, marks: Marks): AmendingInstruction | undefined;
  /** For wordings that `instructionIn` does not know: words that tell of a change, of an addition, and of none. */
  cues: {
    change: RegExp;
    /** It says that a document has changed, and not how. */
    changed: RegExp;
    /** Starts the words after a document that is said to stay as it is. */
    intact: RegExp;
    addition: RegExp;
    none: RegExp;
    /** A whole sentence that says only that a clause goes. */
    removal: RegExp;
    /** It points to what comes next. */
    ahead: RegExp;
    /** Between two quotations, the new words are the first. */
    newFirst: RegExp;
  };
  /** `starts` fits a piece of a sentence that only gives a day of effect, and `aside` one that leaves an item out. */
  timing: { pieceEnd: RegExp; starts: RegExp; general: RegExp; aside: RegExp };
  /** Ends the title of a rule, where a word of change is its subject. */
  ruleTitle: RegExp;
  /** The documents that a title or a heading says are amended. */
  amendedIn(title: string, marks: Marks): DocumentName[];
  /** Ends the words before a mention that gives only the ground for a rule. */
  basis: RegExp;
  /** Starts what follows a notice's last change. */
  closing: RegExp;
  /** Tests of the words before and after a mention: this node limits it, it limits this node, or it is to be read. */
  limits: [before: RegExp, after: RegExp];
  yields: [before: RegExp, after: RegExp];
  sends: RegExp;
  /** A node that limits what stands before it. */
  contrary: RegExp;
  /** It gives way to a rule that stands somewhere above. */
  above: RegExp;
  /** Each finds the subject of a rule that someone is freed from or denied. */
  exempts: RegExp[];
  /** It allows or waives something in a special case, and names no rule. */
  allows: RegExp;
}

const patterns = new WeakMap<TemplateStringsArray, RegExp>();

/** Ignores case, and is built once for each place where it is written, so its parts must be constants. */
export function pattern(source: TemplateStringsArray, ...parts: string[]): RegExp {
  return getOrInsert(patterns, source, () => new RegExp(String.raw(source, ...parts), "i"));
}
