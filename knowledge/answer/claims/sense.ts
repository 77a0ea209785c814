import type { Citation } from "../../../contracts/knowledge/answer.js";
import { countShared } from "../../../contracts/values/collections.js";
import { isChinese, plain } from "../../../language/script.js";
import { isNegative, type Mark, type ProseStatement, statementsIn } from "./statements.js";

/** Some prose, with the citations that its marks name. */
export interface ProseClaim {
  text: string;
  cited: readonly Citation[];
}

const EXCEPTION =
  /\b(?:unless|except\w*|however|notwithstanding|other than|apart from|save (?:for|as|that)|otherwise|instead)\b|除外|例外|除非|除.{1,40}外|否则|不受.{1,20}限制|不在此限|另有/;
const CONTRAST = /\b(?:but|although|though)\b|但/;
/** Its sense lies in the question, which the validator does not have. */
const YES_OR_NO =
  /(?:^|[\n.!?。:|]) *(?:yes|no|nope|sure|correct|of course|[是对]的?|否|不是?|不?(?:可以|能|行|需要)|不用|当然|[✓✔✗✘√×]) *(?:[,.!。|\n]| - |$)/;
/** The share of a statement's or a condition's words that its restatement must keep. */
const KEPT_SHARE = 2 / 3;

function marksIn(text: string): Mark[] {
  return statementsIn(text).flatMap(({ marks }) => marks);
}

function isBound({ sense }: Mark): boolean {
  return /^at |than$|before|after/.test(sense);
}

/** A list under "You must not:", or a table with a column "Allowed", says what no one of its lines does. */
function leansOnLayout({ quote, header, headingPath = [] }: Citation): boolean {
  const lead = /^.*[:：][ \t]*\n/m.exec(quote)?.[0] ?? "";
  const cells = quote.includes(" | ") ? `${header ?? ""}\n${quote}` : "";
  return (
    [...marksIn(lead), ...marksIn(cells)].some((mark) => !isBound(mark)) ||
    (/\d/.test(header ?? "") && marksIn(header ?? "").length > 0) ||
    marksIn(headingPath.at(-1) ?? "").some(isNegative) ||
    YES_OR_NO.test(plain(quote))
  );
}

/** Why no check could tell whether prose keeps the sense of these quotations, if that is so. */
export function whyOnlyQuoted(citations: readonly Citation[]): string | undefined {
  if (citations.some(({ role }) => role === "amended" || role === "repealed" || role === "amendment"))
    return "A rule that was changed must be quoted with its change";
  if (
    citations.some(
      ({ role, quote }) => role === "exception" || [EXCEPTION, CONTRAST].some((words) => words.test(plain(quote))),
    )
  )
    return "A rule with an exception must be quoted with it";
  return citations.some(leansOnLayout) ? "A rule whose sense lies in its layout must be quoted" : undefined;
}

/** A row is bounded as its header says: 上限, "Maximum". */
function statementsOf({ quote, header = "" }: Citation): ProseStatement[] {
  const statements = statementsIn(quote);
  for (const { marks } of statements) marks.push(...marksIn(header));
  return statements;
}

function wordsOfSentence({ sentence }: ProseStatement): Set<string> {
  return new Set(sentence.flatMap(({ words }) => [...words]));
}

function keeps(claim: ProseStatement, words: readonly string[]): boolean {
  return countShared(words, wordsOfSentence(claim)) >= KEPT_SHARE * words.length;
}

function sensesOf({ marks }: ProseStatement): string {
  return [...new Set(marks.map(({ sense }) => sense))].sort().join('" and "');
}

function isSameLanguage(claim: ProseStatement, source: ProseStatement): boolean {
  return isChinese(claim.text) === isChinese(source.text);
}

function agrees(claim: ProseStatement, source: ProseStatement): boolean {
  // "15 days" gives a figure, and says nothing of must or may.
  const isBareFigure = claim.marks.length === 0 && [...claim.words].every((word) => /^[\d.]+$/.test(word));
  if (isBareFigure) return source.marks.every(({ sense }) => ["must", "should", "may"].includes(sense));
  const [said, meant] = [claim.marks.filter(isNegative), source.marks.filter(isNegative)];
  // "Staff who do not smoke get it" is not "staff who smoke do not get it".
  const deniesSame = ({ sense, governs }: Mark): boolean =>
    meant.some(
      (other) =>
        other.sense === sense &&
        (other.governs === governs ||
          (meant.length === 1 && (!governs || !other.governs || !isSameLanguage(claim, source)))),
    );
  // "At least 3 and at most 10" has the same marks as its opposite.
  const isInPlace = (mark: Mark): boolean => {
    const kin = source.marks.filter((other) => !isNegative(other) && isBound(other) === isBound(mark));
    const isMixed = !isNegative(mark) && kin.some(({ sense }) => sense !== mark.sense);
    return !isMixed || kin.some(({ sense, governs }) => sense === mark.sense && governs === mark.governs);
  };
  const hasSameMarks = sensesOf(claim) === sensesOf(source) && said.length === meant.length;
  return hasSameMarks && said.every(deniesSame) && claim.marks.every(isInPlace);
}

function bestBy(statements: readonly ProseStatement[], score: (statement: ProseStatement) => number): ProseStatement[] {
  const best = Math.max(...statements.map(score));
  return statements.filter((statement) => score(statement) === best);
}

/** The statements that a claim may be restating. Where its words do not tell, that is all of them. */
function originsOf(claim: ProseStatement, sources: readonly ProseStatement[]): ProseStatement[] {
  if (!sources.every((source) => isSameLanguage(claim, source))) return [...sources];
  const inSentence = wordsOfSentence(claim);
  const copied = sources.filter(({ text }) => text === claim.text);
  const closest = copied.length > 0 ? copied : bestBy(sources, ({ words }) => countShared(claim.words, words));
  return countShared(claim.words, closest[0]?.words ?? new Set()) === 0 && copied.length === 0
    ? closest
    : bestBy(closest, (source) => countShared(inSentence, wordsOfSentence(source)));
}

/** One that says the opposite, and alone has some word of the claim: "contractors", in "contractors may not". */
function otherOriginOf(
  claim: ProseStatement,
  origins: ProseStatement[],
  sources: readonly ProseStatement[],
): ProseStatement | undefined {
  const topics = origins.flatMap((origin) =>
    origin.sentence.slice(0, origin.sentence.indexOf(origin)).filter(({ marks }) => marks.length === 0),
  );
  const agreeing = [...topics, ...sources.filter((source) => agrees(claim, source))];
  const strays = [...claim.words].filter((word) => !agreeing.some(({ words }) => words.has(word)));
  return sources.find(({ words }) => countShared(strays, words) > 0);
}

function faultOf(
  claim: ProseStatement,
  origins: ProseStatement[],
  sources: readonly ProseStatement[],
): string | undefined {
  const differing = origins.find((origin) => !agrees(claim, origin)) ?? otherOriginOf(claim, origins, sources);
  if (differing) {
    const wanted = sensesOf(differing)
      ? `Keep its "${sensesOf(differing)}" where it is`
      : 'Add no "not", "must" or "may"';
    return `"${claim.text}" does not keep the sense of "${differing.text}". ${wanted}`;
  }
  const conditional = origins.find(({ sentence }) => sentence.some(({ condition }) => !keeps(claim, condition)));
  return (
    conditional &&
    `"${claim.text}" leaves out a condition of "${conditional.sentence.map(({ text }) => text).join(" ")}"`
  );
}

/** Among the statements of one quotation, each is known by the words that no other has. */
function restates(claim: ProseStatement, source: ProseStatement, quotation: readonly ProseStatement[]): boolean {
  const others = quotation.filter((other) => other !== source);
  if (others.length === 0) return true;
  const own = [...source.words].filter((word) => !others.some(({ words }) => words.has(word)));
  const mayAgree = source.marks.length === 0 || agrees(claim, source);
  return mayAgree && keeps(claim, own.length > 0 ? own : [...source.words]);
}

/**
 * Where prose does not keep its sources' negations, their must and may, their bounds and their conditions. Each of its
 * clauses is set against the one that it restates, and none may be left out. What cannot be told is a fault too.
 */
export function senseFaults(claims: readonly ProseClaim[], citations: readonly Citation[]): string[] {
  const barred = whyOnlyQuoted(citations);
  if (barred) return [barred];
  const stated = new Map(citations.map((citation) => [citation, statementsOf(citation)]));
  const all = [...stated.values()].flat();
  const restated = new Set<ProseStatement>();
  const faults: Array<string | undefined> = [];
  for (const { text, cited } of claims) {
    if (YES_OR_NO.test(plain(text)) || /\?(?![!-~])/.test(plain(text)))
      faults.push("State the rule, without a question, a yes or a no");
    if (EXCEPTION.test(plain(text))) faults.push(`"${text.trim()}" makes an exception that its source does not`);
    const sources = cited.flatMap((citation) => stated.get(citation) ?? []);
    for (const claim of statementsIn(text)) {
      const origins = originsOf(claim, sources);
      faults.push(sources.length > 0 ? faultOf(claim, origins, all) : `"${claim.text}" restates nothing`);
      for (const statements of cited.map((citation) => stated.get(citation) ?? []))
        for (const source of statements) if (restates(claim, source, statements)) restated.add(source);
    }
  }
  // "Directors fly business class" is an exception to the sentence before, though no word says so.
  const dropped = all.filter((source) => !restated.has(source));
  return [
    ...new Set(faults.filter((fault) => fault !== undefined)),
    ...dropped.map(({ text }) => `The answer leaves out "${text}"`),
  ];
}
