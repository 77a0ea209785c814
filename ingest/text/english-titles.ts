/** The last word of a title. */
export const TITLE_KIND =
  "Policy|Procedures?|Standards?|Handbook|Guidelines?|Guidance|Guide|Manual|Rules|Regulations?|Code|Notice|Act|Agreement|Plan|Scheme|Charter|Terms(?: and Conditions)?|Directive|Protocol|Tariff|Framework|Bulletin|Circular|Memo(?:randum)?|Instructions?|By-?laws|Ordinance|Sheet|Schedule|Conditions|Programme|Specification";
/** Those that mean a document even in lower case, as "code" and "notice" do not. */
export const RULE_KIND =
  "(?:policy|procedures?|standard|handbook|guidelines|guidance|guide|manual|rules|terms(?: and conditions)?)\\b";

/** Where no capitals show a title's ends, these words do. */
const OUTSIDE =
  "the|our|an?|this|these|that|those|its|their|each|any|all|we|it|you|please|of|in|on|to|for|from|at|by|with|under|as|and|or|but|which|if|when|where|unless|" +
  "is|are|was|were|has|have|been|will|shall|should|must|may|do|does|no|not|now|also|still|see|reads?|says?|applies|ceases?|becomes?|goes|rises|" +
  "(?:amend|updat|revis|chang|replac|delet|remov|insert|substitut)(?:e|e?s|ed|ing)?|amendments?";
const WORD = `(?!(?:${OUTSIDE})(?![\\w'’-]))[a-z\\d][\\w&'’-]*(?![\\w&'’-])`;
/** Words that may be a name. This and the next are for patterns that ignore case. */
export const PLAIN_NAME = `${WORD}(?: (?:(?:and|&|(?<=ing )(?:from|at)) )?${WORD}){0,6}`;
/** A title in any letter case: "gift card policy", "Terms of sale". */
export const PLAIN_TITLE = `(?:(?:${PLAIN_NAME} )?(?:code|terms|conditions|rules) of ${PLAIN_NAME}|(?:policy|rules|guidance|guide) (?:on|for|to) ${PLAIN_NAME}|${PLAIN_NAME} (?:${TITLE_KIND})\\b(?: (?:19|20)\\d\\d\\b)?)`;
