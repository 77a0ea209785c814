import { EMBEDDED_TEXTS_MAX, unpacked } from "../../../contracts/knowledge/embed-skill.js";
import { unitVector } from "../../../knowledge/encoders/types.js";
import { type IntentScores, PASSES, RIDGE } from "./classifier.js";
import type { Offer } from "./offers.js";

interface Example {
  intent: string;
  text: string;
}

/** How fast similarity falls with distance. Chosen on bench/chat/development.jsonl. */
const SHARPNESS = 2.3;

/** Numbers and ids are inputs, and say nothing of the intent. */
export function toEmbed(text: string): string {
  return text
    .normalize("NFKC")
    .replace(/\b[a-z]*\d\w*/gi, " ")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 1000);
}

/** Fitting costs the square of their number, so a large team's phrases are thinned evenly. */
export function examplesOf(offers: readonly Offer[]): Example[] {
  const most = Math.floor(EMBEDDED_TEXTS_MAX / offers.length);
  return offers.flatMap(({ name, phrases }) => {
    const count = Math.min(most, phrases.length);
    const kept = Array.from({ length: count }, (_, at) => phrases[Math.floor((at * phrases.length) / count)] ?? "");
    return kept.map((phrase) => ({ intent: name, text: toEmbed(phrase) || phrase }));
  });
}

function dot(first: Float32Array, second: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < first.length; at++) sum += (first[at] as number) * (second[at] as number);
  return sum;
}

/**
 * Kernel ridge regression on the examples' vectors. As with words, an intent scores near 1 for one of its own phrases,
 * and near 0 for unrelated text.
 */
export function fitSimilarity(
  examples: readonly Example[],
  vectors: readonly string[],
): (vector: string) => IntentScores {
  const points = vectors.map((vector) => unitVector(unpacked(vector)));
  const distancesFrom = (point: Float32Array): Float32Array =>
    Float32Array.from(points, (other) => 1 - dot(point, other));
  const distances = points.map(distancesFrom);
  // Some models put all texts close together, so distance is measured against what is usual between phrases.
  const between = Float32Array.from(distances.flatMap((row, at) => [...row.subarray(0, at)])).sort();
  const usual = Math.max(between[between.length >> 1] ?? 0, 0.01);
  const similarityAt = (distance: number): number => Math.exp((-SHARPNESS * distance) / usual);
  const kernel = distances.map((row) => row.map(similarityAt));
  const models = [...new Set(examples.map(({ intent }) => intent))].map((intent) => {
    const weights = new Float32Array(points.length);
    for (let pass = 0; pass < PASSES; pass++) {
      for (const [at, row] of kernel.entries()) {
        const weight = weights[at] as number;
        weights[at] =
          weight + (Number(examples[at]?.intent === intent) - dot(row, weights) - RIDGE * weight) / (1 + RIDGE);
      }
    }
    return { intent, weights };
  });
  return (vector) => {
    const similarities = distancesFrom(unitVector(unpacked(vector))).map(similarityAt);
    return Object.fromEntries(models.map(({ intent, weights }) => [intent, dot(similarities, weights)]));
  };
}
