import { createHash } from "node:crypto";
import type { NodeKind } from "../../contracts/knowledge/tree.js";
import { type Block, divisionOf, rowText, type Table } from "../content/model.js";
import { hasWide } from "../text/clean.js";
import { endsSentence } from "../text/markers.js";
import { labelOf, type NumberLabel, placeOf } from "./labels.js";
import { type BlockLine, introduces, readLines } from "./lines.js";
import type { DraftNode } from "./node.js";
import { OPENING_MARK, OpenQuotation, OWN_VOICE } from "./quotation.js";

/** A node that later lines may still go under. */
interface Open {
  node: DraftNode;
  line: BlockLine;
  /** A section's. */
  level?: number;
  /** The item before it had paragraphs of its own, so this one may too. */
  holdsProse?: boolean;
}

const MARKED_LEVELS = 6;
/** Below the levels that files mark, and among those that numbers such as 第二章 give. */
const LEVELS = { aboveNumbered: 6.5, division: 7, part: 10, numberedName: 18, outerName: 19, name: 20, caption: 21 };
const DEPTH_MAX = 60;

function follows(label: NumberLabel | undefined, earlier: NumberLabel | undefined): boolean {
  if (!label || label.style !== earlier?.style) return false;
  return placeOf(label) === (placeOf(earlier) ?? Number.NaN) + 1;
}

function extendsNumber(label: NumberLabel | undefined, outer: NumberLabel | undefined): boolean {
  return label?.numbering?.number.startsWith(`${outer?.numbering?.number}.`) ?? false;
}

/** Clauses of other kinds nest in these. */
function isWeighty(label: NumberLabel | undefined): boolean {
  return label?.role === "article" || label?.role === "part";
}

class Builder {
  readonly nodes: DraftNode[] = [];
  private open: Open[] = [];
  /** While new wording is being quoted, the line that brings it and those above stay open. */
  private quoting: { quotation: OpenQuotation; floor: number } | undefined;
  private division = divisionOf();

  add(line: BlockLine, next: BlockLine | undefined): void {
    const { block, text, part } = line;
    const division = divisionOf(block.kind === "table" ? block.rows[0]?.locator : block.locator);
    if (division !== this.division) [this.open, this.division, this.quoting] = [[], division, undefined];
    if (this.isQuoted(line)) this.addQuoted(line);
    else if (block.kind === "table") this.addTable(line, block);
    else {
      if (part === "signature") this.addSignature(line);
      else if (part === "text" || part === "question") this.addText(line);
      else this.addSection(line, next);
      const quotation = OpenQuotation.after(text.slice(line.label?.text.length));
      if (quotation) this.quoting = { quotation, floor: this.open.length };
    }
  }

  private get top(): Open | undefined {
    return this.open.at(-1);
  }

  private closeWhile(test: (open: Open) => boolean): void {
    while (this.open.length > (this.quoting?.floor ?? 0) && test(this.top as Open)) this.open.pop();
  }

  /** Closes the innermost open node that passes, with all under it. */
  private closeThrough(test: (open: Open) => boolean): Open | undefined {
    const at = this.open.findLastIndex(test);
    return at < (this.quoting?.floor ?? 0) ? undefined : this.open.splice(at)[0];
  }

  private make(
    kind: NodeKind,
    text: string,
    locator: DraftNode["locator"],
    block: Block,
    parent?: DraftNode,
  ): DraftNode {
    const node: DraftNode = { id: "", kind, text, locator, parent, children: [], block };
    parent?.children.push(node);
    this.nodes.push(node);
    return node;
  }

  private push(kind: NodeKind, line: BlockLine, more: Partial<Open> = {}): DraftNode {
    const { block, text, label } = line;
    if (this.open.length >= DEPTH_MAX) this.open.pop();
    const node = this.make(kind, text, block.kind === "table" ? {} : block.locator, block, this.top?.node);
    if (label && kind !== "paragraph") Object.assign(node, { label: label.text, numbering: label.numbering });
    this.open.push({ node, line, ...more });
    return node;
  }

  private isQuoted({ block, text, label, part }: BlockLine): boolean {
    if (!this.quoting) return false;
    const { quotation, floor } = this.quoting;
    const at = this.open.findLastIndex((open) => follows(label, open.line.label));
    const isOwn = part === "signature" || (block.kind === "heading" && block.level <= MARKED_LEVELS);
    // A quoted article may happen to have the number that the document's own next one would have.
    const resumes = at >= 0 && at < floor && (this.open.length > floor || label?.role !== "article");
    if (!isOwn && quotation.takes(text, resumes)) return true;
    this.quoting = undefined;
    this.open.length = floor;
    return false;
  }

  private addQuoted(line: BlockLine): void {
    const label = labelOf(line.text.replace(OPENING_MARK, ""));
    if (line.block.kind === "table") this.addTable(line, line.block);
    else if (label?.role === "item") this.addItem({ ...line, label });
    else {
      this.closeWhile(() => true);
      this.push("paragraph", { ...line, label: undefined });
    }
  }

  private addSignature(line: BlockLine): void {
    this.closeWhile((open) => open.line.part !== "title");
    this.push("paragraph", line);
  }

  private levelOf({ block, part, label, nextMarked }: BlockLine, next: BlockLine | undefined): number {
    if (block.kind === "heading") return block.level;
    if (part === "title") return 1;
    if (part === "caption") return LEVELS.caption;
    if (label) return label.role === "division" ? LEVELS.division : LEVELS.numberedName;
    if (next?.part === "heading") return LEVELS.aboveNumbered;
    const numbered = this.open.find(({ level }) => level === LEVELS.numberedName)?.line.label;
    if (numbered && !follows(nextMarked?.label, numbered) && !extendsNumber(nextMarked?.label, numbered))
      return LEVELS.numberedName;
    return next?.part === "name" && !next.label ? LEVELS.outerName : LEVELS.name;
  }

  /** A short line inside an article or a numbered part does not end it. */
  private staysInClause({ label }: BlockLine, next: BlockLine | undefined): boolean {
    if (!this.open.some(({ node, line }) => node.kind === "clause" && isWeighty(line.label))) return false;
    if (label) return !this.open.some((open) => open.level && follows(label, open.line.label));
    return next?.part !== "question" && (next?.label?.role ?? "item") === "item";
  }

  private addSection(line: BlockLine, next: BlockLine | undefined): void {
    const { label, part, block } = line;
    const level = this.levelOf(line, next);
    if (part === "name" && level > LEVELS.division && this.staysInClause(line, next)) {
      // In a Chinese article it is more often a formula than a heading.
      if (label || ((hasWide(line.text) || /\d/.test(line.text)) && !(block.kind === "paragraph" && block.isBold)))
        this.addText(line);
      else {
        this.closeWhile(({ node }) => node.kind !== "clause");
        this.push("section", line, { level: LEVELS.caption });
      }
      return;
    }
    if (part === "caption") this.closeWhile(({ node }) => node.kind === "paragraph" || node.kind === "item");
    else {
      if (level > MARKED_LEVELS)
        this.closeThrough((open) => follows(label, open.line.label) && (open.level ?? level) > MARKED_LEVELS);
      this.closeWhile((open) => {
        if (extendsNumber(label, open.line.label) && (open.level ?? level) <= level) return false;
        const isPart = open.node.kind === "clause" && open.line.label?.role === "part" && part === "heading";
        return (open.level ?? (isPart ? LEVELS.part : level)) >= level;
      });
    }
    const node = this.push("section", line, { level });
    if (node.numbering?.unit === "item" && /^[1A]\./.test(label?.style ?? ""))
      node.numbering = { ...node.numbering, unit: "section" };
  }

  private addText(line: BlockLine): void {
    const role = line.part === "question" ? "question" : line.label?.role;
    const isIn = (wanted: NumberLabel["role"]): boolean => this.open.some((open) => open.line.label?.role === wanted);
    const resumed = this.open.findLast((open) => follows(line.label, open.line.label));
    // Inside an article, 一、 numbers a list.
    const isListed = role === "part" && (resumed ? resumed.node.kind === "item" : isIn("article"));
    if (role === "item" || isListed) this.addItem(line);
    else if (role && role !== "division") this.addClause(line, role);
    else {
      this.closeForProse(line);
      this.push("paragraph", line);
    }
  }

  private addClause(line: BlockLine, role: NumberLabel["role"]): void {
    const { label } = line;
    const isSibling = (open: Open): boolean =>
      label !== undefined &&
      open.line.label?.style === label.style &&
      !extendsNumber(label, open.line.label) &&
      // Under a heading that the file marks, a line numbered like it may start a count of its own.
      ((open.level ?? Infinity) > MARKED_LEVELS || follows(label, open.line.label));
    this.closeThrough(isSibling);
    this.closeWhile(({ node, line: { label: outer } }) => {
      if (node.kind === "section" || extendsNumber(label, outer)) return false;
      if (node.kind !== "clause") return true;
      return isWeighty(label) || !isWeighty(outer);
    });
    const node = this.push("clause", line);
    if (role === "question" && node.numbering) node.numbering = { ...node.numbering, unit: "question" };
  }

  private addItem(line: BlockLine): void {
    const { depth, text } = line;
    const label = line.label as NumberLabel;
    if (depth) this.closeWhile((open) => (open.line.depth ?? 0) > depth);
    const { top } = this;
    const isLeadIn = top !== undefined && introduces(top.node.text);
    // The file's own nesting comes first. Where it has none, a new style of number starts an inner list.
    const outer = this.open.findLastIndex(
      ({ node, line: { depth: own } }) => node.kind === "item" && own !== undefined && own < (depth ?? 0),
    );
    const within = this.open.findLastIndex(({ node }) => node.kind === "section" || node.kind === "clause");
    const isFirst = placeOf(label) === 1;
    const isSibling = (open: Open, at: number): boolean => {
      if (at <= outer || open.line.label?.style !== label.style) return false;
      if (at <= within) return follows(label, open.line.label) && (open.level ?? Infinity) > MARKED_LEVELS;
      return !(isFirst && isLeadIn);
    };
    const found = this.open.findLast(isSibling);
    const sibling = this.closeThrough((open) => open === found);
    if (!sibling && !isLeadIn) {
      const isUnder = ({ node, line: above }: Open): boolean => {
        if (node.kind === "paragraph") return !endsSentence(node.text) && above.part === "text" && above === top?.line;
        if (node.kind !== "item" || (above.depth ?? Infinity) < (depth ?? 0)) return true;
        return label.style === "(一)"
          ? above.label?.role === "part"
          : above.label?.numbering !== undefined || !label.numbering;
      };
      this.closeWhile((open) => !isUnder(open));
    }
    const holdsProse =
      sibling?.node.kind === "section" ||
      sibling?.node.children.some(({ kind, block }) => kind === "paragraph" && !("depth" in block));
    const node = this.push("item", line, { holdsProse: holdsProse || (/[?？]$/.test(text) && !depth) });
    if (label.role === "part" && label.numbering) node.numbering = { ...label.numbering, unit: "item" };
    if (sibling?.node.kind === "section")
      node.numbering = sibling.node.numbering &&
        label.numbering && { ...label.numbering, unit: sibling.node.numbering.unit };
  }

  /** A paragraph or table goes under an item only where the file or the list's going on says so. */
  private closeForProse({ text, depth, nextMarked }: BlockLine): void {
    if (OWN_VOICE.test(text))
      this.closeThrough(
        ({ node, line }) =>
          node.kind === "clause" && line.label?.role === "part" && !follows(nextMarked?.label, line.label),
      );
    this.closeWhile(({ node, line, holdsProse }) => {
      if (node.kind !== "item") return node.kind === "paragraph";
      if (depth && line.depth) return line.depth > depth;
      const awaits = node.children.length === 0 && /[:：?？]$/.test(node.text);
      return !(awaits || holdsProse || follows(nextMarked?.label, line.label));
    });
  }

  private addTable(line: BlockLine, block: Table): void {
    this.closeForProse(line);
    const [header, ...rows] = block.rows;
    if (!header) return;
    const table = this.make("table", rowText(header), header.locator, block, this.top?.node);
    for (const row of rows) this.make("row", rowText(row), row.locator, block, table);
    this.closeThrough((open) => open.line.part === "caption");
  }
}

/** An id comes from a node's words and its parent's, without their numbers, so that renumbering keeps it. */
function nameAll(nodes: DraftNode[]): void {
  const hashOf = (text: string): string => createHash("sha256").update(text).digest().readUIntBE(0, 5).toString(36);
  const words = new Map(nodes.map((node) => [node, hashOf(node.text.slice(node.label?.length).trim() || node.text)]));
  const taken = new Set<string>();
  const repeats = new Map<string, number>();
  for (const node of nodes) {
    const own = `${node.kind} ${words.get(node)}`;
    node.id = hashOf(`${own} ${node.parent && words.get(node.parent)}`);
    while (taken.has(node.id)) {
      const key = `${own} ${node.parent?.id}`;
      repeats.set(key, (repeats.get(key) ?? 0) + 1);
      node.id = hashOf(`${key} ${repeats.get(key)}`);
    }
    taken.add(node.id);
  }
}

/** Gives a node for each heading, paragraph and row, in reading order. */
export function buildTree(blocks: Block[], title: string): DraftNode[] {
  const builder = new Builder();
  const lines = readLines(blocks, title);
  for (const [at, line] of lines.entries()) builder.add(line, lines[at + 1]);
  nameAll(builder.nodes);
  return builder.nodes;
}
