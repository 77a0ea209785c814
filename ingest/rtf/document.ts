import { Readable } from "node:stream";
import type { ChildNode } from "domhandler";
import { Tokenize } from "rtf-stream-parser";
import type { Dropped } from "../../contracts/knowledge/document.js";
import type { Content } from "../content/model.js";
import { corrupt, tooLarge } from "../content/refusals.js";
import { MARGIN_COMMENTS, PICTURES, unreadWarnings } from "../content/unread.js";
import { bulletOf, type CellShape, Prose, runningLinesIn, runOf, TITLE, tag } from "../office/flow.js";
import { AS_BY_DEFAULT, codeText } from "../office/word-fields.js";
import { cleanText } from "../text/clean.js";
import { inCodePage } from "../text/code-pages.js";
import { tickBox } from "../text/symbols.js";
import {
  CHARACTER_SETS,
  CHARACTER_WORDS,
  type Group,
  PARAGRAPH_WORDS,
  SKIPPED,
  SPECIAL_CHARACTERS,
  Story,
} from "./state.js";

const GROUP_DEPTH_MAX = 1000;
const SLICE_BYTES = 2 ** 20;
const [GROUP_START, GROUP_END, CONTROL] = [0, 1, 2];
const DOUBLE_BYTE = [932, 936, 949, 950];

interface Token {
  type: number;
  word?: string;
  param?: number;
  data?: Buffer;
}

interface Field {
  code: string;
  /** How many runs came before its result. */
  resultFrom?: number;
  chosen?: number;
  byDefault?: number;
  entries: string[];
}

const ignore = (): void => {};

class Reader {
  private readonly prose = new Prose();
  private readonly body = new Story();
  private readonly outer: Group[] = [];
  private group: Group = { story: this.body, characters: {}, paragraph: {}, fallbacks: 1 };
  private readonly fonts = new Map<number | undefined, { name: string; codePage?: number }>();
  private readonly styleNames = new Map<number | undefined, string>();
  private readonly fields: Field[] = [];
  private readonly unread: string[] = [];
  private readonly dropped: Dropped[] = [];
  private readonly saved: Record<string, number | undefined> = {};
  private cell: Omit<CellShape, "right"> = {};
  private author = "";
  private hasComments = false;
  private codePage: number | undefined;
  private defaultFont: number | undefined;
  /** A character of two bytes may be split between tokens, so bytes wait until something else comes. */
  private readonly bytes: Buffer[] = [];
  private text = "";
  private toSkip = 0;
  private isStarred = false;
  isComplete = false;

  take({ type, word = "", param, data }: Token): void {
    if (type === GROUP_START || type === GROUP_END) {
      this.flush();
      [this.toSkip, this.isStarred] = [0, false];
      if (type === GROUP_START) this.open();
      else this.close();
    } else if (this.group.isSkipped) return;
    else if (type !== CONTROL || word === "'" || /^[\\{}]$/.test(word)) {
      const bytes = data ?? Buffer.from(word);
      this.bytes.push(bytes.subarray(this.toSkip));
      this.toSkip = Math.max(this.toSkip - bytes.length, 0);
    } else if (word === "u") {
      this.decode();
      this.text += String.fromCharCode((param ?? 0) & 0xffff);
      this.toSkip = this.group.fallbacks;
    } else if (word === "uc") this.group.fallbacks = param ?? 1;
    else if (word === "*") this.isStarred = true;
    else {
      this.flush();
      const isKnown = this.startDestination(word);
      if (!isKnown && (this.isStarred || SKIPPED.has(word))) this.group.isSkipped = true;
      else if (!isKnown) this.control(word, param);
      [this.toSkip, this.isStarred] = [0, false];
    }
  }

  content(): Content {
    const { yr, mo, dy } = this.saved;
    return {
      blocks: this.prose.blocks(this.end(this.body)),
      author: cleanText(this.author),
      modified: yr ? `${yr}-${mo}-${dy}` : undefined,
      dropped: this.dropped,
      warnings: [...unreadWarnings(this.unread), ...(this.hasComments ? [MARGIN_COMMENTS] : [])],
    };
  }

  private get isGone(): boolean {
    const { isStruck, isStruckTwice, isHidden, isDeleted } = this.group.characters;
    return Boolean(isStruck || isStruckTwice || isHidden || isDeleted);
  }

  private get font(): { name: string; codePage?: number } | undefined {
    const { font = this.defaultFont, eastAsianFont, isEastAsian } = this.group.characters;
    return this.fonts.get(isEastAsian ? (eastAsianFont ?? font) : font);
  }

  private open(): void {
    if (this.outer.push(this.group) > GROUP_DEPTH_MAX) throw tooLarge(`it nests over ${GROUP_DEPTH_MAX} levels deep.`);
    this.group = { ...this.group, onClose: undefined };
  }

  private close(): void {
    // The last paragraph needs no \par.
    if (this.outer.length === 1) this.endParagraph();
    this.group.onClose?.();
    this.group = this.outer.pop() ?? this.group;
    this.isComplete = this.outer.length === 0;
  }

  private decode(): void {
    if (this.bytes.length === 0) return;
    const bytes = Buffer.concat(this.bytes.splice(0));
    const stated = this.font?.codePage ?? this.codePage;
    // Some programs write Chinese under a Western font. It sets high bytes in pairs, and accents stand alone.
    const isMisfiled =
      stated === 1252 && DOUBLE_BYTE.includes(this.codePage ?? 0) && /[\x81-\xfe]{4}/.test(bytes.toString("latin1"));
    this.text += inCodePage(bytes, isMisfiled ? this.codePage : stated);
  }

  private flush(): void {
    this.decode();
    const { text } = this;
    this.text = "";
    if (text) this.write(text);
  }

  private write(text: string): void {
    const { collect, story, characters } = this.group;
    if (collect) collect(text);
    else if (!this.isGone) story.runs.push(runOf(text, { ...characters, font: this.font?.name }));
  }

  private endParagraph(depth = this.group.paragraph.tableDepth ?? 0): void {
    const { story, paragraph } = this.group;
    const name =
      this.styleNames
        .get(paragraph.style)
        ?.replace(/[;,].*/, "")
        .trim()
        .toLowerCase() ?? "";
    const outline = paragraph.outlineLevel ?? Number(/^(?:heading|标题) ?(\d)$/.exec(name)?.[1]) - 1;
    const level = name === "title" ? TITLE : outline < 9 ? outline + 1 : undefined;
    const look = { level, label: story.label.trim(), depth: (paragraph.listLevel ?? 0) + 1 };
    story.flow.add(this.prose.paragraph([...story.runs.splice(0), ...story.anchored.splice(0)], look), depth);
    story.label = "";
  }

  private end(story: Story): ChildNode[] {
    return [...story.flow.end(), tag("div", [...story.runs, ...story.anchored])];
  }

  private startStory(use: (body: ChildNode[], around: Story) => void): void {
    const [{ story: around }, story] = [this.group, new Story()];
    const onClose = (): void => use(this.end(story), around);
    if (this.isGone) this.group.isSkipped = true;
    else
      Object.assign(this.group, {
        story,
        characters: {},
        paragraph: {},
        collect: undefined,
        within: undefined,
        onClose,
      });
  }

  private leaveUnread(kind: string): void {
    if (!this.isGone && !this.group.story.isMargin) this.unread.push(kind);
    this.group.isSkipped = true;
  }

  /** False for a word that starts no group of a known kind. */
  private startDestination(word: string): boolean {
    const { group } = this;
    const field = this.fields.at(-1);
    const collect = (take: (text: string) => void, within?: Group["within"]): void =>
      void Object.assign(group, { collect: take, within });
    if (/^(header|footer)[lrf]?$/.test(word)) {
      this.startStory((body) => this.dropped.push(...runningLinesIn(body)));
      group.story.isMargin = !group.isSkipped;
      return true;
    }
    switch (word) {
      case "fonttbl":
        collect((text) => {
          const font = this.fonts.get(this.group.characters.font);
          if (font) font.name += text.replace(";", "").trim();
        }, "fonts");
        break;
      case "stylesheet":
        collect((text) => {
          const { style } = this.group.paragraph;
          if (style !== undefined) this.styleNames.set(style, (this.styleNames.get(style) ?? "") + text);
        });
        break;
      case "info":
      case "shpinst":
      case "do":
      case "formfield":
        collect(ignore);
        break;
      // Text is given twice, first for readers that know no Unicode.
      case "upr":
        group.unicodeCollect = group.collect;
        collect(ignore);
        break;
      case "ud":
        group.collect = group.unicodeCollect;
        break;
      case "author":
        collect((text) => {
          this.author += text;
        });
        break;
      case "listtext":
      case "pntext":
        collect((text) => {
          const isSymbol =
            /dings|symbol/i.test(this.font?.name ?? "") || /^\s*[•·◦▪■●○§–o\uf000-\uf0ff]\s*$/.test(text);
          group.story.label += isSymbol && text.trim() ? bulletOf(text, this.font?.name) : text;
        });
        break;
      case "footnote":
        this.startStory((body, around) => around.runs.push(this.prose.note(body)));
        break;
      case "shptxt":
      case "dptxbxtext":
        this.startStory((body, around) => around.anchored.push(tag("div", body)));
        break;
      case "field":
        this.fields.push({ code: "", entries: [] });
        group.onClose = (): void => this.endField();
        break;
      case "fldinst":
        collect((text) => {
          if (field) field.code += text;
        });
        break;
      case "fldrslt":
        if (field) field.resultFrom = group.story.runs.length;
        break;
      case "ffl":
        collect((text) => field?.entries.push(text));
        break;
      case "nesttableprops":
        collect(ignore, "innerRow");
        break;
      case "pict":
        this.leaveUnread(PICTURES);
        break;
      case "object":
        this.leaveUnread("embedded objects");
        break;
      case "mmath":
        this.leaveUnread("formulas");
        break;
      case "annotation":
        this.hasComments = group.isSkipped = true;
        break;
      default:
        return word === "shppict";
    }
    return true;
  }

  /** Some fields store no result: Word draws them from their settings or their code. */
  private endField(): void {
    const { code = "", resultFrom = Infinity, chosen, byDefault, entries } = this.fields.pop() ?? {};
    if (this.group.story.runs.length > resultFrom) return;
    const value = chosen === AS_BY_DEFAULT ? (byDefault ?? 0) : (chosen ?? byDefault);
    if (!code.includes("FORMCHECKBOX")) this.write(entries?.[value ?? 0] ?? codeText(code) ?? "");
    // LibreOffice may leave out whether it is ticked.
    else if (value === undefined) this.unread.push("form controls");
    else this.write(tickBox(value > 0));
  }

  private control(word: string, value: number | undefined): void {
    const { group } = this;
    const { story, characters, paragraph, within } = group;
    const [special, ofCharacters, ofParagraph] = [
      SPECIAL_CHARACTERS.get(word),
      CHARACTER_WORDS.get(word),
      PARAGRAPH_WORDS.get(word),
    ];
    const [font, field] = [within === "fonts" ? this.fonts.get(characters.font) : undefined, this.fields.at(-1)];
    if (word === "f" && within === "fonts") this.fonts.set(value, { name: "" });
    if (special) this.write(special);
    else if (ofCharacters) group.characters = { ...characters, ...ofCharacters(value) };
    else if (ofParagraph) group.paragraph = { ...paragraph, ...ofParagraph(value) };
    else if (word === "af" && characters.isEastAsian) group.characters = { ...characters, eastAsianFont: value };
    else if (word === "plain") group.characters = {};
    else if (word === "pard") group.paragraph = {};
    else if (word === "intbl") group.paragraph = { ...paragraph, tableDepth: paragraph.tableDepth || 1 };
    else if (word === "ansicpg") this.codePage = value;
    else if (word === "deff") this.defaultFont = value;
    else if (word === "fcharset" && font) font.codePage = CHARACTER_SETS[value ?? -1];
    else if (word === "cpg" && font) font.codePage = value;
    else if (word === "ffres" && field) field.chosen = value;
    else if (word === "ffdefres" && field) field.byDefault = value;
    else if (/^(yr|mo|dy)$/.test(word)) this.saved[word] = value;
    else if (group.collect && within !== "innerRow") return;
    else if (/^(line|page|column)$/.test(word)) story.runs.push(tag("br"));
    else if (/^(par|sect|\r|\n)$/.test(word)) {
      // Where the mark was deleted, the paragraph runs on into the next.
      if (characters.isDeleted) story.label = story.runs.length > 0 ? story.label : "";
      else this.endParagraph();
    } else this.tableControl(word, value ?? 0);
  }

  private tableControl(word: string, value: number): void {
    const { story, paragraph, within } = this.group;
    const kind = within === "innerRow" ? "inner" : "outer";
    const row = story.rows[kind];
    const depth = word.startsWith("nest") ? Math.max(paragraph.tableDepth ?? 0, 2) : 1;
    if (word === "trowd") story.rows[kind] = { left: 0, cells: [] };
    else if (word === "trleft") row.left = value;
    else if (word === "trhdr") row.isHeader = true;
    else if (word === "clmrg") this.cell.continuesLeft = true;
    else if (word === "clvmrg") this.cell.continuesAbove = true;
    else if (word === "cellx") {
      row.cells.push({ ...this.cell, right: value });
      this.cell = {};
    } else if (word === "cell" || word === "nestcell") {
      this.endParagraph(depth);
      story.flow.endCell(depth);
    } else if (word === "row" || word === "nestrow") story.flow.endRow(depth, row);
  }
}

export async function readRtf(file: Buffer): Promise<Content> {
  // The tokenizer copies all of a text again at each line break, and a picture is a text of many lines.
  const bytes = Buffer.from(file.toString("latin1").replace(/\r?\n(?<=[\da-f]{32}\r?\n)/gi, ""), "latin1");
  const reader = new Reader();
  const slices = Array.from({ length: Math.ceil(bytes.length / SLICE_BYTES) }, (_, index) =>
    bytes.subarray(index * SLICE_BYTES, (index + 1) * SLICE_BYTES),
  );
  for await (const token of Readable.from(slices).pipe(new Tokenize())) {
    reader.take(token);
    if (reader.isComplete) return reader.content();
  }
  throw corrupt("it ends before its last brace, so it was cut short.");
}
