import { own } from "../../../contracts/values/json.js";
import { featuresOf } from "./features.js";

/** By intent: near 1 for one of its own phrases, and near 0 for unrelated text. */
export type IntentScores = Record<string, number>;

export interface Classification {
  /** Null when nothing fits, or several intents fit about as well. */
  intent: string | null;
  /** The intents that may be meant, best first. One when sure, and none when nothing fits. */
  candidates: string[];
  scores: IntentScores;
}

type Vector = Array<[feature: string, weight: number]>;

/** Below this score nothing fits. */
const PLAUSIBLE = 0.15;
/** Below this the best intent is only offered. */
const SURE = 0.28;
/** An intent this close to the best is its rival. */
const MARGIN = 0.15;
/** A word that no phrase has speaks against every intent, but less than a known one speaks for it. */
const UNKNOWN_WEIGHT = 0.7;
export const RIDGE = 0.2;
export const PASSES = 15;

/** Narrows a classification to some intents, and judges it again. */
export function among(scores: IntentScores, intents: readonly string[]): Classification {
  const ranked = Object.entries(scores)
    .filter(([intent, score]) => intents.includes(intent) && score >= PLAUSIBLE)
    .sort(([, first], [, second]) => second - first);
  const best = ranked[0]?.[1] ?? 0;
  const candidates = ranked.filter(([, score]) => best - score < MARGIN).map(([intent]) => intent);
  return { intent: candidates.length === 1 && best >= SURE ? (candidates[0] ?? null) : null, candidates, scores };
}

/** Words and meaning err in different ways, so each gets half the say. */
export function blended({ scores }: Classification, similarity: IntentScores): Classification {
  const means = Object.entries(scores).map(([intent, score]) => [intent, (score + (own(similarity, intent) ?? 0)) / 2]);
  return among(Object.fromEntries(means), Object.keys(scores));
}

function unitVectorOf(text: string, isKnown: (feature: string) => boolean = () => true): Vector {
  const vector: Vector = [...featuresOf(text)].map(([name, weight]) => [
    name,
    isKnown(name) ? weight : weight * UNKNOWN_WEIGHT,
  ]);
  const length = Math.sqrt(vector.reduce((sum, [, weight]) => sum + weight * weight, 0));
  return vector.map(([feature, weight]) => [feature, weight / length]);
}

function scoreOf(vector: Vector, weights: Map<string, number>): number {
  return vector.reduce((sum, [feature, weight]) => sum + weight * (weights.get(feature) ?? 0), 0);
}

/** Ridge regression to 1 for the intent's phrases and 0 for the others, by coordinate descent on its dual. */
function fit(examples: Array<{ intent: string; vector: Vector }>, intent: string): Map<string, number> {
  const weights = new Map<string, number>();
  const rows = examples.map((example) => ({ ...example, dual: 0 }));
  for (let pass = 0; pass < PASSES; pass++) {
    for (const row of rows) {
      const step = (Number(row.intent === intent) - scoreOf(row.vector, weights) - RIDGE * row.dual) / (1 + RIDGE);
      row.dual += step;
      for (const [feature, weight] of row.vector) weights.set(feature, (weights.get(feature) ?? 0) + step * weight);
    }
  }
  return weights;
}

/** Builds a classifier from each intent's example phrases, in Chinese, English or both. It knows only their words. */
export function createClassifier(phrases: Record<string, readonly string[]>): (message: string) => Classification {
  const intents = Object.keys(phrases);
  const examples = intents.flatMap((intent) =>
    (phrases[intent] ?? []).map((text) => ({ intent, vector: unitVectorOf(text) })),
  );
  const models = intents.map((intent) => ({ intent, weights: fit(examples, intent) }));
  return (message) => {
    const vector = unitVectorOf(message, (feature) => models[0]?.weights.has(feature) ?? false);
    return among(Object.fromEntries(models.map(({ intent, weights }) => [intent, scoreOf(vector, weights)])), intents);
  };
}
