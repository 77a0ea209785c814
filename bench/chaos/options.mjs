import { parseArgs } from "node:util";
import { missingForDisks } from "./disk.mjs";
import { FAULTS, needsCluster, needsDisks } from "./faults.mjs";

const NUMBERS = { runs: 10_000, rounds: 1, kills: 5, hold: 10, seed: 1, brokers: 3 };
const WORDS = { faults: "kill", fsync: "always" };

function refuse(message) {
  console.error(message);
  process.exit(2);
}

/** A word is a fault, a kind of fault, or "all". */
function faultsOf(word, brokers) {
  const possible = Object.keys(FAULTS).filter((name) => brokers > 1 || !needsCluster(name));
  const named = possible.filter((name) =>
    word in FAULTS ? name === word : word === "all" || name.startsWith(`${word}-`),
  );
  return named.length > 0
    ? named
    : refuse(`--faults takes "all", or these and their first words: ${possible.join(", ")}.`);
}

export function readOptions() {
  const texts = Object.entries({ ...NUMBERS, ...WORDS }).map(([name, value]) => [
    name,
    { type: "string", default: String(value) },
  ]);
  const { values } = parseArgs({ options: { ...Object.fromEntries(texts), "expect-loss": { type: "boolean" } } });
  const numbers = Object.fromEntries(Object.keys(NUMBERS).map((name) => [name, Number(values[name])]));
  for (const [name, value] of Object.entries(numbers))
    if (!Number.isInteger(value) || value < 0) refuse(`--${name} takes a whole number.`);
  if (![1, 3].includes(numbers.brokers)) refuse("--brokers takes 3 or 1.");
  if (!["always", "interval"].includes(values.fsync)) refuse("--fsync takes always or interval.");
  const faults = [...new Set(values.faults.split(",").flatMap((word) => faultsOf(word, numbers.brokers)))];
  const hasDisks = faults.some(needsDisks);
  const missing = hasDisks ? missingForDisks() : [];
  if (missing.length > 0) refuse(`Power cuts and full disks need disks of their own, and so ${missing.join(", ")}.`);
  return { ...numbers, faults, hasDisks, fsync: values.fsync, expectsLoss: values["expect-loss"] };
}
