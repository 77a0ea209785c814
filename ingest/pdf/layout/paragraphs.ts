import { hasWide, joinLines, widthOf } from "../../text/clean.js";
import {
  articleLabel,
  DIVISION,
  endsSentence,
  endsWithLeader,
  startsItem,
  startsWithLabel,
  startsWithMarker,
} from "../../text/markers.js";
import type { LayoutLine } from "./layout.js";

function isSameSize(a: LayoutLine, b: LayoutLine): boolean {
  // The size of scanned text is only the height of its box.
  const tolerance = a.frame.scanned || b.frame.scanned ? 0.35 : 0.08;
  return Math.abs(a.size - b.size) <= Math.max(a.size, b.size) * tolerance;
}

export function isCentred({ left, right, size, frame }: LayoutLine): boolean {
  return (
    Math.abs(left + right - frame.left - frame.right) < size * 2.5 &&
    left - frame.left > size * 0.5 &&
    frame.right - right > size
  );
}

/** Whether a line goes on with a paragraph, which it does when the line before it ran out of room. */
export function continues(paragraph: LayoutLine[], line: LayoutLine, bodySize: number): boolean {
  const [first, last] = [paragraph[0], paragraph.at(-1)];
  if (!first || !last || endsWithLeader(last.text)) return false;
  // The date under a signature reaches the right margin, and still ends its paragraph.
  if (paragraph.length === 1 && /^\d{4} ?年 ?\d{1,2} ?月 ?\d{1,2} ?日$/.test(last.text)) return false;
  const inFrame = last.frame === line.frame;
  const step = (line.y - last.y) / line.size;
  // Small capitals change a line's size, but not its distance from the line above.
  const isInStep =
    inFrame &&
    step < last.frame.pitch * 1.3 &&
    !endsSentence(last.text) &&
    Math.max(last.size, line.size) < bodySize * 1.15;
  if (!isSameSize(last, line) && !isInStep) return false;
  const isMarked = startsWithMarker(line.text);
  const isDisplay = line.size > bodySize * 1.2 && !line.frame.scanned;
  if (
    inFrame &&
    !isMarked &&
    !endsSentence(last.text) &&
    step < 2.2 &&
    ![last, line].some(({ text }) => /\d号$/.test(text))
  ) {
    // A title is broken where it looks best.
    const isTitle =
      isCentred(last) &&
      isCentred(line) &&
      hasWide(last.text) &&
      !startsWithMarker(first.text) &&
      !/[\d日号]$/.test(line.text);
    if (isTitle || (isDisplay && (hasWide(last.text) || step < 1.4))) return true;
  }
  if (inFrame && step > Math.max(last.frame.pitch, 1.1) * 1.35) return false;
  if (
    last.bold !== line.bold &&
    (last.bold ? paragraph.length === 1 && !/^\p{Ll}/u.test(line.text) : endsSentence(last.text))
  )
    return false;

  const nextWord = hasWide(line.text.slice(0, 6))
    ? 2.2 * line.size
    : ((line.right - line.left) * ((line.text.split(" ", 1)[0]?.length ?? 0) + 3)) / line.text.length;
  const isFull = last.right + nextWord >= last.frame.right;
  const indent = line.left - line.frame.left - (paragraph.length > 1 ? last.left - last.frame.left : 0);
  const hangs = paragraph.length === 1 && startsItem(first.text) && line.left > first.left + line.size * 0.3;
  const isIndented =
    indent > line.size * 0.8 &&
    !hangs &&
    (paragraph.length > 1 || hasWide(line.text) || Math.abs(line.left - last.left) > line.size * 0.8);
  if (endsSentence(last.text))
    return inFrame && isFull && !isMarked && !isIndented && !startsWithLabel(line.text) && !last.text.endsWith("：");
  if (/^\p{Ll}/u.test(line.text) && !isMarked) return isFull || widthOf(last.text) > 25;
  if (startsWithLabel(last.text) && startsWithLabel(line.text) && paragraph.length === 1 && widthOf(last.text) < 50)
    return false;
  // 第三条 may also open a line in the middle of a sentence that cites it, but then no space follows.
  const label = articleLabel(line.text) ?? DIVISION.exec(line.text)?.[0];
  const isCited = label !== undefined && line.text.charAt(label.length) !== " " && hasWide(label);
  return isFull && !isIndented && (!isMarked || isCited);
}

/** Joins lines. A hyphen at the end of one is kept unless the document's own words show that it only broke a word. */
export function createJoiner(lines: LayoutLine[]): (paragraph: LayoutLine[]) => string {
  const words = new Set(
    lines.flatMap(
      ({ text }) =>
        text
          .toLowerCase()
          .match(/\p{L}+(?:-\p{L}+)*/gu)
          ?.slice(1, -1) ?? [],
    ),
  );
  return (paragraph) => {
    const texts: string[] = [];
    for (const { text } of paragraph) {
      const before = texts.at(-1) ?? "";
      const head = /(\p{L}+)-$/u.exec(before.slice(-40))?.[1]?.toLowerCase();
      const tail = /^\p{Ll}+/u.exec(text)?.[0];
      const isCompound =
        words.has(`${head}-${tail}`) ||
        /^(self|non|well|cross)$/.test(head ?? "") ||
        (words.has(head ?? "") && words.has(tail ?? ""));
      if (head && tail && (words.has(head + tail) || !isCompound)) texts[texts.length - 1] = before.slice(0, -1) + text;
      else if (/\d$/.test(before) && /^\d/.test(text) && hasWide(before) && hasWide(text))
        texts[texts.length - 1] = before + text;
      else texts.push(text);
    }
    return joinLines(texts);
  };
}
