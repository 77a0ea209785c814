import { Day } from "../../contracts/values/primitives.js";
import type { Content, Field } from "./model.js";

const ADDRESS =
  /^(source(url|address|link)?|url|ogurl|link|canonical(url)?|permalink|来源|来源网址|原文链接|网址|链接)$/;
const AUTHOR = /^(authors?|articleauthor|(dc|dcterms)?creator|作者|撰稿人)$/;
const PUBLISHER = /^(contentsource|publisher|发文机关|发布机构|信息来源|来源)$/;
const NOBODY = /^(\(?anonymous\)?|unknown|administrator|(microsoft office )?user|本网|本站)$/i;
const MODIFIED =
  /^((last|date|dcterms)?(modified|updated?)(at|on|date|time)?|lastmod|articlemodifiedtime|ogupdatedtime|(最后|最近)?(更新|修改)(日期|时间|于)?)$/;

/** Makes `last_modified`, `Last-Modified` and `lastModified` one name. */
export function fieldKey(name: string): string {
  return name.toLowerCase().replace(/[\s_.:：-]/g, "");
}

/** The calendar day as the file writes it, whatever this machine's time zone. */
export function dayOf(value: string): string | undefined {
  const text = value.normalize("NFKC");
  const numeric =
    /^(?:D:)?(\d{4})(\d\d)(\d\d)/.exec(text) ?? /(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})/.exec(text);
  // With dots the day always comes first. With slashes it may not, so such a date is not read.
  const dotted = /\b(\d{1,2})\.(\d{1,2})\.(\d{4})/.exec(text);
  const [, year, month, day] = numeric ?? (dotted ? [text, dotted[3], dotted[2], dotted[1]] : namedMonthParts(text));
  return Day.safeParse(`${year}-${month?.padStart(2, "0")}-${day?.padStart(2, "0")}`).data;
}

function namedMonthParts(text: string): Array<string | undefined> {
  const months = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
  const month = months.findIndex((name) => new RegExp(`\\b${name}`, "i").test(text)) + 1;
  return [text, /\b\d{4}\b/.exec(text)?.[0], String(month), /\b(\d{1,2})(?:st|nd|rd|th)?\b/.exec(text)?.[1]];
}

/** What the parser found, or else what the file's labelled fields say. */
export function originOf(content: Content): Pick<Content, "address" | "author" | "modified"> {
  const fields: Field[] = content.fields ?? [];
  const values = (given: string | undefined, names: RegExp): string[] =>
    [given, ...fields.filter(({ name }) => names.test(fieldKey(name))).map(({ value }) => value)].flatMap(
      (value) => value?.trim() || [],
    );
  const isAddress = (value: string): boolean => /^https?:\/\/\S+$/i.test(value);
  return {
    address: values(content.address, ADDRESS).find(isAddress),
    author: [...values(content.author, AUTHOR), ...values(undefined, PUBLISHER)].find(
      (value) => !isAddress(value) && !NOBODY.test(value),
    ),
    modified: values(content.modified, MODIFIED).map(dayOf).find(Boolean),
  };
}
