import { syncBuiltinESMExports } from "node:module";
import { guardFiles } from "./file-guard.js";
import { guardNetwork, type NetworkGuard } from "./network-guard.js";
import { guardOffspring } from "./offspring-guard.js";
import type { Confinement, Refusal } from "./terms.js";
import { guardWrites } from "./write-guard.js";

/** Call it before any of the team's code loads. Inside namespaces too, since only it can say why something failed. */
export function installGuard(terms: Confinement, onRefusal: (refusal: Refusal) => void = () => {}): NetworkGuard {
  const network = guardNetwork(terms, onRefusal);
  guardFiles(terms);
  guardWrites(onRefusal);
  guardOffspring(terms);
  syncBuiltinESMExports();
  return network;
}
