import { syncBuiltinESMExports } from "node:module";
import { guardChildren } from "./child-guard.js";
import { guardFiles } from "./file-guard.js";
import { guardNetwork, type NetworkGuard } from "./network-guard.js";
import type { Confinement, Refusal } from "./terms.js";
import { guardWrites } from "./write-guard.js";

/** Call it before any of the team's code loads. Inside namespaces too, since only it can say why something failed. */
export function installGuard(terms: Confinement, onRefusal: (refusal: Refusal) => void = () => {}): NetworkGuard {
  const network = guardNetwork(terms, onRefusal);
  guardFiles(terms);
  guardWrites(onRefusal);
  guardChildren(terms);
  syncBuiltinESMExports();
  return network;
}
