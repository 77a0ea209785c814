import { readFileSync } from "node:fs";
import { lazy } from "../../contracts/values/functions.js";
import type { FilePlace, TeamPath } from "./problems.js";

/** Finds a group's line in the config by its words. One that was imported or computed has the line of `synonyms`. */
export function synonymPlaces(groups: unknown, configFile: string, config: FilePlace): (path: TeamPath) => FilePlace {
  const source = lazy(() => readFileSync(configFile, "utf8"));
  return ([at]) => {
    const text = source();
    const words = Array.isArray(groups) && typeof at === "number" ? [groups[at]].flat() : [];
    const quoted = words.map((word) => `["'\`]?${String(word).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}["'\`]?`);
    const own = words.length > 0 ? text.search(new RegExp(`(?<=\\[\\s*)${quoted.join("\\s*,\\s*")}\\s*,?\\s*\\]`)) : -1;
    const offset = own < 0 ? text.search(/\bsynonyms\b/) : own;
    return offset < 0 ? config : { ...config, line: text.slice(0, offset).split("\n").length };
  };
}
