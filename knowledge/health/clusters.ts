import { stemmer } from "stemmer";
import type { QuestionCluster } from "../../contracts/api/answers.js";
import { countsOf } from "../../contracts/values/collections.js";
import { STOP_WORDS } from "../terms/terms.js";

interface RatedQuestion {
  runId: string;
  question: string;
  rating: number;
  /** The document that came first. */
  source?: string;
}

type Vector = Map<string, number>;
type Member = RatedQuestion & { words: Map<string, string> };

const SIMILARITY_MIN = 0.3;
const EXAMPLES = 5;
const NAMED_MAX = 3;
// The platform's own dictionary is coarser than the search's, and costs a gateway no memory.
const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

/** By stem, the word as written. Single Chinese characters in a row are a word that the dictionary lacks. */
function wordsIn(question: string): Map<string, string> {
  const words = new Map<string, string>();
  let single = "";
  for (const { segment, isWordLike } of segmenter.segment(question.normalize("NFKC").toLowerCase())) {
    const counts = isWordLike && !STOP_WORDS.has(segment);
    const isSingle = counts && /^\p{Script=Han}$/u.test(segment);
    if (isSingle && single) words.set(single + segment, single + segment);
    else if (counts && !isSingle) words.set(stemmer(segment), segment);
    single = isSingle ? segment : "";
  }
  return words;
}

function cosine(vector: Vector, centre: Vector): number {
  const length = (of: Vector): number => Math.sqrt([...of.values()].reduce((sum, weight) => sum + weight ** 2, 0));
  let product = 0;
  for (const [feature, weight] of vector) product += weight * (centre.get(feature) ?? 0);
  return product && product / (length(vector) * length(centre));
}

function commonest(values: string[], least = 1): string[] {
  const ranked = [...countsOf(values)]
    .filter(([, count]) => count >= least)
    .sort(([, left], [, right]) => right - left);
  return ranked.slice(0, NAMED_MAX).map(([value]) => value);
}

function describe(members: Member[]): QuestionCluster {
  const words = members.flatMap((member) => [...member.words]);
  const written = new Map(words);
  const used = words.map(([stem]) => stem);
  const stems = commonest(used, Math.min(2, members.length));
  return {
    topic: stems.map((stem) => written.get(stem) ?? stem),
    size: members.length,
    meanRating: Number((members.reduce((sum, { rating }) => sum + rating, 0) / members.length).toFixed(2)),
    sources: commonest(members.flatMap(({ source }) => source ?? [])),
    examples: members.slice(0, EXAMPLES).map(({ runId, question, rating }) => ({ runId, question, rating })),
  };
}

/** Groups questions by their words and the document that came first. The largest group comes first. */
export function clusterQuestions(questions: readonly RatedQuestion[]): QuestionCluster[] {
  const members = questions.map((question): Member => ({ ...question, words: wordsIn(question.question) }));
  const groups: Array<{ centre: Vector; members: Member[] }> = [];
  for (const member of members) {
    const vector: Vector = new Map([...member.words.keys()].map((stem) => [stem, 1]));
    // A poor answer often comes from the wrong document, so sharing one is only half a reason.
    if (member.source) vector.set(member.source, 0.5);
    if (member.words.size === 0) vector.set(member.question, 1);
    let [best, nearest] = [SIMILARITY_MIN, { centre: new Map(), members: [] } as (typeof groups)[number]];
    for (const group of groups) {
      const similarity = cosine(vector, group.centre);
      if (similarity >= best) [best, nearest] = [similarity, group];
    }
    if (nearest.members.push(member) === 1) groups.push(nearest);
    for (const [feature, weight] of vector) nearest.centre.set(feature, (nearest.centre.get(feature) ?? 0) + weight);
  }
  return groups
    .map((group) => describe(group.members))
    .sort((left, right) => right.size - left.size || left.meanRating - right.meanRating);
}
