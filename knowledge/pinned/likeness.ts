import { getOrInsert } from "../../contracts/values/collections.js";
import { isChinese } from "../../language/script.js";
import type { Embedder, Encoders, Reranker } from "../encoders/types.js";
import type { Difference } from "./difference.js";

export type Models = Pick<Encoders, "embedder" | "reranker">;

/** The least cosines of the words that differ, and of their questions. Fitted on `bench/pinned-answers`, as the next are. */
const BY_WORDS = { words: 0.85, questions: 0.8 };
/** Those cosines, and the least gains in the reranker's logit: each way, and both together. */
const BY_RERANKER = { words: 0.65, questions: 0.88, gain: -0.5, gains: 0.5 };

/** Has the models judge two questions that differ in a few words. The cosine of whole questions cannot do that alone. */
export class Likeness {
  private readonly vectors = new Map<string, Promise<Float32Array>>();

  constructor(
    private readonly embedder: Embedder,
    private readonly reranker: Reranker | undefined,
  ) {}

  async isSame(questions: string[], difference: Difference): Promise<boolean> {
    const cosine = await this.cosine(questions);
    if (cosine < BY_WORDS.questions) return false;
    const phrases = difference.map((terms) =>
      terms.map(({ written }) => written).join(terms.every(({ written }) => isChinese(written)) ? "" : " "),
    );
    if (phrases.every(Boolean)) {
      const words = await this.cosine(phrases);
      // Chinese words of one field have close vectors whatever they mean: 退款 and 退货.
      if (words >= BY_WORDS.words && !phrases.every(isChinese)) return true;
      if (words < BY_RERANKER.words) return false;
    }
    return cosine >= BY_RERANKER.questions && (await this.serveEachOther(questions));
  }

  /**
   * The reranker reads each question as a passage for the other. A word that narrows a question or changes its subject
   * makes the other serve it worse than it serves itself. An idle word, or another word for the same, does not.
   */
  private async serveEachOther(questions: string[]): Promise<boolean> {
    let gains = 0;
    for (const pair of [questions, questions.toReversed()]) {
      const passages = pair.map((text) => ({ heading: "", text }));
      const [own, other] = (await this.reranker?.score(pair[0] as string, passages)) ?? [];
      if (own === undefined || other === undefined || other - own < BY_RERANKER.gain) return false;
      gains += other - own;
    }
    return gains >= BY_RERANKER.gains;
  }

  private async cosine(texts: string[]): Promise<number> {
    const embed = (text: string): Promise<Float32Array> =>
      getOrInsert(this.vectors, text, () => this.embedder.embedQuery(text));
    const [left, right] = (await Promise.all(texts.map(embed))) as [Float32Array, Float32Array];
    return left.reduce((sum, value, at) => sum + value * (right[at] as number), 0);
  }
}
