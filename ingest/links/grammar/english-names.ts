import { PLAIN_NAME, PLAIN_TITLE, RULE_KIND, TITLE_KIND } from "../../text/english-titles.js";
import { type Marks, PLACE, QUOTE } from "./marks.js";

const THE = "(?:(?:the|our) )?";
const CHANGE = "(?:amendments?|changes?|revisions?|updates?|corrections?|addendum)";
const IS_AMENDED = " (?:is|are|has been|have been) (?:hereby )?(?:amended|revised)\\b";
const NAME = `${PLAIN_TITLE}|${PLAIN_NAME}|${QUOTE}`;
const FIRM = `${PLAIN_NAME} ${RULE_KIND}(?: (?:19|20)\\d\\d\\b)?`;

function patternOf(...sources: string[]): RegExp {
  return new RegExp(sources.join("|"), "gi");
}

/** Nothing but a document stands here, whatever its letter case. */
const CERTAIN = patternOf(
  `(?<=${PLACE} of ${THE})(?:${NAME})`,
  `(?<=\\b(?:of|in|amends|under|see) the )${PLAIN_NAME} (?:policy|handbook|standard|procedure)\\b`,
  `(?<=(?:^|[.:;] |\\bin )${THE})${FIRM}(?=[,:]? ${PLACE}|${IS_AMENDED})`,
);
/** These may be documents. */
const LIKELY = patternOf(
  `(?<![\\w'’-])${PLAIN_TITLE}`,
  `(?<=(?:^|[.:;] |\\bin )${THE})(?:${NAME})(?=, ${PLACE}|${IS_AMENDED})`,
  `(?<=\\bin the )(?:${NAME})(?=, (?:for )?${QUOTE})`,
  `(?<=(?:\\bamend(?:s|ing)|\\b${CHANGE}(?: no\\.)?(?: \\d+)? to|${PLACE} in) ${THE})(?:${NAME})`,
  `^(?:${NAME})(?=(?::| [-–—]) (?:${CHANGE}\\b|${PLACE}))`,
);
const QUOTED = patternOf(`(?<=\\b(?:of|in|to|amends|under|see) the )${QUOTE}`);
/** Where a title has capitals, it ends with them. */
const CAPITALISED = /^[A-Z]\S*(?: (?:(?:and|of|&) )?[A-Z\d]\S*)+/;
const ENDS_IN_KIND = new RegExp(`\\b(?:${TITLE_KIND})(?: (?:of )?\\d{4}| v\\d[\\d.]*)?$`, "i");

/** Marks the titles that capitals do not set off: "the gift card policy", `section 2 of "Gift cards"`. */
export function markNames(text: string, marks: Marks): string {
  const titled = (name: string): string =>
    marks.mention({
      document: { title: marks.words(name).replace(/^(?:current|existing) |[,.]$/g, ""), number: null },
      places: [],
    });
  const certain = (name: string): string => {
    if (ENDS_IN_KIND.test(name)) return titled(name);
    const title = CAPITALISED.exec(name)?.[0] ?? name;
    // "Section 2 of the form" names no document.
    return /[A-Z]/.test(marks.words(title)) ? titled(title) + name.slice(title.length) : name;
  };
  const marked = text
    .replace(QUOTED, (quote) => (ENDS_IN_KIND.test(marks.words(quote)) ? titled(quote) : quote))
    .replace(CERTAIN, certain);
  return marks.guessesNames ? marked.replace(LIKELY, titled) : marked;
}
