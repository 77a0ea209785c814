import { codedError } from "../../contracts/errors/errors.js";
import { fullCode, GROUPS, isDivision } from "../../language/gazetteer/codes.js";
import { namesOf } from "../../language/gazetteer/names.js";
import { placesIn } from "../../language/gazetteer/places.js";
import { placesLike } from "../../language/gazetteer/suggestions.js";

function listed(codes: string[]): string {
  return codes
    .slice(0, 8)
    .map((code) => `${namesOf(code).en} (${code})`)
    .join(", ");
}

function asCode(text: string): string | undefined {
  const code = /^\d+$/.test(text)
    ? fullCode(text)
    : text.toLowerCase().replace(/^[a-z]{2}/, (country) => country.toUpperCase());
  if (/^(?:全国|全國|national)$/i.test(text)) return "CN";
  const isKnown = isDivision(code) || (/^[A-Z]{2}(?:\/|$)/.test(code) && code !== "UK" && namesOf(code).en !== code);
  return isKnown ? code : undefined;
}

/** The code of the one place that a person names, in Chinese, in English or by its code. */
export function regionNamed(given: string): string {
  const text = given.normalize("NFKC").trim();
  const known = asCode(text);
  if (known) return known;
  const [place, other] = placesIn(text, { isExpected: true });
  const isWhole = place && !other && !/[\p{L}\d]/u.test(text.slice(0, place.start) + text.slice(place.end));
  if (isWhole && !GROUPS.has(place.code) && !place.candidates?.[1]) return place.code;
  const meant = (isWhole && place.candidates) || placesLike(text).filter((code) => !GROUPS.has(code));
  const hint =
    meant.length > 0
      ? `Give one of these codes: ${listed(meant)}`
      : "Give its name, or a code such as 440300, CN or US";
  throw codedError("INVALID_INPUT", `region: "${given}" does not name one place. ${hint}`);
}
