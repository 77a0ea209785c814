import type { SynonymGroups } from "../../contracts/knowledge/synonyms.js";
import { keysOf } from "../../knowledge/terms/synonyms.js";
import { isSmallWord } from "../../knowledge/terms/terms.js";
import type { Problems } from "../source/problems.js";

export function checkSynonyms(groups: SynonymGroups, problems: Problems): void {
  const seen = new Map<string, number>();
  for (const [at, words] of groups.entries()) {
    const keys = words.map((word) => keysOf(word).join(" "));
    for (const [place, word] of words.entries()) {
      const [here, key] = [problems.at(at, place), keys[place] as string];
      const first = keys.indexOf(key);
      if (/[,;|，；、]|=>/.test(word))
        here.error("DEFINITION_INVALID", `"${word}" is a list. Quote each word by itself`);
      else if (isSmallWord(key))
        here.error("DEFINITION_INVALID", `"${word}" is in too many questions. If it is an abbreviation, use capitals`);
      else if (first < place) here.warn("SYNONYM_REPEATED", `"${word}" already matches as "${words[first]}"`);
    }
    const whole = [...new Set(keys)].sort().join("\n");
    if (seen.has(whole))
      problems.at(at).warn("SYNONYM_REPEATED", `"${words[0]}" has the same group at ${seen.get(whole)}`);
    else seen.set(whole, at);
  }
}
