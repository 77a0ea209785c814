import { countShared, dice } from "../../../contracts/values/collections.js";
import { measureOf, quantitiesIn, sizeOf } from "../../../language/quantities.js";
import { isChinese } from "../../../language/script.js";
import { wordsOf } from "../../terms/terms.js";
import { sentencesOf } from "../match/passages.js";
import { isFigure } from "../plan/wants.js";

type Agreement = "duplicate" | "conflict" | "unrelated";

interface Statement {
  words: Set<string>;
  /** By measure, such as time, each figure's size. */
  figures: Map<string, Set<number>>;
  forbids: boolean;
}

const FORBIDS =
  /不[得予能可准许适支允再]|[严禁][禁止]|无[需须]|\b(?:not|no|never|cannot|prohibit\w*|forbid\w*|banned|disallowed)\b|n't\b/;
const LIMITS = /免[收除交缴]|不[收发扣]|照[发常]|\b(?:only|waived|exempt|voids?|free of)\b/;
const MODAL =
  /不[得予能可准许再]|[严禁][禁止]|可以?|允许|\b(?:not|no|never|cannot|prohibited|forbidden|banned|allowed|permitted)\b/g;
const SAME_WORDING = 0.8;
const SAME_SUBJECT = 0.45;

function statementOf(text: string): Statement {
  const quantities = quantitiesIn(text).filter(isFigure);
  const figures = new Map<string, Set<number>>();
  for (const { value, unit = "" } of quantities) {
    figures.set(measureOf(unit), (figures.get(measureOf(unit)) ?? new Set()).add(sizeOf(value, unit)));
  }
  const rest = quantities.reduceRight((words, { start, end }) => `${words.slice(0, start)} ${words.slice(end)}`, text);
  return { words: new Set(wordsOf(rest.replace(MODAL, " "))), figures, forbids: FORBIDS.test(text) };
}

function haveOtherFigures(first: Statement, second: Statement): boolean {
  return [...first.figures].some(([measure, sizes]) => {
    const others = second.figures.get(measure);
    return others && countShared(sizes, others) < Math.min(sizes.size, others.size);
  });
}

/** Whether one `plain` passage forbids or waives, and the other does not. */
export function areOpposed(first: string, second: string): boolean {
  return [FORBIDS, LIMITS].some((pattern) => pattern.test(first) !== pattern.test(second));
}

/**
 * How two `plain` passages relate: the later repeats the first, or says the like with another figure or the opposite
 * sense, or neither. With `bothAnswer`, other figures are enough, as their words may differ altogether.
 */
export function relationOf(chosen: string, later: string, bothAnswer = false): Agreement {
  const [first, second] = [statementOf(chosen), statementOf(later)];
  const [these, those] = [chosen, later].map((text) => sentencesOf(text).map((sentence) => statementOf(sentence.text)));
  const differs = (one: Statement, other: Statement): boolean =>
    dice(one.words, other.words) >= SAME_SUBJECT && (haveOtherFigures(one, other) || one.forbids !== other.forbids);
  const isMatched = (one: Statement): boolean =>
    (those ?? []).some((other) => dice(one.words, other.words) >= SAME_WORDING && !differs(one, other));
  if (these?.some((one) => !isMatched(one) && those?.some((other) => differs(one, other)))) return "conflict";
  if (bothAnswer && haveOtherFigures(first, second)) return "conflict";
  const addsFigures = [...second.figures].some(
    ([measure, sizes]) => countShared(sizes, first.figures.get(measure) ?? new Set()) < sizes.size,
  );
  const repeats =
    isChinese(chosen) === isChinese(later) &&
    countShared(first.words, second.words) >= SAME_WORDING * second.words.size;
  return repeats && !addsFigures ? "duplicate" : "unrelated";
}
