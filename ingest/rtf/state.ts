import type { ChildNode } from "domhandler";
import { Flow, type RowShape, type RunLook } from "../office/flow.js";

/** A text with paragraphs of its own: the body, a footnote, a text box or a page's header. */
export class Story {
  readonly flow = new Flow();
  readonly runs: ChildNode[] = [];
  /** The text boxes of the open paragraph. */
  readonly anchored: ChildNode[] = [];
  label = "";
  isMargin = false;
  /** An inner table's row is described between the cells of the outer one. */
  readonly rows: Record<"outer" | "inner", RowShape> = { outer: { left: 0, cells: [] }, inner: { left: 0, cells: [] } };
}

export interface Characters extends Omit<RunLook, "font"> {
  font?: number;
  /** Word names a font for each script, and then says which one the text is in. */
  eastAsianFont?: number;
  isEastAsian?: boolean;
  isStruck?: boolean;
  isStruckTwice?: boolean;
  isHidden?: boolean;
  isDeleted?: boolean;
}

export interface ParagraphState {
  style?: number;
  outlineLevel?: number;
  listLevel?: number;
  tableDepth?: number;
}

/** What a pair of braces keeps to itself. */
export interface Group {
  story: Story;
  characters: Characters;
  paragraph: ParagraphState;
  /** How many characters follow a \u, for readers that do not know it. */
  fallbacks: number;
  /** Takes the text, where it is not the story's. */
  collect?: (text: string) => void;
  /** What `collect` was before a text that is given twice. */
  unicodeCollect?: Group["collect"];
  within?: "fonts" | "innerRow";
  isSkipped?: boolean;
  onClose?: () => void;
}

type Setter<State> = (value: number | undefined) => State;

const flag =
  (key: keyof Characters): Setter<Characters> =>
  (value) => ({ [key]: value !== 0 });

export const CHARACTER_WORDS = new Map<string, Setter<Characters>>([
  ["b", flag("isBold")],
  ["strike", flag("isStruck")],
  ["striked", flag("isStruckTwice")],
  ["v", flag("isHidden")],
  ["deleted", flag("isDeleted")],
  ["mvf", flag("isDeleted")],
  ["super", (value) => ({ script: value === 0 ? undefined : "raised" })],
  ["sub", (value) => ({ script: value === 0 ? undefined : "lowered" })],
  ["up", (value = 6) => (value >= 4 ? { script: "raised" } : {})],
  ["dn", (value = 6) => (value >= 4 ? { script: "lowered" } : {})],
  ["nosupersub", () => ({ script: undefined })],
  ["f", (font) => ({ font, eastAsianFont: undefined })],
  ["dbch", () => ({ isEastAsian: true })],
  ["loch", () => ({ isEastAsian: false })],
  ["hich", () => ({ isEastAsian: false })],
]);

export const PARAGRAPH_WORDS = new Map<string, Setter<ParagraphState>>([
  ["s", (style) => ({ style })],
  ["outlinelevel", (outlineLevel) => ({ outlineLevel })],
  ["ilvl", (listLevel) => ({ listLevel })],
  ["itap", (tableDepth) => ({ tableDepth })],
]);

export const SPECIAL_CHARACTERS = new Map(
  Object.entries({
    ...{ tab: " ", "~": " ", emspace: " ", enspace: " ", qmspace: " ", _: "-", emdash: "—", endash: "–", bullet: "•" },
    ...{ lquote: "‘", rquote: "’", ldblquote: "“", rdblquote: "”" },
  }),
);

/** Groups that hold no text of the document, and may come without the star that says so. */
export const SKIPPED = new Set(
  "colortbl listtable listoverridetable nonshppict shprslt nonesttables xe tc tcn rxe txe title subject operator keywords comment doccomm company manager category creatim printim buptim hlinkbase".split(
    " ",
  ),
);

/** The code page of each of a font's character sets. */
export const CHARACTER_SETS: Record<number, number> = {
  ...{ 77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256 },
  ...{ 0: 1252, 2: 1252, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437 },
};
