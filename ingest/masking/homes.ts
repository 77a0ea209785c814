import { findLabels, isField, isLabelOfValue, type MaskSpan, type ValueLabel } from "./labels.js";
import { fitsName } from "./words.js";

const LENGTH_MAX = 200;
const OFFICE_LABEL =
  /(?:办公|公司|单位|企业|注册|经营|营业|工作|退货|退回|寄回|仓库|门店|网点|窗口|受理|办理|服务|总部|学校|医院|我们|本[局司店行])|\b(?:office|company|business|work|registered|return|returns|store|shop|warehouse|branch|site|head|our|ip|e-?mail|web|mac)\b/i;
const OFFICE =
  /公司|大厦|中心|政府|写字楼|产业园|科技园|工业|大厅|窗口|仓|[局厅科处]$|\b(?:suite|office|ltd|inc|llc|plc|dept|department|warehouse|depot|dock|business park|industrial|headquarters|hq|campus)\b/i;
const DWELLING = /小区|单元|公寓|宿舍|新村|\d[巷弄]|家园|花园|\b(?:flat|apt|apartment|cottage)\b/i;
/** A flat in a block, unless the block is named as an office. */
const FLAT = /\d[幢栋] ?\d+室|楼 ?[A-Z]室/;

const CHINESE_UNIT = /[省市区县镇乡村路街道巷弄号室楼栋幢座苑里]/g;
const CHINESE_RULE = /须|应当|应填|填写|请|为准|必填|[的或]|变更|以[内外上]|不得|所在|省市|门牌号/;
const CHINESE_END =
  /[。;!?|]|,(?![^,。;:]{0,12}[\d一二三四五六七八九十]+[号室楼栋幢座])|\((?![^()]{1,12}\)[^,。; ]{0,8}\d)|[ ,]?(?:邮编|邮政编码|邮递区号|联系|联络)| \p{Script=Han}{2,5}:/u;
const STREET =
  /\b(?:street|st|road|rd|avenue|ave|lane|ln|drive|dr|close|court|ct|way|place|terrace|crescent|gardens|square|boulevard|blvd|grove|mews|row|hill|estate|flat|apt|apartment|cottage|house|box|rue|calle|via)\b|stra(?:ss|ß)e\b/i;
const POSTCODE = /\b(?:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]{2,3},? \d{4,5}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b/;
/** Lower-case words that belong in an address. Any other starts the rest of the sentence. */
const JOINING =
  /^(?:of|the|on|upon|de|la|du|des|van|am|flat|apt|unit|floor|no|rue|street|st|road|rd|avenue|ave|lane|drive),?$/;
const SHORT_FORM = /^(?:St|Rd|Ave|Dr|Ln|Blvd|Ct|Apt|No|Mt|Rm|Fl|Blk|Sec|[NSEW]|P\.O)\.$/i;

function chineseAddress(value: string, isSetApart = true): string | undefined {
  const address = value.slice(0, CHINESE_END.exec(value)?.index).replace(/[ ,.]+$/, "");
  if (CHINESE_RULE.test(address)) return undefined;
  if (/[\d一二三四五六七八九十] ?[号室楼栋幢座弄巷组]/.test(address)) return address;
  // With no house number, only a colon tells an address from a rule about 户籍地街道办事处.
  const units = address.match(CHINESE_UNIT)?.length ?? 0;
  return isSetApart && units >= (/\d/.test(address) ? 1 : 2) ? address : undefined;
}

/** The words up to the end of the sentence, the next field, or the first word that is no part of an address. */
function placeWords(value: string): string {
  const words = value.slice(0, /[;!?|。]| \(|,? [A-Za-z-]+:|,? (?:Date|Place) of /.exec(value)?.index).split(" ");
  const isLowerCase = !/\p{Lu}/u.test(value) && /^\d+\w? \S+ /.test(value) && STREET.test(words.slice(1, 4).join(" "));
  const taken: string[] = [];
  for (const word of words) {
    if (/^\p{Ll}/u.test(word) && !isLowerCase && !JOINING.test(word)) break;
    taken.push(word);
    if (word.endsWith(".") && !(SHORT_FORM.test(word) && !isSentence(words.slice(taken.length)))) break;
  }
  while (/^(?:of|the|on|upon|no|)$/.test(taken.at(-1) ?? "-")) taken.pop();
  return taken.join(" ").replace(/[ ,.*_"”]+$/, "");
}

function isSentence([first = "", second = ""]: string[]): boolean {
  return /^\p{Lu}\p{Ll}*$/u.test(first) && /^\p{Ll}/u.test(second);
}

function latinAddress(value: string, isHome: boolean): string | undefined {
  const address = placeWords(value);
  const isNumbered =
    /^\d+[A-Za-z]?,? \p{Lu}\p{Ll}+.*,|^\p{Lu}\S+ \d+\w?, /u.test(address) ||
    (isHome && /^\d+[A-Za-z]?,? \p{Lu}\p{Ll}+/u.test(address));
  const hasStreet = STREET.test(address) && address.includes(" ") && /[\d,]|^\S+ \S+$/.test(address);
  return hasStreet || POSTCODE.test(address) || isNumbered ? address : undefined;
}

/** Finds home addresses after labels in folded text. A bare "Address" is a home only in a person's record. */
export function findHomes(text: string, labels: ValueLabel[], isOfPerson: boolean): MaskSpan[] {
  return labels.flatMap((label, at): MaskSpan[] => {
    const { lead, link, end: start } = label;
    const topic = /^home$/i.test(label.word) ? "home" : label.topic;
    if (topic !== "home" && topic !== "delivery" && topic !== "address") return [];
    if (topic !== "home" && !isField(label) && !/is|为|是|^ $/.test(link)) return [];
    const next = labels.slice(at + 1, at + 6).find((each) => isLabelOfValue(each, text));
    const value = text.slice(start, Math.min(start + LENGTH_MAX, next?.start ?? text.length));
    const address = /^[\d ]{0,7}\p{Script=Han}/u.test(value)
      ? chineseAddress(value, isField(label))
      : latinAddress(value, topic === "home");
    if (!address || (/^(?:liv|resid)(?:es?|ing)$/i.test(label.word) && !/\d/.test(address))) return [];
    const qualifiers = `${/(?:[A-Za-z'-]+ ){1,2}$|\p{Script=Han}{1,5}$/u.exec(lead)?.[0] ?? ""} ${link}`;
    const isHome =
      topic === "home" ||
      /\b(?:home|residential)\b|住|家/i.test(link) ||
      (!OFFICE_LABEL.test(qualifiers) &&
        (DWELLING.test(address) ||
          (!OFFICE.test(address) && (topic === "delivery" || isOfPerson || FLAT.test(address)))));
    return isHome ? [{ start, end: start + address.length, kind: "ADDRESS" }] : [];
  });
}

function isAddressLine(line: string): boolean {
  return line.length <= 60 && !/[:。]/.test(line) && placeWords(line) === line.replace(/[,.]$/, "");
}

/** Whether a folded line goes on with the address that ended the line before: its street, town or postcode. */
export function continuesAddress(line: string, next: string): boolean {
  if (/\p{Script=Han}/u.test(line))
    return !line.includes(":") && line.length <= 40 && chineseAddress(line, false) === line;
  if (!isAddressLine(line) || findLabels(line).at(-1)?.end === line.length) return false;
  const words = line.toLowerCase().match(/\p{L}+/gu) ?? [];
  const isTown =
    words.length > 0 && words.length <= 3 && (words.every(fitsName) || (isAddressLine(next) && POSTCODE.test(next)));
  return isTown || STREET.test(line) || POSTCODE.test(line);
}
