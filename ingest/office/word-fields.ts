import { type Element, isTag } from "domhandler";
import { nextElementSibling, textContent } from "domutils";
import { inFont, tickBox } from "../text/symbols.js";
import { attributeOf, childOf, findAll, isOn } from "./archive.js";

const CODE_RUNS_MAX = 40;
/** In RTF and Word 97, the choice of a form field that nobody has touched. */
export const AS_BY_DEFAULT = 25;

/** What a field shows, for those that store no result: Word draws them from their settings or their code. */
export function fieldText(start: Element): string | undefined {
  if (attributeOf(start, "fldCharType") !== "begin") return undefined;
  const form = childOf(start, "ffData");
  const [box, list] = [childOf(form, "checkBox"), childOf(form, "ddList")];
  if (box) return tickBox(isOn(childOf(box, "checked") ?? childOf(box, "default")));
  const { code, hasResult } = codeAfter(start);
  if (hasResult) return undefined;
  if (!list) return codeText(code);
  const chosen = attributeOf(childOf(list, "result") ?? childOf(list, "default")) ?? 0;
  return attributeOf(findAll(list, "listEntry")[Number(chosen)]);
}

function codeAfter(start: Element): { code: string; hasResult: boolean } {
  let code = "";
  let run = start.parent && isTag(start.parent) ? start.parent : null;
  for (let count = 0; run && count < CODE_RUNS_MAX; count++, run = nextElementSibling(run)) {
    code += findAll(run, "instrText").map(textContent).join("");
    if (count > 0 && childOf(run, "t")) return { code, hasResult: true };
    if (findAll(run, "fldChar").some((mark) => attributeOf(mark, "fldCharType") === "end")) break;
  }
  return { code, hasResult: false };
}

export function codeText(code: string): string | undefined {
  // Chinese Word makes a ticked box by printing one character over another.
  const [, frame, inner] = /^\s*eq\s+\\o\s*(?:\\a[clr])?\s*\((.)[,;，]([^()]*)\)/i.exec(code) ?? [];
  if (inner)
    return /[√✓✔]/.test(inner) ? tickBox(true) : /[×✗]/.test(inner) ? "☒" : inner.trim() ? `(${inner})` : frame;
  const [, number, font] = /^\s*symbol\s+(\w+).*?\\f\s*"([^"]+)"/i.exec(code) ?? [];
  return number ? inFont(String.fromCharCode(Number(number)), font) : undefined;
}
