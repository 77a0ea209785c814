import { type AnyNode, type ChildNode, type Element, isTag, isText } from "domhandler";
import { textContent } from "domutils";
import { tooLarge } from "../content/refusals.js";
import { PICTURES } from "../content/unread.js";
import { childrenOf, localName } from "../office/archive.js";
import { type ParagraphLook, Prose, runOf, TITLE, tag } from "../office/flow.js";
import { type List, nextLabelIn } from "../office/numbering.js";
import { tickBox } from "../text/symbols.js";
import { lookWith, type Styles, type TextLook } from "./styles.js";

/** A few bytes can ask for a row a billion times. */
const REPEATED_CELLS_MAX = 1_000_000;
/** Deleted text is kept in the first of these. */
const NOT_SHOWN =
  /^(text:(tracked-changes|ruby-text|number|note-citation|script|.*-(decls|source))|svg:(title|desc)|office:(forms|binary-data|event-listeners)|table:(tracked-changes|table-columns?)|draw:enhanced-geometry)$/;
const UNREAD_KINDS: Record<string, string> = {
  image: PICTURES,
  "object-ole": "embedded objects",
  plugin: "recordings",
  applet: "embedded objects",
  "floating-frame": "frames",
  control: "form controls",
};

export interface OpenDocument {
  styles: Styles;
  /** The media type of each part, by its path. */
  types: Map<string | undefined, string | undefined>;
}

interface Item {
  list: List;
  level: number;
  /** Only an item's first paragraph is numbered. */
  isLabelled: boolean;
}

export function countIn({ attribs }: Element, name: string): number {
  return Math.max(Number.parseInt(attribs[`table:number-${name}`] ?? "", 10) || 1, 1);
}

/** A tick box or a drop-down that came from Word. */
function formFieldText(field: Element): string {
  const values = (name: string): string[] =>
    childrenOf(field, "param").flatMap(
      ({ attribs }) => (attribs["field:name"] === name && attribs["field:value"]) || [],
    );
  if (field.attribs["field:type"]?.endsWith("FORMCHECKBOX")) return tickBox(values("Checkbox_Checked")[0] === "true");
  return values("Dropdown_ListEntry")[Number(values("Dropdown_Selected")[0])] ?? "";
}

/** Rows and columns may stand in groups. */
export function linesOfTable(table: Element, kind: "row" | "column"): Element[] {
  return table.children.filter(isTag).flatMap((child) => {
    if (child.name === `table:table-${kind}`) return [child];
    return child.name.startsWith("table:table-") && child.name.includes(kind) ? linesOfTable(child, kind) : [];
  });
}

/** Turns the text of any OpenDocument file into the HTML that a Word file gives. */
export class TextReader {
  readonly prose = new Prose();
  readonly unread: string[] = [];
  hasComments = false;
  private readonly outline: List;
  /** By id, and the latest of each style by its name. */
  private readonly lists = new Map<string | undefined, List>();
  private repeated = 0;

  constructor(private readonly file: OpenDocument) {
    this.outline = file.styles.list();
  }

  countRepeats(cells: number): void {
    this.repeated += cells;
    if (this.repeated > REPEATED_CELLS_MAX) throw tooLarge(`it repeats filled cells over ${REPEATED_CELLS_MAX} times.`);
  }

  read(parent: Element | undefined, look: TextLook = {}, item?: Item): ChildNode[] {
    return parent?.children.flatMap((child) => this.render(child, look, item)) ?? [];
  }

  render(node: AnyNode, look: TextLook, item?: Item): ChildNode[] {
    const isGone = look.isStruck || look.isHidden;
    if (!isTag(node)) return isText(node) && !isGone ? [runOf(node.data, look)] : [];
    const { name, attribs } = node;
    const isHidden = attribs["text:display"] === "none" || attribs["text:is-hidden"] === "true";
    if (NOT_SHOWN.test(name) || isHidden || attribs["drawooo:display"] === "none") return [];
    switch (name) {
      case "text:p":
      case "text:h":
        return this.paragraph(node, look, item);
      case "text:span":
        return this.read(node, lookWith(look, this.file.styles.of("text", attribs["text:style-name"])));
      case "text:s":
      case "text:tab":
        return [runOf(" ")];
      case "text:line-break":
        return [tag("br")];
      case "text:list":
        return this.list(node, look, item);
      case "text:note":
        return isGone ? [] : [this.prose.note(this.read(node))];
      case "field:fieldmark":
        return isGone ? [] : [runOf(formFieldText(node))];
      case "table:table":
        return [this.table(node)];
      case "office:annotation":
      case "officeooo:annotation":
        this.hasComments = true;
        return [];
      default:
        if (name.startsWith("draw:") && name !== "draw:a") return look.isHidden ? [] : this.drawing(node);
        return this.read(node, look, item);
    }
  }

  private paragraph(node: Element, around: TextLook, item?: Item): ChildNode[] {
    const { styles } = this.file;
    const { name, attribs } = node;
    if (childrenOf(node, "hidden-paragraph").some((field) => field.attribs["text:is-hidden"] === "true")) return [];
    const [style, chosen] = [attribs["text:style-name"], styles.chosenName(attribs["text:style-name"])];
    const settings = styles.of("paragraph", style);
    // As in Word, a style's own weight makes no line a heading.
    const look = lookWith(around, settings);
    look.isBold &&= chosen !== style && !lookWith({}, styles.of("paragraph", chosen)).isBold;
    const outline = Number(
      name === "text:h" ? (attribs["text:outline-level"] ?? 1) : settings["style:default-outline-level"],
    );
    const shown: ParagraphLook = { level: chosen === "Title" ? TITLE : outline || undefined };
    if (item && !item.isLabelled) {
      item.isLabelled = true;
      Object.assign(shown, { label: nextLabelIn(item.list, item.level), depth: item.level + 1 });
    } else if (
      !item &&
      name === "text:h" &&
      attribs["text:is-list-header"] !== "true" &&
      settings["style:list-style-name"] !== ""
    ) {
      if (attribs["text:restart-numbering"] === "true")
        this.outline.restarts.set(outline - 1, Number(attribs["text:start-value"] ?? 1));
      Object.assign(shown, { label: nextLabelIn(this.outline, outline - 1).trim(), depth: outline });
    }
    const content = this.read(node, look);
    // A text box follows the paragraph that it is anchored in.
    const isBox = (child: ChildNode): boolean => isTag(child) && child.name === "div";
    return [
      this.prose.paragraph(
        content.filter((child) => !isBox(child)),
        shown,
      ),
      ...content.filter(isBox),
    ];
  }

  private list(node: Element, look: TextLook, outer?: Item): ChildNode[] {
    const { attribs } = node;
    const style = attribs["text:style-name"] ?? "";
    const earlier =
      attribs["text:continue-list"] ?? (attribs["text:continue-numbering"] === "true" ? `style ${style}` : "");
    const list = outer?.list ?? {
      ...this.file.styles.list(style),
      ...(this.lists.has(earlier) && { counts: this.lists.get(earlier)?.counts ?? [] }),
    };
    if (!outer) this.lists.set(attribs["xml:id"], list).set(`style ${style}`, list);
    const level = outer ? outer.level + 1 : 0;
    return node.children.filter(isTag).flatMap((entry) => {
      const start = entry.attribs["text:start-value"];
      if (start) list.restarts.set(level, Number(start));
      return this.read(entry, look, { list, level, isLabelled: entry.name === "text:list-header" });
    });
  }

  private table(table: Element): Element {
    const rows = linesOfTable(table, "row").flatMap((row) => {
      const isHeader = isTag(row.parent as Element) && (row.parent as Element).name === "table:table-header-rows";
      const cells = childrenOf(row, "table-cell").flatMap((cell) => {
        const spans = {
          colspan: String(countIn(cell, "columns-spanned")),
          rowspan: String(countIn(cell, "rows-spanned")),
        };
        const look = lookWith({}, this.file.styles.of("table-cell", cell.attribs["table:style-name"]));
        return this.repeat(
          tag(isHeader ? "th" : "td", this.read(cell, look), spans),
          countIn(cell, "columns-repeated"),
        );
      });
      return this.repeat(tag("tr", cells), countIn(row, "rows-repeated"), cells.length);
    });
    return tag("table", rows);
  }

  private repeat(element: Element, stated: number, cellsInEach = 1): Element[] {
    // Empty ones only keep the others in their places, and no table in a text is so wide.
    const count = stated > 1 && !textContent(element).trim() ? Math.min(stated, 64) : stated;
    this.countRepeats((count - 1) * cellsInEach);
    return Array.from({ length: count }, () => element);
  }

  private drawing(node: Element): ChildNode[] {
    const name = localName(node.name);
    if (name === "object") {
      const type = this.file.types.get(`${node.attribs["xlink:href"]?.replace(/^\.\/|\/$/g, "")}/`) ?? "";
      this.unread.push(/chart/.test(type) ? "charts" : /formula/.test(type) ? "formulas" : "embedded objects");
    } else if (UNREAD_KINDS[name]) this.unread.push(UNREAD_KINDS[name]);
    // A frame's first child is what it shows, and the rest are for programs that cannot.
    const shown = name === "frame" ? node.children.filter(isTag).slice(0, 1) : node.children.filter(isTag);
    const content = shown.flatMap((child) => this.render(child, {}));
    return textContent(content).trim() ? [tag("div", content)] : [];
  }
}
