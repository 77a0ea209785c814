import { getOrInsert, indexBy } from "../../contracts/values/collections.js";
import { ancestorsOf, type Tree, type TreeNode } from "../tree/tree.js";
import { aligned } from "./words.js";

/** A notice calls a figure by such a word, where the rule just gives it. */
const KIND_OF_FIGURE =
  /标准|期限|时限|金额|额度|上限|比例|天数|的|\b(?:limit|rate|amount|period|deadline|maximum|minimum|cap)s?\b/g;
const PLAIN_WORDS =
  /^(?:the|an?|of|for|in|to|and|or|on|at|by|per|is|are|be|our|your|we|you|s|it|if|may|must|can|not|with|from|this|that|rules?|above|despite)$/;
/** The share of a subject's words that a node must have, to be taken for it on the strength of them alone. */
export const SUBJECT_SHARE = 0.6;
const ALIKE_MAX = 3;
const RARE_NODES_MAX = 4;
/** Rare in a short document, and still no sign of a shared subject. */
const COMMON_TERMS =
  /^(?:可以|不得|应当|必须|须|人员|员工|公司|规定|进行|使用|其他|以上|不能|需要|工作|has|ha|hav|who|wher|when|whil|that|their|they|them|it|any|all|no|one|on|only|after|befor|up|than|each|staff|need|will|never|do|doe|day|hour|week|month|year|work|小时|分钟|作日)$/;

/** Each word of a text, with the terms that show it elsewhere. A Chinese character shows only with a neighbour. */
function wordsOf(source: string): string[][] {
  const text = aligned(source).replace(KIND_OF_FIGURE, " ");
  return [...text.matchAll(/[a-z]+\d*|\p{Script=Han}{2,}/gu)].flatMap(([run]) => {
    if (!/^[a-z]/.test(run))
      return [...run].map((_, at) =>
        [run.substring(at - 1, at + 1), run.slice(at, at + 2)].filter((pair) => pair.length === 2),
      );
    return PLAIN_WORDS.test(run)
      ? []
      : [
          [
            run
              .replace(/(?:ing|ed|s)$/, "")
              .replace(/e$/, "")
              .slice(0, 6),
          ],
        ];
  });
}

/** The share of one text's words that another has. */
export function shareOf(subject: string, text: string): number {
  const [words, terms] = [wordsOf(subject), new Set(wordsOf(text).flat())];
  return words.filter((shown) => shown.some((term) => terms.has(term))).length / (words.length || 1);
}

/** A node's words, and those of the lead-in and heading above it, which may say what it is about. */
export function contextOf(node: TreeNode): string {
  const above = ancestorsOf(node).filter(({ parent, kind }) => parent || kind !== "section");
  return [...above.slice(-2), node].map(({ text }) => text).join("\n");
}

/** The one with the best share, if that is at least `least`. A second share breaks a tie. */
export function clearBest<Each>(all: Each[], sharesOf: (each: Each) => number[], least = 0): Each | undefined {
  const [best, next] = all
    .map((each) => {
      const [share = 0, second = 0] = sharesOf(each);
      return { each, share, second };
    })
    .sort((a, b) => b.share - a.share || b.second - a.second);
  const isTied = best?.share === next?.share && best?.second === next?.second;
  return best && best.share > 0 && best.share >= least && !isTied ? best.each : undefined;
}

const indexes = new WeakMap<Tree, Map<string, TreeNode[]>>();

function indexOf(tree: Tree): Map<string, TreeNode[]> {
  const isBody = ({ parent, kind }: TreeNode): boolean => parent !== undefined || kind !== "section";
  return getOrInsert(indexes, tree, () =>
    indexBy(tree.nodes.filter(isBody), ({ text }) => new Set(wordsOf(text).flat())),
  );
}

/** The nodes that have most of a subject's words, counting rare words for more, and at least `least` of them. */
export function nodesAbout(
  tree: Tree,
  subject: string,
  least: number,
  passes: (node: TreeNode) => boolean,
): TreeNode[] {
  const [index, words] = [indexOf(tree), wordsOf(subject)];
  const scores = new Map<TreeNode, { weight: number; count: number }>();
  for (const shown of words) {
    const having = new Set(shown.flatMap((term) => index.get(term) ?? []).filter(passes));
    for (const node of having) {
      const { weight = 0, count = 0 } = scores.get(node) ?? {};
      scores.set(node, { weight: weight + 1 / having.size, count: count + 1 });
    }
  }
  const enough = [...scores].filter(([, { count }]) => count >= least * words.length);
  const most = enough.reduce((best, [, { weight }]) => Math.max(best, weight), 0);
  const best = enough.filter(([, { weight }]) => weight === most).map(([node]) => node);
  return best.length <= ALIKE_MAX ? best : [];
}

function termsOf(text: string): Set<string> {
  return new Set(
    wordsOf(text)
      .flat()
      .filter((term) => !COMMON_TERMS.test(term)),
  );
}

/** The one node with a sentence that has two or more rare words in common with a text, and `least` of the shorter's. */
export function nodeSharing(
  tree: Tree,
  text: string,
  least: number,
  sentencesOf: (node: TreeNode) => string[],
): TreeNode | undefined {
  const [index, terms] = [indexOf(tree), termsOf(text)];
  const rare = [...terms].filter((term) => (index.get(term)?.length ?? 0) <= RARE_NODES_MAX);
  const shareIn = (sentence: string): number => {
    const own = termsOf(sentence);
    const shared = rare.filter((term) => own.has(term));
    // 不挂失 against 可以挂失 says as much as two words.
    const isOpposed = (term: string): boolean =>
      text.includes(`可以${term}`) && new RegExp(`(?:不[得能予]?|禁止|严禁)${term}`).test(sentence);
    const count = shared.length + shared.filter(isOpposed).length;
    return count < 2 ? 0 : count / Math.min(own.size, terms.size);
  };
  const nodes = new Set(rare.flatMap((term) => index.get(term) ?? []));
  return clearBest([...nodes], (node) => [Math.max(0, ...sentencesOf(node).map(shareIn))], least);
}
