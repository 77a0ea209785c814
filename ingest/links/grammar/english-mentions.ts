import { DOCUMENT_CODE as CODE, type Numbering, type Place } from "../../../contracts/knowledge/links.js";
import { englishNumber } from "../../../language/numerals.js";
import { TITLE_KIND as KIND } from "../../text/english-titles.js";
import { MONTH_NAMES } from "../../text/months.js";
import { ENGLISH_SELF } from "../../validity/clauses/english-clauses.js";
import { markNames } from "./english-names.js";
import { DOC, LAST_ITEM, type Marks, type Named, PLACE, QUOTE } from "./marks.js";

const UNITS = Object.entries({
  section: "sections?|secs?\\.|§§?",
  article: "articles?|arts?\\.|clauses?|rules?|regulations?|standards?(?= [a-z]\\d|$)",
  paragraph: "sub-?sections?|sub-?clauses?|paragraphs?|paras?\\.?",
  item: "sub-?paragraphs?|items?|points?|bullets?",
  part: "parts?",
  chapter: "chapters?",
  step: "steps?",
  annex: "annex(?:es)?|appendix|appendices|schedules?|attachments?|exhibits?",
  table: "tables?",
}) as Array<[Numbering["unit"], string]>;
const UNIT = `(?:${UNITS.map(([, words]) => words).join("|")})`;
const BRACKETS = "(?: ?\\((?:\\d{1,3}|[a-z]{1,2}|[ivx]{1,5})\\))";
const NUMBER = `(?:(?:\\d{1,4}(?:[.-]\\d{1,4}){0,3}[a-z]?|[ivx]{1,5}|[a-z]\\d{0,2})\\b${BRACKETS}{0,4}|${BRACKETS}{1,4})`;
const NO_QUANTITY = `(?! ?(?:%|(?:working |business )?(?:day|week|month|year|hour)s?\\b|(?:${MONTH_NAMES}) \\d))`;
const JOIN = "(?:,? (?:and|or|to|through) |, | ?– ?)";
const NUMBERED = new RegExp(
  `(?<![\\w-])(${UNIT}) ?((?<=[ .§])${NUMBER}(?:${JOIN}(?:${UNIT} )?${NUMBER}${NO_QUANTITY}){0,30})`,
  "gi",
);
/** A number with no word before it is a clause's only where nothing else could stand. */
const BARE_NUMBER = "(?:\\d{1,2}(?:\\.\\d{1,2}){1,2}|[A-Z]\\d{1,2})";
const BARE = new RegExp(
  `(?<=\\b(?:[Ss]ee|under|in|[Ss]ubject to|[Nn]otwithstanding|[Dd]espite) )${BARE_NUMBER}(?=[,;)]|\\.(?!\\d)|$| (?:above|below|of the))` +
    `|(?<=^|, )${BARE_NUMBER}(?= (?:does not apply|is (?:deleted|replaced|revoked|amended)))`,
  "g",
);
/** A notice calls its own items "change 2" or "(c)" when it says from when they apply. */
const OWN_ITEM =
  /(?:\b(change|amendment)s? (?=\(?\w{1,2}\b)|(?<=^|[;,] |except |but )(?=\([a-z]\)))(?=(?:\(?(?:\d\d?|[a-z])\)?(?:,| and| to)? ){1,8}(?:which |will |only )?(?:takes?|appl|comes?|starts?|begins?|(?:is|are) effective))/gi;
const RANKED_ITEM =
  /\b[Tt]he (first|second|third|fourth|fifth|last)(?: (two|three|four|five)(?: changes)?| change| one|(?= (?:on|from) \d))(?= (?:will |only )?(?:take|appl|come|start|begin|kick|(?:on|from) \d))/g;
const ORDINAL = /\bthe (first|second|third|fourth|fifth|sixth) (paragraph|item|bullet)\b/gi;
const RELATIVE = new RegExp(
  `\\b(?:(this|that|such)|the (previous|preceding|foregoing|above|next|following)(?: (two|three))?) (${UNIT})(?![\\w:]| ?\\d)|\\bthe (${UNIT}) (above|below)\\b`,
  "gi",
);
const HEADING = "[A-Z][\\w'-]*(?: [\\w'-]+){0,5}?";
const NAMED_PART = new RegExp(
  `\\b[Tt]he (?:(${QUOTE}|${HEADING}) (?:section|clause|paragraph|row|entry|table)\\b|(?:section|clause|paragraph|row|entry|heading) (?:headed|titled|entitled|called|on|for)? ?(${QUOTE}|[A-Z][\\w'-]*(?: (?!of |in |is )[\\w'-]+){0,4}))`,
  "g",
);
const TOPIC =
  "(?:(?!(?:is|are|has|have|do|does|will|shall|now|no|of|in|below|above|for|which|to|\\w+s (?:the|a|an|how|what|when|out|who)|applies)\\b)[a-z][\\w'-]* ?){1,5}(?<! )";
/** `Section "Payments"`, "see Payments below", "the section on absent owners" and "the note at the end". */
const SEEN_PART = new RegExp(
  `\\b(?:[Ss]ection|[Hh]eading) (${QUOTE})|(?<=\\b(?:[Ss]ee(?: also)?|[Rr]efer to|[Rr]ead(?= ${QUOTE},? (?:below|above|first))|[Cc]heck|under) )(${QUOTE}|${HEADING}(?=,? (?:below|above)\\b)|(?<=[Ss]ee (?:under )?)[A-Z][a-z]+(?: [a-z]+){0,2}(?=[.)]))` +
    `|\\b[Tt]he (?:section|paragraph|part) (?:on|about|covering) (${TOPIC})|\\b[Tt]he (note)(?: at the (?:end|foot|bottom)| below)|(?<=\\b[Ss]ee )the (${TOPIC}) section\\b`,
  "g",
);
const LAST_PART = /\bthe (?:last|final|closing) (section|paragraph|clause)\b(?! of)/gi;

const OPENER =
  "(?:The|This|These|That|In|Of|For|From|See|Under|To|And|Amend\\w*|Changes?|Updates?|Notwithstanding|Despite|Any|All|Our|An?)\\b";
const WORDS = `(?!${OPENER})(?:[A-Z][\\w&'’-]*|\\d{4})(?: (?:(?:and|of|for|on|&) )?(?:[A-Z][\\w&'’-]*|\\d{4})){0,8}`;
const EDITION = "(?: (?:of )?\\d{4}\\b| v\\d[\\d.]*\\b)?";
const TITLE = new RegExp(
  `\\b((?:${WORDS} (?:${KIND})|(?:Code|Rules|Terms|Policy) (?:of|on) ${WORDS})\\b${EDITION})(?:,? \\(?(${CODE})\\)?)?`,
  "g",
);
const ORDER = new RegExp(
  `\\b(?:Executive Order|E\\.?O\\.?)(?: No\\.?| Number)? ?(\\d{4,5})(?:,? of \\w+\\.? \\d{1,2}, \\d{4})?(?:,? \\((?:[^()]|\\([^()]*\\)){4,300}\\)|,? (?:entitled )?${QUOTE})?(?:,? as amended(?: by [^,]{1,80})?)?,?`,
  "gi",
);
const THAT = new RegExp(
  `\\b(?:the|that|said|such) (?:said |same |original )?(?:${KIND}|(?:executive )?order|document)\\b(?! of| on)`,
  "gi",
);

function unitOf(word: string): Numbering["unit"] {
  return UNITS.find(([, words]) => new RegExp(`^(?:${words})$`, "i").test(word))?.[0] ?? "section";
}

function placesOf(word: string, list: string): Place[] {
  const places: Place[] = [];
  const pieces = ["", ...list.split(new RegExp(`(${JOIN})`, "i"))];
  let unit = unitOf(word);
  for (let at = 0; at < pieces.length; at += 2) {
    const [, own, written = ""] = new RegExp(`^(?:(${UNIT}) )?(.*)`, "i").exec(pieces[at + 1] ?? "") ?? [];
    const last = places.at(-1);
    const isDeeper = own && pieces[at] === ", " && unitOf(own) !== unit;
    if (own) unit = unitOf(own);
    const [first = "", ...inner] = written.toLowerCase().match(/[^\s()]+/g) ?? [];
    const [, low, high] = (/s$/i.test(word) && /^(\d\d?)-([1-9]\d?)$/.exec(first)) || [];
    const steps = [{ unit, number: low ?? first }, ...inner.map((number) => ({ unit: "item" as const, number }))];
    if (last && /to|through|–/i.test(pieces[at] ?? "")) last.through = steps.at(-1)?.number;
    else if (last && isDeeper) last.clause.push(...steps);
    else if (last && !own && written.startsWith("(") && last.clause.length > 1)
      places.push({
        clause: [...last.clause.slice(0, -1), ...steps.map((step) => ({ ...step, unit: "item" as const }))],
      });
    else places.push({ clause: steps, ...(high && { through: high }) });
  }
  return places;
}

function markPlaces(text: string, marks: Marks): string {
  const mark = (...places: Place[]): string => marks.mention({ places });
  return text
    .replace(/^Item \d+[.:] /, "")
    .replace(BARE, (number) => `section ${number}`)
    .replace(OWN_ITEM, (_, opening: string) => (opening ? "items " : "item "))
    .replace(RANKED_ITEM, (_, rank: string, count?: string) =>
      count ? `items 1 to ${englishNumber(count)}` : `item ${rank === "last" ? LAST_ITEM : englishNumber(rank)}`,
    )
    .replace(NUMBERED, (whole, word: string, list: string) =>
      // "The rules a driver follows" names no rule.
      /^[a-z]\b(?!\))|^(?:19|20)\d\d\b/.test(list) || (/^I\b(?! of)/.test(list) && !/^[A-Z]/.test(word))
        ? whole
        : mark(...placesOf(word, list.replace(/(?:,? (?:and|or|to) |, )a$/, ""))),
    )
    .replace(ORDINAL, (_, rank: string, word: string) =>
      mark({ clause: [{ unit: unitOf(word), number: String(englishNumber(rank)) }] }),
    )
    .replace(RELATIVE, (whole, own, side = "", count, word, wordBefore, sideAfter = "") => {
      if (/^(?:rule|regulation|schedule|point|item)/i.test(word ?? wordBefore) || /following \w+s$/i.test(whole))
        return whole;
      const to = own ? "own" : /next|following|below/i.test(side + sideAfter) ? "next" : "previous";
      return mark({
        clause: [],
        relative: { to, unit: unitOf(word ?? wordBefore), ...(count && { count: englishNumber(count) }) },
      });
    })
    .replace(LAST_PART, (_, word: string) => mark({ clause: [], relative: { to: "last", unit: unitOf(word) } }))
    .replace(NAMED_PART, (_, before?: string, after?: string) =>
      mark({ clause: [], name: marks.words(before ?? after ?? "") }),
    )
    .replace(SEEN_PART, (_, ...names: string[]) => mark({ clause: [], name: marks.words(names.find(Boolean) ?? "") }))
    .replace(new RegExp(`(${PLACE})(?: \\([^()]{4,60}\\)| above| below|\\.(?= of ))`, "g"), "$1");
}

/** Joins "paragraph (b) of section 3 of the Travel Policy" into one mention. */
function joined(text: string, marks: Marks): string {
  const chain = new RegExp(
    `${PLACE}(?:,? (?:of|in|to(?= (?:the |our )?${DOC})) (?:the |our )?(?:${PLACE}|${DOC}))+|${DOC}(?:'s|,|:)? ${PLACE}`,
    "gi",
  );
  return text.replace(chain, (whole) => {
    const mentions = marks.mentionsIn(whole);
    const places = mentions
      .map((mention) => mention.places)
      .filter((each) => each.length)
      .reduce((inner, outer) =>
        outer.flatMap((around) =>
          inner.map((each) => ({ ...around, ...each, clause: [...around.clause, ...each.clause] })),
        ),
      );
    return marks.mention({
      document: mentions.find(({ document }) => document)?.document,
      places: places.slice(0, 100),
    });
  });
}

export function markEnglish(text: string, marks: Marks): string {
  const document = (named: Named): string => marks.mention({ document: named, places: [] });
  const titled = (title: string, number: string | null = null): string => document({ title, number });
  const named = text.replace(ORDER, (_, number: string) =>
    document({ title: null, number: `Executive Order ${number}` }),
  );
  const capitalised = markPlaces(named, marks)
    .replace(new RegExp(ENGLISH_SELF.replace("|the (?:policy|notice)", ""), "gi"), (whole) =>
      / (?:of|in|to|the|and|is) |s the/.test(whole) ? whole : document("own"),
    )
    .replace(TITLE, (_, title: string, number?: string) => titled(title, number))
    .replace(new RegExp(`\\b${CODE}`, "g"), (number) => document({ title: null, number }))
    .replace(THAT, () => document("that"));
  const marked = markNames(capitalised, marks);
  return joined(marked, marks)
    .replace(new RegExp(`(${PLACE}) (?:of (?=\\w)|thereof)`, "g"), (whole, mark: string) =>
      marks.of(mark).document
        ? whole
        : `${marks.mention({ ...marks.of(mark), document: /there/.test(whole) ? "that" : "unknown" })} `,
    )
    .replace(new RegExp(`\\b(?:the|our) (?=${DOC})`, "gi"), "");
}
