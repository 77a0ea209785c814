import { codePoint } from "dingbat-to-unicode";

export function tickBox(isTicked: boolean): string {
  return isTicked ? "☑" : "☐";
}

// Unicode gives each dingbat a code of its own, and few fonts or models know those.
const COMMON_FORMS = new Map(
  Object.entries({ "☑": "🗹", "☒": "🗷🗵⮽⌧", "☐": "🞎🞏🞐❑❒⬜", "✓": "🗸", "✗": "🗶🗴🗙" }).flatMap(([common, rare]) =>
    [...rare].map((form) => [form, common]),
  ),
);

/** What a text shows in a symbol font, where R may be a ticked box. In any other font it is unchanged. */
export function inFont(text: string, font: string | undefined): string {
  const [, family, number] = /^(wingdings|webdings|symbol)[ -]?([23])?(?:-?regular|mt)?$/i.exec(font ?? "") ?? [];
  if (!family) return text;
  return text.replace(/[\x21-\x7e\xa1-\xff\uf020-\uf0ff]/g, (character) => {
    const shown = codePoint(number ? `${family} ${number}` : family, character.charCodeAt(0) & 0xff)?.string;
    return COMMON_FORMS.get(shown ?? "") ?? shown ?? character;
  });
}
