// PDF producers write these in place of the ideographs that they look like. NFKC maps only the Kangxi block.
const RADICAL_PAIRS =
  "⺁厂⺇几⺊卜⺌小⺍小⺎兀⺏尣⺐尢⺒巳⺓幺⺕彐⺗心⺜日⺝月⺞歹⺟母⺠民⺢水⺧牛⺩王⺫目⺬示⺮竹⺯糸⺳网⺶羊⺹老⺼肉⺽臼⻁虎⻂衣⻃西⻄西" +
  "⻅见⻆角⻈讠⻉贝⻊足⻋车⻐钅⻑長⻒镸⻓长⻔门⻗雨⻘青⻙韦⻚页⻛风⻜飞⻝食⻠饣⻡首⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻪黾⻫斉⻬齐⻭歯⻮齿" +
  "⻯竜⻰龙⻱龜⻲亀⻳龟⼾户";
const RADICALS = new Map((RADICAL_PAIRS.match(/../g) ?? []).map((pair) => [pair.charAt(0), pair.charAt(1)]));

const LOOK_ALIKE = /[\u2e80-\u2fdf\ufb00-\ufb06]/g;
const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]|(?!\s)\p{Cc}|\p{Cs}/gu;
/** Plain text is struck out by a combining stroke after each character. */
const STRUCK = /.?\u0336/gu;
const WIDE = /[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uff60\u{20000}-\u{3ffff}]/u;

/** One line of text as a reader sees it: no look-alikes, no invisible characters, single spaces. */
export function cleanText(text: string): string {
  return text
    .replace(INVISIBLE, "")
    .replace(STRUCK, "")
    .replace(LOOK_ALIKE, (character) => RADICALS.get(character) ?? character.normalize("NFKC"))
    .normalize("NFC")
    .replace(/\s+/g, " ")
    .trim();
}

export function withoutSpaces(text: string): string {
  return text.replace(/\s+/g, "");
}

export function hasWide(text: string): boolean {
  return WIDE.test(text);
}

/** Width in columns, so that one threshold serves Chinese and English. */
export function widthOf(text: string): number {
  let width = 0;
  for (const character of text) width += character > "\u2e7f" && WIDE.test(character) ? 2 : 1;
  return width;
}

/** What stands between two lines of one paragraph: nothing in Chinese, a space in English. */
function seam(before: string, after: string): string {
  const unspaced =
    hasWide(before.slice(-2).trimStart()) || hasWide(after.slice(0, 2)) || /\S[-–/@]$/.test(before.slice(-2));
  return unspaced ? "" : " ";
}

export function joinLines(lines: string[]): string {
  return lines.map((line, index) => (index === 0 ? line : seam(lines[index - 1] ?? "", line) + line)).join("");
}

/** Cuts between characters, never inside one such as 𠮷. */
export function shorten(text: string, charactersMax: number): string {
  const characters = [...text.slice(0, charactersMax * 2 + 2)];
  return characters.length <= charactersMax ? text : `${characters.slice(0, charactersMax - 1).join("")}…`;
}
