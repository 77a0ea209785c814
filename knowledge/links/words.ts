import { isMoney, quantitiesIn } from "../../language/quantities.js";
import { simplified } from "../../language/script.js";

type Offsets = [start: number, end: number];

interface Figure {
  value: number;
  unit: string;
  range: Offsets;
}

const CLOCK = /\d+:\d\d/g;

/** Folds script, width and case, and keeps every character in its place. */
export function aligned(text: string): string {
  const plain = simplified(text);
  return (plain.length === text.length ? plain : text).replace(/[^ -@[-~\u4e00-\u9fff]/g, (character) => {
    const form = /[‘’]/.test(character)
      ? "'"
      : /[“”]/.test(character)
        ? '"'
        : character.normalize("NFKC").toLowerCase();
    return form.length === 1 ? form : character;
  });
}

export function squashed(text: string): string {
  return aligned(text).replace(/[\s*]/g, "");
}

/** A notice may put one currency in place of another, or working days in place of days. */
function kindOf(unit: string): string {
  return isMoney(unit) ? "money" : unit.replace("working ", "");
}

/** Amounts and times of day, in order. An amount in no known unit counts the word after it. */
function figuresIn(source: string): Figure[] {
  const text = aligned(source);
  const times = [...text.matchAll(CLOCK)].map(
    ({ 0: time, index }): Figure => ({
      value: Number(time.replace(":", ".")),
      unit: "time",
      range: [index, index + time.length],
    }),
  );
  const rest = text.replace(CLOCK, (time) => " ".repeat(time.length));
  const amounts = quantitiesIn(rest).flatMap(({ start, end, value, unit, number }): Figure[] => {
    // 第五条 is a clause, and 一次 and "one person" are mostly plain speech.
    const isSpeech = !/\d/.test(number) && (!unit || (value === 1 && ["occasion", "person"].includes(unit)));
    if (text[start - 1] === "第" || isSpeech) return [];
    const [word = ""] = unit ? [] : (/^ ?(?:个?\p{Script=Han}|[a-z/]+)/u.exec(text.slice(end, end + 24)) ?? []);
    const country = /\b(?:hk|us)$/.test(text.slice(Math.max(0, start - 3), start)) && text[start] === "$" ? 2 : 0;
    const range: Offsets = [start - country, end + word.length];
    return [{ value, unit: unit ? kindOf(unit) : word.trim().replace(/s$/, ""), range }];
  });
  return [...times, ...amounts].sort((left, right) => left.range[0] - right.range[0]);
}

/** Where the text has these words, however they are spaced. 100元 is not in 1100元, nor "one" in "phone". */
export function wordsAt(text: string, words: string): Offsets[] {
  const wanted = squashed(words).replace(/(?<=.)[.。;]$/, "");
  const places = [...text.matchAll(/[^\s*]/g)].map(({ index }) => index);
  const [plain, letters] = [aligned(text), squashed(text)];
  const ranges: Offsets[] = [];
  for (let at = letters.indexOf(wanted); wanted && at >= 0; at = letters.indexOf(wanted, at + 1)) {
    const [start, end] = [places[at] ?? 0, (places[at + wanted.length - 1] ?? 0) + 1];
    const joins = (cut: number): boolean =>
      /^.(?:\d\d|[a-z]{2}|\d[.,]\d|[二三四五六七八九十百千][一二三四五六七八九十百千万])|^\d[.,]\d/.test(
        `  ${plain}`.slice(cut, cut + 4),
      );
    if (!joins(start) && !joins(end)) ranges.push([start, end]);
  }
  return ranges;
}

/** Where the text has these words, or else their one figure, however that is written. */
export function wordsOrFigureAt(text: string, words: string): Offsets[] {
  const exact = wordsAt(text, words);
  const [figure, other] = exact.length || words.length > 30 ? [] : figuresIn(words);
  if (!figure || other) return exact;
  // A table may give the unit in its header.
  const isBare = ({ range: [start, end] }: Figure): boolean =>
    /\|\s*$/.test(text.slice(0, start)) && /^\s*(?:\||$)/.test(text.slice(end));
  return figuresIn(text)
    .filter((each) => each.value === figure.value && (each.unit === figure.unit || (!each.unit && isBare(each))))
    .map(({ range }) => range);
}

/** The text's figures that count the same thing as the first in these words. */
export function likeFigures(text: string, words: string): string[] {
  const unit = figuresIn(words)[0]?.unit;
  return figuresIn(text).flatMap((figure) => (figure.unit === unit ? text.slice(...figure.range) : []));
}

const MARKS_OLD =
  /(?:instead of|rather than|in place of|previously|formerly|was|not|原[为来先]?|此前为?|而[非不]是?)\D{0,4}$/i;

/** What a sentence's figures may say: that one takes the place of another of its kind, or that one is new. */
export function changesIn(sentence: string): Array<{ old?: string; new: string }> {
  const figures = figuresIn(sentence).filter(({ unit }) => unit);
  return [...new Set(figures.map(({ unit }) => unit))].flatMap((unit) => {
    const [first, second, third] = figures.filter((figure) => figure.unit === unit).map(({ range }) => range);
    if (!first || third) return [];
    if (!second) return { new: sentence.slice(...first) };
    const [old, words] = MARKS_OLD.test(sentence.slice(0, second[0])) ? [second, first] : [first, second];
    return { old: sentence.slice(...old), new: sentence.slice(...words) };
  });
}
