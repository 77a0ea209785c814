import type { Link } from "../../contracts/knowledge/links.js";
import type { DraftNode } from "../tree/node.js";
import type { NoticeScope } from "./scope.js";
import { type Marked, markedOf } from "./sentences.js";

const UNQUOTED_NODES_MAX = 60;
/** Enough to show what a notice is about, where no more can be told. */
const UNCLEAR_NODES_MAX = 4;
const OPENS_QUOTE = /^\s*(?:[-•*] )?(?=[“「"]|``|‘‘)/;

export function ancestorsOf({ parent }: DraftNode): DraftNode[] {
  return parent ? [...ancestorsOf(parent), parent] : [];
}

/** The new wording of a change, as it runs on into the nodes after the one that makes it. */
export class NewWording {
  private readonly taken: DraftNode[] = [];

  constructor(
    private readonly opener: DraftNode,
    private readonly links: Link[],
    readonly scope: NoticeScope,
    public inQuote: boolean,
  ) {}

  /** A lead-in has no wording of its own, so what follows it may be instructions. */
  get isLeadIn(): boolean {
    return this.links.every(({ action }) => action === "unclear");
  }

  take(node: DraftNode): void {
    this.taken.push(node);
    for (const link of this.links) {
      link.wording ??= [];
      if (link.action !== "unclear" || link.wording.length < UNCLEAR_NODES_MAX) link.wording.push(node.id);
    }
  }

  /** The node's words, when it is quoted. An instruction may follow where the quotation closes. */
  quoted(node: DraftNode): Marked | undefined {
    const opens = OPENS_QUOTE.test(node.text);
    if (this.inQuote ? !opens && this.isNextInstruction(node) : !opens || this.taken.length > 0) return undefined;
    const marked = markedOf(opens ? node.text.replace(OPENS_QUOTE, "") : `“${node.text}`);
    if (!this.inQuote && marked.text.length > 2) return undefined;
    this.inQuote = marked.marks.isOpen && marked.text.length <= 1;
    return marked;
  }

  continuesIn(node: DraftNode, { grammar }: Marked): boolean {
    const { opener, taken } = this;
    if (taken.length >= UNQUOTED_NODES_MAX || grammar.closing.test(node.text.normalize("NFKC"))) return false;
    const above = ancestorsOf(node);
    if (above.includes(opener)) return true;
    if (this.isNextInstruction(node)) return false;
    if (taken.length === 0 && !this.links[0]?.new) return true;
    if (above.some((each) => taken.includes(each))) return true;
    return node.kind !== "section" && (!opener.parent || above.includes(opener.parent));
  }

  private isNextInstruction({ numbering, parent }: DraftNode): boolean {
    const { opener } = this;
    return Boolean(opener.label) && opener.numbering?.unit === numbering?.unit && opener.parent === parent;
  }
}
