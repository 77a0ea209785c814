import { type DocumentName, type Link, SURE_FROM } from "../../contracts/knowledge/links.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import { simplified } from "../../language/script.js";
import type { DraftNode } from "../tree/node.js";
import { markDates } from "../validity/clauses/dates.js";
import { isSupposed } from "../validity/clauses/text.js";
import type { DayReader, OwnDays } from "../validity/own-days.js";
import { type FormEntry, Forms, REMOVED } from "./forms.js";
import { type AmendingInstruction, type Edit, pattern } from "./grammar/grammar.js";
import { DOC, PLACE, QUOTE } from "./grammar/marks.js";
import { type LooseContext, looseInstruction } from "./loose.js";
import { ancestorsOf, NewWording } from "./new-wording.js";
import { isSameName, moveTo, type NoticeScope, Numbers } from "./scope.js";
import { type Marked, markedOf } from "./sentences.js";
import { applyTimings, type Timing, timingsIn } from "./timings.js";

const STATED = 0.95;
const CARRIED = 0.85;
const GUESSED = 0.6;
/** How many nodes on a document that was named in passing may still be meant. */
const MENTION_NODES_MAX = 12;
const HISTORY =
  /^.{0,8}(?:修[订改](?:记录|历史)|版本(?:记录|历史)|变更记录|(?:revision|version|change|document) (?:history|log))/i;
const RENUMBERS = /(?:条文|条款|条)的?(?:顺序|序号)[^。]{0,12}(?<!不作?)(?:调整|顺延)|依次顺延|renumbered accordingly/i;
const CIRCULAR =
  /通[知告报]|公告|决[定议]|纪要|函|\b(?:notice|bulletin|circular|memo(?:randum)?|minutes|news|announcement)\b/i;
const CHANGE_NOTICE = /\b(?:change|amendment|variation|revision) (?:notice|bulletin|circular|memo)/i;
const HAS_WORDING: Array<Edit["action"]> = ["replaces", "inserts", "unclear", "leads"];

/** Reads a document's nodes in order, and keeps track of which document and clause they speak of. */
export class AmendmentReader {
  readonly links = new Map<DraftNode, Link[]>();
  private readonly titled: DocumentName[];
  /** The title says that something changes, and may not say what. */
  private tellsOfChange: boolean;
  private readonly isCircular: boolean;
  /** What the title or the last lead-in says is amended, and from when. */
  private amended: DocumentName[];
  private days: OwnDays = {};
  /** The last document that was named for another reason. */
  private mentioned: { document: DocumentName; isBasis: boolean; nodesLeft: number } | undefined;
  private readonly scopes = new Map<DraftNode, NoticeScope>();
  /** They count only if nothing more exact is found. */
  private readonly vague: Array<{ node: DraftNode; link: Link }> = [];
  private readonly numbers = new Map<string | null, Numbers>();
  private readonly forms = new Forms();
  private readonly timings: Timing[] = [];
  /** What the last change made. */
  private latest: Link[] = [];
  private renumbersAll = false;
  private open: NewWording | undefined;
  private previous: NoticeScope["previous"];
  /** The first item of the list of changes that a lead-in brings. */
  private led: DraftNode | "next" | undefined;
  /** The scope of a lead-in, while the clauses that it lists go on. */
  private list: NoticeScope | undefined;

  constructor(
    /** For an e-mail, the title is its subject line. */
    { title, isMail, guessesNames }: { title: string; isMail: boolean; guessesNames?: boolean },
    private readonly daysIn: DayReader,
    /** The document that a first reading found to be amended, without finding how. */
    foretold?: DocumentName,
  ) {
    const markedTitle = markedOf(title, undefined, guessesNames);
    const { grammar, marks, text } = markedTitle;
    this.titled = grammar.amendedIn(text, marks);
    this.amended = this.titled;
    const plain = simplified(title.normalize("NFKC"));
    const isRule = grammar.ruleTitle.test(plain);
    this.tellsOfChange = (grammar.cues.change.test(text) || CHANGE_NOTICE.test(plain)) && !isRule;
    this.isCircular = isMail || (CIRCULAR.test(plain) && !isRule);
    if (this.tellsOfChange || this.isCircular) this.noteMentions(text.slice(1), markedTitle);
    if (foretold) [this.tellsOfChange, this.mentioned] = [true, { document: foretold, isBasis: true, nodesLeft: 0 }];
  }

  get isAmending(): boolean {
    return this.amended.length > 0;
  }

  get isNotice(): boolean {
    return this.isAmending || this.tellsOfChange;
  }

  /** The clause numbers in it may be those of a document that it has named. */
  get isAboutAnother(): boolean {
    return this.isAmending || ((this.tellsOfChange || this.isCircular) && this.mentioned?.isBasis === false);
  }

  /** A notice may name its document only after its changes, as in 《X》其他条款不变. */
  get namedLate(): DocumentName | undefined {
    const sure = [...this.links.values()].flat().filter(({ confidence }) => confidence >= SURE_FROM);
    return !this.isAmending && sure.length === 1 && sure[0]?.action === "unclear" && !sure[0].clause.length
      ? sure[0].document
      : undefined;
  }

  /** False when the node neither makes a change nor holds new wording. */
  read(node: DraftNode, marked: Marked): boolean {
    const above = ancestorsOf(node);
    if (above.some(({ text }) => HISTORY.test(text))) return false;
    if (this.mentioned && !this.tellsOfChange && this.mentioned.nodesLeft-- <= 0) this.mentioned = undefined;
    this.renumbersAll ||= RENUMBERS.test(marked.text);
    const { open } = this;
    const quoted = open?.quoted(node);
    if (open && quoted) {
      open.take(node);
      if (!open.inQuote) this.open = undefined;
      if (!open.inQuote) this.readInstructions(node, quoted, open.scope);
      return true;
    }
    if (!pattern`${PLACE}`.test(marked.text)) this.list = undefined;
    const isWording = open?.continuesIn(node, marked) ?? false;
    const around = above.map((each) => this.scopes.get(each)).findLast(Boolean);
    const scope = {
      documents: [],
      places: [],
      ...this.days,
      ...around,
      ...this.list,
      previous: this.previous,
      ...(isWording && open?.isLeadIn && open.scope),
    };
    // New wording may itself say that something is raised or withdrawn, but it names no clause in doing so.
    const mayInstruct = !isWording || open?.isLeadIn || pattern`${DOC}|${PLACE}`.test(marked.text);
    const entry = this.forms.entryIn(node, this.isNotice || this.isCircular);
    if (entry) return this.readEntry(node, entry, scope);
    if (mayInstruct && this.readInstructions(node, marked, scope, { isWording: isWording && !open?.isLeadIn }))
      return true;
    if (isWording) open?.take(node);
    else this.open = undefined;
    return isWording;
  }

  /** A title or a lead-in that no change followed still tells that its document is amended. */
  finish(first: DraftNode | undefined): void {
    const unclear = { kind: "amends", action: "unclear", confidence: CARRIED } as const;
    const titled = this.titled.flatMap((document) =>
      first ? { node: first, link: { ...unclear, document, clause: [] } as Link } : [],
    );
    const all = [...this.links.values()].flat();
    for (const { node, link } of [
      ...this.vague.toSorted((a, b) => b.link.clause.length - a.link.clause.length),
      ...titled,
    ]) {
      const isMet = ({ document, clause, name, confidence }: Link): boolean =>
        (!link.name || link.name === name) &&
        confidence >= SURE_FROM &&
        isSameName(document, link.document) &&
        link.clause.every(({ number }, at) => clause[at]?.number === number);
      if (!all.some(isMet)) all.push(this.add(node, link));
    }
    applyTimings(this.timings, this.links);
    for (const link of all) if (this.renumbersAll || this.numbersOf(link.document).isAfresh) link.renumbers = true;
  }

  private add(node: DraftNode, link: Link): Link {
    getOrInsert(this.links, node, () => []).push(link);
    return link;
  }

  private numbersOf(document?: DocumentName): Numbers {
    const key = document?.title?.slice(-6) ?? document?.number ?? null;
    return getOrInsert(this.numbers, key, () => new Numbers());
  }

  private readEntry(node: DraftNode, { words, edit, day, document }: FormEntry, scope: NoticeScope): boolean {
    const days = this.daysIn(markDates(`from ${day?.normalize("NFKC").replace(/^[自从從于於]/, "")}`));
    Object.assign(scope, days);
    this.open = undefined;
    if (document && words) Object.assign(scope, { documents: [document], isMeant: true });
    else if (document) this.mentioned = { document, isBasis: false, nodesLeft: MENTION_NODES_MAX };
    if (!words) for (const link of this.latest) Object.assign(link, days);
    else if (!edit) return this.readInstructions(node, words, scope, { isItem: true });
    else {
      const isStated = moveTo(scope, words.text, words, node);
      // The row of a new clause has the number that the clause gets.
      const as = edit.action === "inserts" ? scope.places[0] : undefined;
      this.latest = this.make({ ...edit, as }, scope, node, isStated);
      return this.latest.length > 0;
    }
    return false;
  }

  private readInstructions(
    node: DraftNode,
    marked: Marked,
    scope: NoticeScope,
    given: Partial<LooseContext> = {},
  ): boolean {
    const { grammar, marks, text, sentences } = marked;
    const isHeading = this.readHeading(node, marked, scope);
    if (this.led === "next") this.led = node.kind === "item" || node.kind === "clause" ? node : undefined;
    const isSibling = this.led !== undefined && this.led.parent === node.parent && this.led.kind === node.kind;
    const isItem = isSibling && node.children.length === 0 && !grammar.closing.test(text);
    const inherited = { from: scope.from, until: scope.until };
    let last: { edit: Edit; links: Link[]; at: number } | undefined;
    const timed = new Set<string>();
    for (const [at, whole] of sentences.entries()) {
      const { timings, rest: sentence } = timingsIn(whole, marked, this.daysIn);
      const { isNotice, isCircular } = this;
      const setting = { isNotice, isCircular, isItem: isItem && at === 0, isWording: false, ...given };
      if (!sentence) timed.add(whole);
      const parts = this.instructionsIn(sentence, marked, scope, setting);
      const edits = parts.flatMap(({ said }) => said?.edits ?? []);
      // In "moved from 31 March to 30 April", the days are the words that change.
      const daysIn = (words: string): OwnDays =>
        this.daysIn(
          markDates(edits.reduce((left, edit) => left.replace(edit.old ?? "", "").replace(edit.new ?? "", ""), words)),
        );
      for (const { part, said } of parts) {
        if (last?.edit.takesRest) break;
        this.noteMentions(part, marked);
        const isStated = moveTo(scope, said?.about ?? part, marked, node);
        if (!said) continue;
        const own = daysIn(part);
        Object.assign(scope, inherited, own.from ? own : daysIn(sentence));
        for (const edit of said.edits) {
          const links = this.make(edit, scope, node, isStated);
          if (links.length && !edit.isGuess) last = { edit, links, at };
        }
      }
      for (const timing of timings) {
        if (timing.items.length || timing.isGeneral || !last || last.edit.action === "leads") this.timings.push(timing);
        else for (const link of last.links) Object.assign(link, timing.days);
      }
    }
    if (this.isAboutAnother && REMOVED.test(text.replace(/:$/, "")) && !scope.places.length)
      this.scopes.set(node, { ...scope, listed: { action: "repeals" } });
    // A heading or a lead-in may give the day of the changes under it.
    const headed = !last && this.isNotice && node.children.length > 0 ? this.daysIn(markDates(text)) : {};
    if (headed.from) {
      this.scopes.set(node, Object.assign(scope, headed));
      this.open = undefined;
    }
    const leads = isHeading || last?.edit.action === "leads" || last?.edit.action === "renumbers";
    if (leads || (scope.leadIn === node && (node.kind === "section" || /[:—-]$/.test(text))))
      this.scopes.set(node, scope);
    else if (last) this.scopes.set(node, { ...scope, places: [] });
    if (!last) return isHeading || (timed.size === sentences.length && this.isNotice);
    this.latest = last.links;
    this.previous = scope.places.at(-1);
    if (last.edit.action === "leads" && /[:—]$/.test(text)) this.led = "next";
    const { edit, links, at } = last;
    const rest = edit.takesRest
      ? sentences
          .slice(at)
          .join(" ")
          .replace(/^.*?[:—]/, "")
      : sentences
          .slice(at + 1)
          .filter((each) => !grammar.closing.test(each) && !timed.has(each))
          .join(" ");
    if (edit.takesRest || edit.action === "replaces")
      for (const link of links) link.new ??= marks.words(rest) || undefined;
    const runsOn = HAS_WORDING.includes(edit.action) && (marks.isOpen || !edit.isQuoted);
    this.open = runsOn ? new NewWording(node, links, scope, marks.isOpen) : undefined;
    return true;
  }

  /** A sentence's parts, each with what it says to do. */
  private instructionsIn(
    sentence: string,
    marked: Marked,
    { listed }: NoticeScope,
    setting: LooseContext,
  ): Array<{ part: string; said?: AmendingInstruction }> {
    const { grammar, marks } = marked;
    if (isSupposed(sentence) && !pattern`${PLACE}.*${QUOTE}`.test(sentence)) return [{ part: sentence }];
    const parts = grammar.partsOf(sentence).map((part) => {
      const isListed = listed && pattern`${PLACE}`.test(part);
      return {
        part,
        said: grammar.instructionIn(part, marks) ?? (isListed ? { about: part, edits: [listed] } : undefined),
      };
    });
    const isUnread = !parts.some((each) => each.said) && !pattern`; ?${PLACE}`.test(sentence);
    const whole = isUnread ? looseInstruction(sentence, marked, setting) : undefined;
    if (whole) return [{ part: sentence, said: whole }];
    // Beside a change that is read, one on another clause may be in words that are not known.
    return parts.map(({ part, said }) => ({
      part,
      said:
        said ?? (!isUnread && pattern`^${PLACE}.{3}`.test(part) ? looseInstruction(part, marked, setting) : undefined),
    }));
  }

  private noteMentions(part: string, { grammar, marks }: Marked): void {
    for (const { document, before, after } of marks.mentionsIn(part)) {
      if (grammar.cues.intact.test(after)) continue;
      const isBasis = grammar.basis.test(before);
      if (typeof document === "object" && (!isBasis || (this.mentioned?.isBasis ?? true)))
        this.mentioned = { document, isBasis, nodesLeft: MENTION_NODES_MAX };
    }
  }

  /** In a decision that amends several documents, a heading may be just the name of the next. */
  private readHeading(node: DraftNode, { grammar, marks, text }: Marked, scope: NoticeScope): boolean {
    const bare = pattern`^${DOC}:?$`.test(text) ? marks.of(text).document : undefined;
    const isTitle = node.kind === "section" || (node.kind === "paragraph" && !this.isAmending && !/[。.:;]/.test(text));
    const named = typeof bare === "object" && this.isAmending ? [bare] : isTitle ? grammar.amendedIn(text, marks) : [];
    if (named.length === 0) return false;
    this.amended = named;
    Object.assign(scope, { documents: named, isMeant: true });
    return true;
  }

  private make(edit: Edit, scope: NoticeScope, node: DraftNode, isStated: boolean): Link[] {
    if (edit.isGuess && !this.isNotice && !scope.documents.length && !scope.places.length) return [];
    if (edit.isListed) this.list = { ...scope, isMeant: true, listed: { ...edit, isListed: false } };
    const links = this.linksFor(edit.isListed ? { action: "leads" } : edit, scope, node, isStated);
    const sure = links.filter(({ confidence }) => confidence >= SURE_FROM);
    const leads = edit.action === "leads" || edit.isListed;
    if (leads || edit.action === "overrides") this.vague.push(...sure.map((link) => ({ node, link })));
    else if (edit.action !== "renumbers") for (const link of links) this.add(node, link);
    this.tellsOfChange ||= this.isCircular && sure.length > 0;
    if (isStated && sure.length) {
      scope.isMeant = true;
      // What follows is about the document that was last changed, unless the title says which.
      if (leads || (this.titled.length !== 1 && scope.places.length))
        this.amended = leads ? scope.documents : scope.documents.slice(-1);
    }
    if (leads && sure.length && scope.places.length === 0) this.days = { from: scope.from, until: scope.until };
    return leads ? sure : links;
  }

  private documentsOf(
    { documents, places, isMeant, isElsewhere }: NoticeScope,
    isStated: boolean,
    { as }: Edit,
  ): [DocumentName[], number] {
    if (isElsewhere) return [[], 0];
    if (isStated) return [documents, STATED];
    if (documents.length && (isMeant || places.length)) return [documents, CARRIED];
    if (this.isAmending) return [this.amended, this.amended.length > 1 ? GUESSED : CARRIED];
    if (!this.mentioned) return [[], 0];
    return [[this.mentioned.document], !this.mentioned.isBasis && (places.length || as) ? CARRIED : GUESSED];
  }

  /** The title may give a number that the text leaves out. */
  private fullName(document: DocumentName): DocumentName {
    const known = [...this.amended, ...this.titled].find((other) => isSameName(other, document));
    const title =
      (known?.title?.length ?? 0) > (document.title?.length ?? 0) && !document.number ? known?.title : document.title;
    return { title: title ?? known?.title ?? null, number: document.number ?? known?.number ?? null };
  }

  private linksFor(edit: Edit, scope: NoticeScope, node: DraftNode, isStated: boolean): Link[] {
    const { action: said, as, takesRest: _, isQuoted: __, isListed: ___, isGuess: ____, ...detail } = edit;
    const { from, until, leadIn, places } = scope;
    const [documents, sureness] = this.documentsOf(scope, isStated, edit);
    const confidence = edit.isGuess ? GUESSED : sureness;
    const names = documents.filter((each, at) => documents.findIndex((other) => isSameName(other, each)) === at);
    return names.flatMap((named) => {
      const document = this.fullName(named);
      const own = places.filter((place) => names.length === 1 || isSameName(place.document ?? named, named));
      if (places.length && !own.length) return [];
      return this.numbersOf(document)
        .placesOf(edit, own)
        .flatMap((place): Link[] => {
          const isPlaced = place.clause.length > 0 || Boolean(place.name ?? edit.subject);
          if (said === "repeals" && !isPlaced && !isStated) return [];
          const isVague = said === "leads" || said === "overrides" || said === "renumbers";
          const action = isVague || (!isPlaced && (said === "repeals" || said === "replaces")) ? "unclear" : said;
          const hasLeadIn = leadIn && leadIn !== node && own.length > 0 && leadIn.kind !== "section";
          const kind = action === "repeals" ? "repeals" : "amends";
          const context = { document, leadIn: hasLeadIn ? leadIn.id : undefined, from, until, confidence };
          return [{ kind, action, ...detail, ...place, as: as?.clause.at(-1)?.number, ...context }];
        });
    });
  }
}
