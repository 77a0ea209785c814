import type { Warning } from "../../contracts/knowledge/document.js";
import { covers, DIVISIONS, fullCode, isDivision, membersOf } from "../../language/gazetteer/codes.js";
import { placesIn } from "../../language/gazetteer/places.js";
import { isChinese, simplified } from "../../language/script.js";
import type { Act } from "./acts.js";
import { quoteOf, withoutTitles } from "./clauses/text.js";
import { finding, type ValidityFinding } from "./findings.js";
import type { FieldLabel, LabelledText } from "./labels.js";

const MINISTRIES =
  "外交|国防|教育|科学技术|科技|工业和信息化|工信|公安|民政|司法|财政|人力资源和?社会保障|人社|劳动和?社会保障|劳动|自然资源|国土资源|生态环境|环境保护|住房和?城乡建设|建设|交通运输|交通|铁道|水利|农业农村|农业|商务|文化和旅游|文化|卫生|应急管理|退役军人事务";
const NATIONAL = new RegExp(
  `^(?:中华人民共和国|中共中央|国务院|政务院|(?:第.{1,4}届)?全国人[民大]|最高人民|中国人民银行|中国[证银保].{0,10}会|国家.{1,14}?(?:局|委|署|办公室)|.{0,6}总[局署]|(?:${MINISTRIES})部(?!门)|国办?[发函]〔|全国$|中国$|CN$|China$)`,
);
const FEDERAL =
  /^(?:US|USA|United States)$|^Executive Order (?:No\. )?\d{4,5}\b|^the white house\b|^Federal Register\b|^\[FR Doc|\b\d+ CFR Parts? \d/i;
const HEAD_LINES = 12;

type Clue = { text: string; quote: string; confidence: number };

/** Several codes mean a name that several places share, such as 朝阳区. A short name is an inference. */
type Place = { codes: string[]; isInferred: boolean };

/** The first of China's divisions that a text names. A part of one province, such as 皖北, stands for the province. */
function findPlace(text: string): Place | null {
  for (const { code, candidates = [code], start, end } of placesIn(text, { isExpected: isChinese(text) })) {
    const members = membersOf(code);
    if (end - start < 2 || !members.every(isDivision)) continue;
    const written = simplified(text.slice(start, end));
    if (isDivision(code)) return { codes: candidates, isInferred: !written.includes(DIVISIONS[code] ?? "") };
    const provinces = [...new Set(members.map((member) => fullCode(member.slice(0, 2))))];
    if (provinces.length === 1) return { codes: provinces, isInferred: true };
  }
  return null;
}

function placeIn(text: string): Place | null {
  const name = withoutTitles(text.slice(0, 200)).replace(/^(?:\([^()]{0,10}\)|【[^【】]{0,10}】|[由经 ])/, "");
  if (isDivision(name)) return { codes: [name], isInferred: false };
  if (FEDERAL.test(name)) return { codes: ["US"], isInferred: false };
  // 国家税务总局上海市税务局 is local, but 国务院关于上海市……的批复 is not.
  const local = findPlace(NATIONAL.test(name) ? (/^国家.{2,12}局(.{2,}局)/.exec(name)?.[1] ?? "") : name);
  return local ?? (NATIONAL.test(name) ? { codes: ["CN"], isInferred: false } : null);
}

function cluesOf({ title, lines, labels }: LabelledText, acts: Act[]): Clue[] {
  const labelled = (name: FieldLabel["name"], confidence: number): Clue[] =>
    labels.filter((each) => each.name === name).map(({ value, quote }) => ({ text: value, quote, confidence }));
  const head = lines.slice(0, HEAD_LINES).filter(({ text }) => text.length < 60 && !/[。,|]/.test(text));
  const toProvinces = lines.slice(0, 40).find(({ text }) => /^各省、自治区/.test(text));
  return [
    ...labelled("region", 0.95),
    ...acts
      .filter((act) => act.kind !== "printed")
      .map(({ body, quote }) => ({
        text: body,
        quote: quote.includes(body) || quote.length > 30 ? quote : body,
        confidence: 0.95,
      })),
    { text: title, quote: quoteOf(title), confidence: title.startsWith("关于") ? 0.85 : 0.95 },
    ...labelled("issuer", 0.85),
    ...acts.filter((act) => act.kind === "printed").map(({ body, quote }) => ({ text: body, quote, confidence: 0.85 })),
    ...(toProvinces ? [{ text: "CN", quote: quoteOf(toProvinces.raw), confidence: 0.85 }] : []),
    ...head
      .filter(({ text }) =>
        /政府|[局厅委院部]|文件|〔|Government|Executive Order|Federal Register|CFR|White House/i.test(text),
      )
      .map(({ text, raw }) => ({ text, quote: quoteOf(raw), confidence: 0.7 })),
    ...labelled("source", 0.6),
    ...labelled("site", 0.6),
  ];
}

/** The issuer's jurisdiction, from the strongest clue that names one place. */
export function readRegion(text: LabelledText, acts: Act[]): ValidityFinding | undefined {
  const clues = cluesOf(text, acts.slice(0, 20)).flatMap((clue) => {
    const place = placeIn(clue.text);
    return place ? [{ ...clue, ...place }] : [];
  });
  const certain = clues.flatMap(({ codes }) => (codes.length === 1 ? codes : []));
  for (const { codes, quote, confidence, isInferred } of clues) {
    const fitting = codes.length === 1 ? codes : codes.filter((code) => certain.some((outer) => covers(outer, code)));
    // Of a city and a county that share a short name, the city is meant.
    const [code, rival] = fitting.length ? fitting : codes.filter((each) => isInferred && each.endsWith("00"));
    if (code && (!rival || isInferred))
      return finding(code, quote, isInferred ? Math.min(confidence, 0.85) : confidence);
  }
  return undefined;
}

/** A region that the document states but that is no single division, such as 长三角. */
export function regionWarnings(labels: FieldLabel[]): Warning[] {
  const unknown = labels.find(({ name, value }) => name === "region" && !placeIn(value));
  if (!unknown) return [];
  return [{ code: "REGION_UNKNOWN", message: `"${unknown.quote}" names no single province, city or county.` }];
}

/** A page on another jurisdiction's portal says nothing of when the document was issued. */
export function isRepost(title: string, labels: FieldLabel[], region: string | null | undefined): boolean {
  const site = labels.find(({ name }) => name === "site");
  const host = site && placeIn(site.value);
  return title.includes("转载") || Boolean(host && region && !host.codes.includes(region));
}
