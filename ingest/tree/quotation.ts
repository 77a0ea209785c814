const CHANGE =
  /(?:修改|修订|修訂|修正|调整|調整|变更|變更|改|替换|替換)[为為]|(?:增加|新增|增设|插入).{0,40}[条條款项項章节]|\b(?:to read|(?:amended|replaced|substituted|inserted|added|revised)\b.{0,80}\b(?:follow(?:s|ing)|with|by|read)|(?:insert|substitute|add|replace)\b.{0,80}\b(?:section|article|clause|paragraph|following)|(?:section|article|clause|paragraph)\b.{0,80}\b(?:inserted|added|substituted|substitute|insert|reads))\b/i;
const REMOVAL =
  /删去|删除|刪除|废止|廢止|\b(?:is|are) (?:hereby )?(?:repealed|deleted|revoked|omitted|withdrawn)\b|^(?:Delete|Omit)\b/;
/** "Prices are replaced by these:" changes no document. */
const PART_NAMED =
  /[\d一二两三四五六七八九十百][)）]? ?(?:[条條款项項章节節点]|部分)|附[件录表]|[》”]|\b(?:sections?|articles?|clauses?|(?:sub)?paragraphs?|subsections?|rule|item|chapter|part|annex|appendix|schedule|table|step)\b|§/i;
/** How a decision speaks of itself, after its changes. */
export const OWN_VOICE =
  /^(?:本(?:决定|決定|通知|公告|修正案)|此外|其[他余餘].{0,8}不[变變]|特此|(?:This|These) (?:notice|amendments?|decision|changes?|order)\b|All other\b)/i;

export const OPENING_MARK = /^[“「『"]/;

/** Each paragraph of a long quotation opens it again, and only the last closes it. */
function leavesOpen(text: string, wasOpen: boolean): boolean {
  let depth = wasOpen && !OPENING_MARK.test(text) ? 1 : 0;
  for (const [mark] of text.matchAll(/[“”「」『』"]/g))
    depth = Math.max(0, depth + (/[“「『]/.test(mark) || (mark === '"' && depth === 0) ? 1 : -1));
  return depth > 0;
}

/** Follows the new wording that an amending line brings in the lines after it. */
export class OpenQuotation {
  private isMarked: boolean;

  private constructor(private isOpen: boolean) {
    this.isMarked = isOpen;
  }

  /** `text` is a line without its own number. */
  static after(text: string): OpenQuotation | undefined {
    if (!CHANGE.test(text) || !PART_NAMED.test(text)) return undefined;
    const isOpen = leavesOpen(text, false);
    return isOpen || /[:：—]$/.test(text) ? new OpenQuotation(isOpen) : undefined;
  }

  /** Whether the next line is part of it. `resumes` says that its number follows on from the document's own. */
  takes(text: string, resumes: boolean): boolean {
    const opens = OPENING_MARK.test(text);
    const isNextChange = (CHANGE.test(text) || REMOVAL.test(text)) && PART_NAMED.test(text);
    const goesOn = this.isMarked ? this.isOpen : !(isNextChange || OWN_VOICE.test(text));
    if (!opens && (resumes || !goesOn)) return false;
    this.isMarked ||= opens;
    this.isOpen = leavesOpen(text, this.isOpen);
    return true;
  }
}
