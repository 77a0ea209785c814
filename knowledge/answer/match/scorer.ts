import type { Features, Match } from "./features.js";
import { WEIGHTS } from "./weights.js";

export interface Scored extends Match {
  score: number;
}

/** Each has weights of its own, since a passage that more models have seen is judged on more. */
export const STAGES = ["keywords", "meaning", "reranked"] as const;

const BY_STAGE = STAGES.map((_, at) =>
  Object.fromEntries(Object.entries(WEIGHTS).map(([name, weights]) => [name, weights[at] ?? 0])),
);

export function chanceOf(features: Features, weights: Readonly<Features>): number {
  const logOdds = Object.entries(features).reduce(
    (sum, [name, value]) => sum + value * (weights[name] ?? 0),
    weights.bias ?? 0,
  );
  return 1 / (1 + Math.exp(-logOdds));
}

function weightsFor(features: Features): Features {
  const stage = "logit" in features ? "reranked" : "cosine" in features ? "meaning" : "keywords";
  return BY_STAGE[STAGES.indexOf(stage)] as Features;
}

/** What each feature adds to the log odds. */
export function effectsOf(features: Features): Array<[feature: string, effect: number]> {
  const weights = weightsFor(features);
  return Object.entries(features).map(([name, value]) => [name, value * (weights[name] ?? 0)]);
}

/** Best first, each with the chance that it answers. */
export function scored(matches: readonly Match[]): Scored[] {
  return matches
    .map((match) => ({ ...match, score: chanceOf(match.features, weightsFor(match.features)) }))
    .sort((left, right) => right.score - left.score);
}
