import { type Link, SURE_FROM } from "../../contracts/knowledge/links.js";
import type { TreeNode } from "../tree/tree.js";
import { clearBest, contextOf, SUBJECT_SHARE, shareOf } from "./subjects.js";
import type { Change, Excerpt } from "./types.js";
import { changesIn, likeFigures, squashed, wordsAt, wordsOrFigureAt } from "./words.js";

/** A change, whoever asks and on whatever day. */
export interface Made extends Omit<Change, "state" | "by" | "document"> {
  by: Excerpt;
  link: Link;
  /** The words that it puts in. */
  wrote: string;
  /** The earlier changes whose words it takes out. */
  overtakes: Made[];
  /** A person said so. */
  isCorrection?: boolean;
  /** It changes the words of this insertion, and not the node that they were put beside. */
  inserted?: Made;
}

export type ChangeEffect = Pick<Made, "action" | "node" | "nodes" | "words" | "overtakes" | "inserted">;

/** "had" when the text already has the change. */
export type ChangeOutcome = ChangeEffect[] | "had";

/** The words in which a substitution is looked for. */
export interface CurrentText {
  nodes: TreeNode[];
  /** The earlier changes to them that still stand, and of those the ones that have not run out. */
  changes: Made[];
  lasting: Made[];
  /** The notice names the clause. */
  isNamed: boolean;
}

/** A node's own words, or those that an earlier change put there. */
interface Source {
  node: TreeNode;
  text: string;
  change?: Made;
}
type Holder = Source & { found: string[] };

/** The share of a subject that a node must have, beside the old words. */
const OLD_WORDS_SHARE = 0.2;

export function bodyOf({ text, label }: TreeNode): string {
  return text.slice(label?.length);
}

function phrasesWith(text: string, found: string[]): string[] {
  return text.split(/[，；;。]|[,.] /).filter((phrase) => found.some((each) => phrase.includes(each)));
}

/** How much of the subject is in and above the holder, and how much in the very phrase that has the words. */
function sharesOf({ node, text, found, change }: Holder, subject: string): number[] {
  let first = change;
  while (first?.overtakes[0]?.words) first = first.overtakes[0];
  const phrases = first?.words ? phrasesWith(node.text, [first.words.old]) : phrasesWith(text, found);
  // A subject that is a whole sentence has much else in it, so there it counts how much of the rule it repeats.
  const repeated = shareOf(
    found.reduce((left, words) => left.replace(words, " "), bodyOf(node)),
    subject,
  );
  return [Math.max(shareOf(subject, `${contextOf(node)}\n${text}`), repeated), shareOf(subject, phrases.join("\n"))];
}

function holdersOf({ nodes, changes, lasting }: CurrentText, find: (text: string) => string[]): Holder[] {
  const isGone = (node: TreeNode, text: string): boolean =>
    lasting.some(
      (each) => each.nodes.includes(node) && (each.words ? each.words.old === text : each.action !== "unclear"),
    );
  const own = nodes.map((node) => ({
    node,
    text: bodyOf(node),
    found: find(bodyOf(node)).filter((each) => !isGone(node, each)),
  }));
  const written = changes.flatMap((change) =>
    change.node ? { node: change.node, text: change.wrote, change, found: find(change.wrote) } : [],
  );
  return [...own, ...written].filter(({ found }) => found.length > 0);
}

function holding(standing: CurrentText, words: string, finder = wordsOrFigureAt): Holder[] {
  return holdersOf(standing, (text) => finder(text, words).map((range) => text.slice(...range)));
}

function holdersOfOld(standing: CurrentText, old: string): Holder[] {
  const exact = holding(standing, old, wordsAt);
  const holders = exact.length ? exact : holding(standing, old);
  if (holders.length) return holders;
  // A notice may go back to the words that the document itself has.
  return standing.lasting.flatMap((change) =>
    change.node && change.words && wordsOrFigureAt(change.words.old, old).length
      ? { node: change.node, text: "", change, found: [change.words.old] }
      : [],
  );
}

function effectOn({ node, text, found, change }: Holder, { old, new: words = "", subject = "" }: Link): ChangeEffect[] {
  const phrases = phrasesWith(text, found);
  const phrase = old || found.length === 1 ? undefined : clearBest(phrases, (each) => [shareOf(subject, each)]);
  const [gone, rival] = old ? found.slice(0, 1) : found.filter((each) => phrase?.includes(each) ?? true);
  const inserted = change?.action === "inserts" ? change : change?.inserted;
  const nodes = change?.nodes ?? [node];
  if (!gone || rival) return [{ action: "unclear", node, nodes, overtakes: [], inserted }];
  return [
    {
      action: "substitutes",
      node,
      nodes,
      words: { old: gone, new: words },
      overtakes: change?.words ? [change] : [],
      inserted,
    },
  ];
}

/** With no clause named, the old words must be in one place only, or in one that the subject points to. */
export function substitution(link: Link, standing: CurrentText): ChangeOutcome {
  const { old, new: words = "", subject, confidence } = link;
  const { isNamed } = standing;
  const isOwn = ({ change }: Holder): boolean => !change;
  const meantOf = (holders: Holder[], share: number): Holder | undefined =>
    subject ? clearBest(holders, (holder) => sharesOf(holder, subject), share) : undefined;
  // Words that are added to leave the old ones in place.
  if (old && wordsAt(words, old).length && holding(standing, words, wordsAt).some(isOwn)) return "had";
  const holders = old
    ? holdersOfOld(standing, old)
    : holdersOf({ ...standing, changes: standing.lasting }, (text) => likeFigures(text, words));
  if (holders.length === 0) {
    const having = words ? holding(standing, words).filter(isOwn) : [];
    return (isNamed ? having.length > 0 : subject ? meantOf(having, SUBJECT_SHARE) : having.length === 1) ? "had" : [];
  }
  const isGuess = confidence < SURE_FROM && !isNamed && subject !== undefined;
  const isPlain = holders.length === 1 && (old || isNamed) && !isGuess;
  const meant = isPlain ? holders[0] : meantOf(holders, isNamed ? 0 : old ? OLD_WORDS_SHARE : SUBJECT_SHARE);
  const effects = (meant ? [meant] : isNamed && old ? holders : []).flatMap((holder) => effectOn(holder, link));
  const isAsBefore =
    !meant?.change &&
    !old &&
    effects.some((effect) => effect.words && wordsOrFigureAt(effect.words.old, words).length > 0);
  // A notice may say again what an earlier one did.
  const earlier = meant?.change?.words;
  if (earlier && squashed(earlier.new) === squashed(words))
    return effects.map((effect) => ({ ...effect, words: earlier }));
  return isAsBefore ? "had" : effects;
}

/** A sentence whose wording is not known counts where its figures and its subject fit one node. */
export function inferred(link: Link, standing: CurrentText): ChangeEffect[] {
  // 2031年 is a day's year, and no new length of time.
  return changesIn(link.subject?.replace(/\d{4}年(?:\d+月(?:\d+日)?)?/g, " ") ?? "").flatMap((words) => {
    const outcome = substitution({ ...link, ...words }, standing);
    return outcome === "had" ? [] : outcome.filter((effect) => effect.words);
  });
}
