import { distance } from "fastest-levenshtein";
import { lazy } from "../../contracts/values/functions.js";
import { isChinese } from "../script.js";
import { GROUPS, latinKey } from "./codes.js";
import { divisions, namesOf, shortName, soundOf } from "./names.js";

/** The provinces, cities and listed groups, by the names that people use. */
const wellKnown = lazy(() =>
  [...divisions().flatMap(([code]) => (code.endsWith("00") ? code : [])), ...GROUPS.keys()]
    .filter((code) => !isChinese(code))
    .map((code) => {
      const { zh, en } = namesOf(code);
      const short = shortName(zh);
      return { code, short, sound: soundOf(short), spelling: latinKey(en).replaceAll(" ", "") };
    }),
);

/** The codes of China's provinces and cities, and of groups, that sound or look like a misspelt name, nearest first. */
export function placesLike(written: string, { bySoundAlone = false } = {}): string[] {
  const inChinese = isChinese(written);
  const name = shortName(written.slice(0, 60)).replace(/ (?:province|city)$/i, "");
  const heard = inChinese ? soundOf(name) : latinKey(name).replaceAll(" ", "");
  const allowed = bySoundAlone ? 0 : heard.length > 6 ? 2 : 1;
  const scored = wellKnown().flatMap(({ code, short, sound, spelling }) => {
    const known = inChinese ? sound : spelling;
    const slips = Math.abs(known.length - heard.length) > allowed ? 9 : distance(heard, known);
    const looksAlike = !bySoundAlone && inChinese && short.length === name.length && distance(name, short) === 1;
    if (slips > allowed && !looksAlike) return [];
    return { code, score: Math.min(slips, 3) - Number(looksAlike) - (/0000$|^group/.test(code) ? 1.5 : 0) };
  });
  return scored.sort((a, b) => a.score - b.score).map(({ code }) => code);
}
