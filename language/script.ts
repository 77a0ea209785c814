import { Converter } from "opencc-js/t2cn";
import { foldForms } from "../contracts/values/text.js";

const convert = Converter({ from: "t", to: "cn" });

export function isChinese(text: string): boolean {
  return /\p{Script=Han}/u.test(text);
}

/** For matching only: a quotation keeps its own characters. */
export function simplified(text: string): string {
  return isChinese(text) ? convert(text) : text;
}

/** One form for each word, whatever its width, case and script. */
export function plain(text: string): string {
  return simplified(foldForms(text))
    .toLowerCase()
    .replace(/[‐-―−]/g, "-")
    .replaceAll("’", "'");
}
