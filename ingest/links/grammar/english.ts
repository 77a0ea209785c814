import type { DocumentName } from "../../../contracts/knowledge/links.js";
import { ENGLISH_CARDINAL } from "../../../language/numerals.js";
import { MONTH_NAMES } from "../../text/months.js";
import { DATE } from "../../validity/clauses/dates.js";
import { markEnglish } from "./english-mentions.js";
import { type AmendingInstruction, type Edit, type Grammar, pattern } from "./grammar.js";
import { DOC, type Marks, PLACE, QUOTE } from "./marks.js";

const NAMED = `(?:${DOC}|${PLACE})`;
const IS =
  "(?:is|are|(?:shall |will )?be|has been|have been)(?: (?:hereby|further|also|each|now|both|therefore|temporarily))*";
/** The words between a verb and its quotation, as in "inserting in lieu thereof the words". */
const GAP = "[^\\ue000-\\ue3ff]{0,70}?";
const WORDS = "(?:the (?:\\w+ ){1,2})?";
const STRIKES = "(?:strik(?:e|ing)(?: out)?|delet(?:e|ing)|omit(?:ting)?|remov(?:e|ing))";
const ADDS = "(?:insert(?:s|ing)?|add(?:s|ing)?)";
const ENDED =
  "(?:deleted|revoked|repealed|rescinded|withdrawn|removed|omitted|struck(?: out)?|taken out|stricken|cancell?ed|suspended|abolished|discontinued)";
const MOVES = `(?:${IS} (?:increased|raised|reduced|lowered|decreased|cut|changed|extended|shortened|amended|revised|adjusted|moved|updated|corrected)|(?:will )?(?:increase|rise|fall|drop|change|decrease|move)s?|(?:go(?:es)?|will go) (?:up|down))`;
const VALUE =
  "(.{1,60}?)(?=[,;](?!\\d)|\\.?$| (?:with effect|effective|from|as of|starting|on \\d|in|for|and|until|because)\\b| \\()";

/** Each has its old words in the group `old`, and its new ones in `new`. */
const SWAPS = [
  `\\bfor ${WORDS}(?<old>${QUOTE})${GAP}(?:substitute|read)d?:? ${WORDS}(?<new>${QUOTE})`,
  `\\bsubstitut(?:e|ing) ${WORDS}(?<new>${QUOTE}) for ${WORDS}(?<old>${QUOTE})`,
  `\\b${STRIKES} ${GAP}(?<old>${QUOTE})${GAP}(?:insert|substitut|add|replac)${GAP}(?<new>${QUOTE})`,
  `\\b(?:replac|chang)(?:es?|ing) ${GAP}(?<old>${QUOTE})${GAP}\\b(?:with|by|to) ${WORDS}(?<new>${QUOTE})`,
  `(?<old>${QUOTE})${GAP}(?:(?:replaced|substituted) (?:by|with)|(?:changed|amended|corrected|updated) to(?: read)?|read as|should read|now reads|becomes):? ${WORDS}(?<new>${QUOTE})`,
  `\\b${ADDS} ${WORDS}(?<added>${QUOTE}),? (?:immediately )?(?<side>after|before) ${WORDS}(?<old>${QUOTE})`,
  `\\b(?<side>after|before) ${WORDS}(?<old>${QUOTE})(?: in [^,]{1,20}?)?,? (?:${ADDS} |there (?:is|shall be) (?:inserted|added) )?${WORDS}(?<added>${QUOTE})`,
  `(?<old>${QUOTE})${GAP}${ENDED}${GAP}(?<new>${QUOTE})${GAP}(?:inserted|substituted)`,
  `\\b${STRIKES} ${WORDS}(?<old>${QUOTE})`,
  `(?<old>${QUOTE})(?: in ${PLACE})? ${IS} ${ENDED}`,
].map((source) => new RegExp(source, "gi"));
const FIGURE_CHANGES = [
  pattern`^(?<about>.*?) ${MOVES}(?: by \S+)?,? from (?<old>.{1,60}?) to (?<new>${VALUE})`,
  pattern`^(?<about>.*?) ${MOVES} to (?<new>${VALUE})(?:,? from (?<old>[^,;]{1,30}?)(?=[,;]|\.?$))?`,
  pattern`\b(?:increases|raises|reduces|lowers|cuts|changes|extends|shortens|(?:are|have) (?:rais|increas|reduc|chang)(?:ing|ed)) (?<about>.{3,120}?) (?:from (?<old>.{1,60}?) )?to (?<new>${VALUE})`,
  pattern`^(?<about>.*?) (?:(?:is|are) now|will be|becomes?) (?<new>.{1,60}?),? \(?(?:instead of|rather than|previously|formerly|(?:up|down) from|not|was) (?<old>[^,;)]{1,30}?)(?=[,;)]|\.?$)`,
  pattern`^(?<about>.*?) (?:is|are) now (?<new>${VALUE})`,
  pattern`\bfor (?<old>[^,;]{1,40}?),? substitute (?<new>${VALUE})`,
  pattern`^(?<about>.*${NAMED}.*?,) (?<old>[^,;]{0,20}\d[^,;]{0,20}?) ${IS} replaced (?:by|with) (?<new>${VALUE})`,
];
const REPLACES = [
  pattern`^(?<about>.*${PLACE}),?(?: in its entirety)? (?:${IS} (?:(?:${ENDED} and )?(?:replaced|superseded|substituted|restated|rewritten)|(?:amended|revised|changed|updated)(?: and restated)?(?: in its entirety)? to (?:read|say|state|provide))|(?:now|shall|will)(?: now| henceforth)? (?:reads?|says?))\b(?<rest>.*)`,
  pattern`\b(?:replac(?:es?|ing)|supersedes?|overrides|restates) (?:all of |the (?:text|whole|wording) of )?(?<about>${PLACE}(?: and ${PLACE})*)(?<rest>.*)`,
  pattern`\bfor (?<about>${PLACE}),? (?:there (?:is|are|shall be) )?substitute(?<rest>.*)`,
  pattern`\b(?:revis|amend|restat)(?:e|ing) (?<about>${PLACE}) to read(?<rest>.*)`,
  pattern`\b${STRIKES} (?<about>${PLACE})[^\ue800-\uebff]{0,30} and (?:insert|substitut|replac)(?<rest>.*)`,
];
const REPEALS = [
  pattern`^(?<about>.*${NAMED}.*?),? (?:${IS} ${ENDED}|(?:shall |will )?(?:no longer (?:appl(?:y|ies)|ha(?:s|ve) effect)|ceases? to (?:apply|have effect))|(?:is|are|shall be) of no (?:further )?(?:force|effect)|(?:is|are) no longer (?:in (?:force|effect)|valid))\b(?<rest>.*)`,
  pattern`\b(?:${STRIKES}|deletes|removes|(?:revok|repeal|rescind|withdraw|cancel|suspend)(?:e|e?s|ing)?) (?:therefrom )?(?<about>(?:the [^,;]{1,60} (?:of|in) )?${PLACE}(?: and ${PLACE})*|the [^,;]{1,60} (?:of|in|from) ${DOC})(?<rest>.*)`,
];
const LEAD_IN = pattern`${NAMED}.{0,80}\b${IS} (?:amended|revised|modified|changed|updated|varied|supplemented)\b|\b(?:amends?|amending|modifies|revises|varies|updates|changes|(?:are|'re|have|has|'ve) (?:chang|updat|revis|amend|tweak)(?:ing|ed)) ${NAMED}|^(?:document|policy|procedure)s? (?:affected|amended|changed)\W+${DOC}|(?<!\bno (?:\w+ )?)\b(?:changes?|amendments?|revisions?|updates?|corrections?|tweaks?|edits?) (?:\w+ ){0,3}to ${NAMED}|${DOC} changes(?: on | from | as |:)`;
const OTHERWISE = pattern`\b(?:other|rest of|remainder of).{0,40}${DOC}.{0,30}\b(?:unchanged|unaffected|remains?|continues?)\b|${DOC}.{0,20}\botherwise (?:unchanged|unaffected)|\b(?:supersedes?|replaces?|overrides?|prevails? over) ${DOC},? (?:only )?(?:where|to the extent|except|for (?!all|every))`;
const UNDONE = pattern`\b(?:may|might|could|would|cannot|can|not|never|was|were|propos\w+ to) (?:be |have been )?(?:amend|revis|chang|replac|delet|revok|repeal|remov|withdraw|increas|reduc|add|insert)|^(?:if|when|whenever|unless|nothing|should)\b`;
const IS_DATE = pattern`\d (?:${MONTH_NAMES})\b|\b(?:${MONTH_NAMES}) \d|\d{4}-\d\d-`;
const DAY = pattern`\b(?:with effect from|effective|from|as of|starting|on) (?:\d\w{0,3} \w+|\w+ \d\w{0,3}),?(?: \d{4})?,?`;

const FIGURE = pattern`\d|\b${ENGLISH_CARDINAL}\b`;

function subjectOf(text: string, marks: Marks): Pick<Edit, "subject"> {
  const bare = text
    .replace(DAY, "")
    .replace(new RegExp(`(?:(?:set out|given|stated) )?\\b(?:in|of|under|from) ${NAMED}`, "gi"), "");
  const subject = marks.words(bare).replace(/^(?:(?:the|and|in|also)\b|\W)+|\W+$/gi, "");
  return subject.length > 2 ? { subject } : {};
}

function swaps(part: string, marks: Marks): Edit[] {
  const edits: Edit[] = [];
  let left = part;
  for (const swap of SWAPS) {
    for (const { 0: whole, groups = {} } of left.matchAll(swap)) {
      const [old = "", added] = [groups.old, groups.added].map(
        (each) => each && marks.words(each).replace(/[,.]$/, ""),
      );
      const beside = added && (/after/i.test(groups.side ?? "") ? `${old} ${added}` : `${added} ${old}`);
      edits.push({ action: "substitutes", old, new: beside ?? marks.words(groups.new ?? "").replace(/[,.]$/, "") });
      left = left.replace(whole, "");
    }
  }
  return edits;
}

function wordingOf(rest: string, marks: Marks): Pick<Edit, "new" | "isQuoted" | "takesRest"> {
  const quote = pattern`${QUOTE}`.exec(rest)?.[0];
  return quote ? { new: marks.words(quote), isQuoted: true } : { takesRest: /[:—]/.test(rest) };
}

function firstOf(patterns: RegExp[], part: string): Record<string, string | undefined> | undefined {
  return patterns.map((each) => each.exec(part)?.groups).find(Boolean);
}

function insertion(part: string, marks: Marks): AmendingInstruction | undefined {
  const [instruction = ""] = part.split(":");
  const adds = pattern`(?:^|\bby |${NAMED},? |\bend,? )${ADDS}\b|^added ${PLACE}|\bnew ${PLACE}$|\b${IS} (?:added|inserted)\b|^(?:there(?: is|\Ws) )?(?:a )?new ${PLACE}(?:$| [-–—] | reads| says| ${QUOTE})`;
  if (!adds.test(instruction) || !pattern`${NAMED}|${QUOTE}|following|\bnew\b`.test(part)) return undefined;
  const [numbered = "", as] =
    pattern`\b(?:new|as|added|${ADDS}) (${PLACE})|^(${PLACE})(?= ${IS} (?:added|inserted))`.exec(instruction) ?? [];
  const mention = marks.mentionsIn(as ?? numbered)[0];
  const document = mention?.document ? marks.mention({ document: mention.document, places: [] }) : "";
  const side = pattern`\b(after|following|before) ${PLACE}`.exec(instruction)?.[1];
  const position = side ? (/before/i.test(side) ? "before" : "after") : undefined;
  const edit: Edit = { action: "inserts", position, as: mention?.places[0], ...wordingOf(part, marks) };
  return { about: instruction.replace(numbered, document), edits: [edit] };
}

function figureChange(part: string, marks: Marks): AmendingInstruction | undefined {
  const found = firstOf(FIGURE_CHANGES, part);
  if (
    !found?.new ||
    !(found.old ? marks.words(found.new) : FIGURE.test(marks.words(found.new))) ||
    /^(?:read|include|reflect|add|provide|clarify)\b/i.test(found.new)
  )
    return undefined;
  const { about = "", new: words } = found;
  // In "rises from 1 June to £50", the day is not the old figure.
  const old = found.old && IS_DATE.test(found.old) === IS_DATE.test(words) ? marks.words(found.old) : undefined;
  return { about: part, edits: [{ action: "substitutes", old, new: marks.words(words), ...subjectOf(about, marks) }] };
}

function repeal(part: string, marks: Marks): AmendingInstruction | undefined {
  if (pattern`\bfollowing (?:sections|clauses|paragraphs|articles|provisions|rules)\b.* ${IS} ${ENDED}`.test(part))
    return { about: part, edits: [{ action: "repeals", isListed: true }] };
  const { about, rest = "" } = firstOf(REPEALS, part) ?? {};
  if (!about || /\bcop(?:y|ies) of\b/i.test(about)) return undefined;
  if (pattern`${PLACE}`.test(about) && pattern`\band\b.{0,60}: ?${QUOTE}`.test(rest))
    return { about, edits: [{ action: "replaces", ...wordingOf(rest, marks) }] };
  const subject = subjectOf(about.replace(/^.*[,:] (?=.)/, ""), marks);
  const hasPlace = pattern`${PLACE}`.test(about);
  // The repeal of a whole document is part of its validity.
  const isLimited = /^,? (?:only )?(?:to|for|in part|in ?so ?far|except|with respect|as to)\b/i.test(rest);
  if (!hasPlace && !isLimited && !pattern`(?<!place )\b(?:of|in|from|under) ${DOC}`.test(about)) return undefined;
  const isPart =
    isLimited || (hasPlace && pattern`\b(?:sentence|words?|reference|proviso|line)s? .*${PLACE}`.test(about));
  const suspends = /suspend/i.test(part) || undefined;
  const whole = pattern`\b(?:of|in) ${PLACE}`.test(about) || !hasPlace ? subject : {};
  return {
    about: hasPlace ? part.replace(rest, "") : about,
    edits: [isPart ? { action: "unclear" } : { action: "repeals", suspends, ...whole }],
  };
}

function instructionIn(part: string, marks: Marks): AmendingInstruction | undefined {
  if (UNDONE.test(part)) return undefined;
  const edits = swaps(part, marks);
  if (edits.length) return { about: part, edits };
  const { about, rest = "" } = firstOf(REPLACES, part) ?? {};
  if (about && !/^ (?:by|with) [^:]{0,20}\d[^:]{0,20}$/.test(rest)) {
    const isPart = pattern`\b(?:sentence|words?|figure|rate|amount|limit)s? [^,]*${PLACE}`.test(about);
    const headingOnly = pattern`\b(?:heading|title) (?:of|to) ${PLACE}`.test(about) || undefined;
    const before = part.slice(0, part.length - rest.length);
    return {
      about: before,
      edits: [{ action: isPart ? "unclear" : "replaces", headingOnly, ...wordingOf(rest, marks) }],
    };
  }
  const [, moved] = pattern`^(.*?)\b(?:re(?:number|designat|letter))\w+(.*?)(?: as .*)?$`.exec(part) ?? [];
  const read = insertion(part, marks) ?? figureChange(part, marks) ?? repeal(part, marks);
  if (read || moved !== undefined) return read;
  const partial = (pattern`\b(?:replaces|supersedes|overrides) (the [^,;]{1,60} (?:of|in) ${NAMED})`.exec(part) ??
    pattern`\b(the [^,;]{1,60} (?:of|in) ${DOC}) ${IS} (?:replaced|superseded)`.exec(part))?.[1];
  if (partial) return { about: partial, edits: [{ action: "replaces", ...subjectOf(partial, marks) }] };
  if (OTHERWISE.test(part)) return { about: part, edits: [{ action: "overrides" }] };
  return LEAD_IN.test(part) ? { about: part, edits: [{ action: "leads" }] } : undefined;
}

function amendedIn(title: string, marks: Marks): DocumentName[] {
  const change =
    "(?:amendments?|amending|changes?|revisions?|updates?|addendum|corrigendum|variation|side letter|rider|corrections?)";
  if (/\b(?:proposed|faq|questions|summary|guide to)\b/i.test(title)) return [];
  const cited =
    pattern`(?:\b${change}\b.{0,24}?(?: to| of|:| [-–—])|\bamending) ((?:${NAMED}(?:,? and |, )?)+)`.exec(title) ??
    pattern`^(${DOC})\W{1,3}(?:\w+ )?${change}(?: No\.)?(?: ?\d+)?\)?(?:(?:[,:]| [-–—(]) ?(?:\d+ )?(?:\w+ )?\d{4}\)?)?$`.exec(
      title,
    );
  return marks.mentionsIn(cited?.[1] ?? "").flatMap(({ document }) => (typeof document === "object" ? document : []));
}

const NEXT = `,? and (?=(?:in |after )?${PLACE} |by \\w+ing )|, (?=by \\w+ing |in ${PLACE})`;

export const english: Grammar = {
  mayLink: /[A-Za-z]{3}|§/,
  mark: markEnglish,
  sentenceEnd: /(?<=(?<!\b(?:No|Nos|Inc|Ltd|[A-Za-z]))[.!?]) (?=[A-Z(\ue400-\uebff])/,
  partsOf: (sentence) =>
    sentence.split(
      new RegExp(
        `; (?:and )?|(?<=\\b(?:(?:is|are) (?!(?:hereby )?ordered)|by \\w+ing ).{3,300})(?:${NEXT})(?!by (?:insert|substitut))`,
      ),
    ),
  instructionIn,
  cues: {
    change:
      /(?<!as )\b(?:amend|chang|revis|updat|replac|increas|rais|reduc|lower|extend|shorten|correct|withdraw|delet|remov|abolish|introduc|scrap|discontinu|var[iy]|reword|rewrit|recast|swap|alter(?!nat)|modif|tweak|bump|relax|tighten)\w*|\b(?:new|now|instead|henceforth|no longer|rises?|goes (?:up|down)|please read|from now|to read|should (?:read|say)|becomes?)\b/i,
    changed: pattern`${DOC} (?:(?:was|were|has|have) (?:amended|revised|updated|changed)|(?:is|are) changing|will change|wrongly|incorrectly)\b|\ban? (?:amendment|revision) of ${DOC}`,
    intact: /^ (?:(?:is|are|remains?) (?:unchanged|unaffected)|(?:has|have|does|do) not change)/i,
    addition: /\b(?:add|insert)(?:s|ed|ing)?\b/i,
    none: /\b(?:unchanged|unaffected|no changes?|as before|not (?:be )?(?:chang(?:ed|ing)|amended|affected)|(?:remains?|continues?|stays?|stands?)|still appl\w+|propos\w+|renumbered|redesignat\w+|may be)\b/i,
    removal: pattern`^(?:from [^,]{1,20}, )?(?:(?:we(?:'ve|'re| have| are) )?(?:forget|dropp?|scrapp?|delet|remov|ignor|disregard|retir|withdraw)\w* ${PLACE}|${PLACE}\W+(?:(?:is|are|has|have|been|now|being|will|be|hereby) )*(?:${ENDED}|delete|remove|dropped|scrapped|retired|gone|out|goes|go|lapses|falls away|void|spent))(?: (?:altogether|entirely|in full|completely))?(?:[.,;:!]| [-–—(]|$| (?:as|because|from) )`,
    ahead: /\b(?:(?:the|as) follow(?:ing|s)|below)\b/i,
    newFirst: /\b(?:instead of|in place of|rather than|replaces|for|where)\b/i,
  },
  timing: {
    pieceEnd: pattern`(?<=;)|(?=,? (?:but|except|apart from|while|whereas)\b|,? and (?:${PLACE}|the (?:rest|others?))(?<=\d.{0,40}))`,
    starts: pattern`^(?:\W|(?:and|but|except|for|apart|from|while|whereas|unless|otherwise|stated|all|both|of|the|this|these|that|those|it|they|one|other|others|rest|remaining|above|everything|else|new|changes?|amendments?|revisions?|wording|to|in|which|only)\b)*(?:(?:will |shall |does not |do not |won't )?(?:takes? effect|ha(?:s|ve) effect|comes? in(?:to \w+)?|appl(?:y|ies)|starts?|begins?|kicks? in|go(?:es)? live|(?:is|are|becomes?) effective|(?:is|are) (?:deferred|delayed|postponed|held \w+|put \w+))(?: later,?| only)?(?: on| from| until| to| as of)?|(?<=${PLACE} )(?:on|from)) ${DATE}|\b(?:changes|variations|amendments|revisions)\b[^{;]{0,40}\b(?:take effect|come in|apply|start|are effective)\b[^{;]{0,36}${DATE}|^${PLACE} (?:has immediate effect|(?:takes? effect|appl(?:y|ies)) (?:immediately|at once|now))`,
    general: /\b(?:all|both|these|they|others?|rest|remaining|above|everything|changes|amendments)\b/i,
    aside: /^,? ?(?:except|apart from)\b/i,
  },
  ruleTitle: /\b(?:policy|procedures?|standard|handbook|guide(?:lines)?|manual|process)$(?<!\b(?:to|of|:) .*)/i,
  amendedIn,
  basis:
    /\b(?:under|pursuant to|in accordance with|according to|as required by|(?:vested|conferred)[^.]{0,40}|amended by|see|per|consistent with) $/i,
  closing:
    /^(?:this \w+ (?:takes|comes|is effective|shall)|effective(?: date)?\b|all other|the rest of|everything else|no other|nothing else|(?:for |any |send )?questions|please|signed|issued|approved by|regards|thank|general provisions)/i,
  limits: [
    /\b(?:notwithstanding|despite|regardless of|irrespective of|in spite of|(?:exception|derogation) (?:to|from)|(?:exempt(?:ed)?|excluded) from|not (?:count(?:ed)? towards?|subject to|bound by|covered by|limited by)|(?:need not|do(?:es)? not (?:need|have) to) (?:follow|comply with|meet)|takes? precedence over|prevails? over|nothing in)(?: (?:anything in|the \w+(?: \w+){0,2} (?:of|in)))? $/i,
    /^,? (?:(?:do(?:es)?|shall|will) not (?:apply|cover|extend|prevent)|(?:is|are) (?:waived|not applicable)|(?:only appl(?:y|ies)|appl(?:y|ies) only))\b/i,
  ],
  yields: [
    /(?<!not )\b(?:subject to|(?:except|save|unless|other than)\b[\w ]{0,30} (?:in|by|under)|unless|except (?:as|where)|but see)(?: the \w+ (?:of|in))? $/i,
    /^\b$^/,
  ],
  sends: /\b(?:see|under|in|per|to|with|follows?|by|consult|read|of)(?: also)? $/i,
  contrary:
    /^(?:however|but|except(?:ions?:| that| for| where| when)|provided(?:,? however,?)? that|as an exception|nevertheless)\b|^exceptions?:|^(?:the (?:above|foregoing)|this|these|that)(?: (?:rule|limit|requirement|restriction|cap|ban)s?)? (?:do(?:es)?|shall|will) not apply/i,
  above:
    /\b(?:notwithstanding|despite|in spite of|regardless of|exception to|exempt from) (?:the|this|that|these) (?:\w+ ){0,3}?(?:above|foregoing|rules?|limits?|ban|restrictions?|requirements?)\b/i,
  allows:
    /^(?!.*\b(?:must|shall)\b)(?=.*\b(?:if|where|while|when|provided|during|with|without|who)\b).*\b(?:(?<!only .{0,60}|who )(?:may|can)(?! not| only| be (?:asked|required))|need not|do(?:es)? not (?:need|have|count)|no \w+(?: \w+)? (?:is|are) (?:charged|due|needed|required|payable)|never (?:lapses?|expires?)|(?:is|are) (?:still |also )?(?:unaffected|waived|allowed|permitted|welcome|exempt|free))\b/i,
  exempts: [
    /\b(?:notwithstanding|despite|exception to) the (?:rule|limit|ban|restriction)s? (?:on|about|for) ([^,;.]{3,40})/i,
    /\b(?:excluded from|exempt(?:ed)? from|not (?:eligible for|entitled to|subject to|bound by)|ineligible for) ([^,;.]{3,40}?)(?= because| if| when| while| until|[,;.]|$)/i,
    /^([^,;.]{3,40}?) (?:do(?:es)? not apply (?:to|in|during|when)|is waived)/i,
  ],
};
