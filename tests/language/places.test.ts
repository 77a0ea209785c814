import { expect, test } from "vitest";
import { covers, GROUPS } from "../../language/gazetteer/codes.js";
import { divisions, namesOf } from "../../language/gazetteer/names.js";
import { placesIn } from "../../language/gazetteer/places.js";

const codesIn = (text: string, options?: { isExpected: boolean }): string =>
  placesIn(text, options)
    .map(({ code }) => code)
    .join(" ");

test.each([
  ["maternity leave in germany", "DE"],
  ["uk or U.S. rules?", "GB US"],
  ["is it the same in the us", "US"],
  ["do us employees get it", "US"],
  ["what about shanghai?", "310000"],
  ["Britain, Holland, Korea and the UAE", "GB NL KR AE"],
  ["German employees and french law", "DE FR"],
  ["china maternity leave", "CN"],
  ["per diem in turkey", "TR"],
  ["our jordan office", "JO"],
  ["London's hotel cap", "GB/london"],
  ["London, UK and Austin, Texas", "GB/london US/texas/austin"],
  ["new york, new mexico, south america", "US/new-york US/new-mexico group/south-america"],
  ["sao paulo and Zürich", "BR/sao-paulo CH/zurich"],
  ["Trinidad and Tobago", "TT"],
  ["hong kong, Macau and Taiwan", "810000 820000 710000"],
  ["xi'an, Hohhot, in pudong", "610100 150100 310115"],
  ["Suzhou, Anhui", "341300"],
  ["shang hai, or in guang zhou", "310000 440100"],
  ["in the EU", "group/eu"],
  ["德国的产假和伦敦的住宿标准", "DE GB/london"],
  ["廣東省深圳市南山區、臺北和紐西蘭", "440305 710100 NZ"],
  ["加州和阿联酋", "US/california AE"],
  ["华东地区", "group/east-china"],
  ["沪苏浙皖", "310000 320000 330000 340000"],
  ["去开封出差", "410200"],
  ["日照市和大同", "371100 140200"],
  ["那朝阳呢", "211300"],
  ["昆山的补贴", "320583"],
  ["南京的规定适用于鼓楼区吗", "320100 320106"],
  ["关于印发青浦区和虎门镇补贴办法的通知", "310118 441912"],
  ["中国人在日本", "CN JP"],
])("%s names %s", (text, codes) => {
  expect(codesIn(text)).toBe(codes);
});

test.each([
  ...["tell us a story", "CONTACT US", "can I expense a turkey sandwich", "china plates", "is turkey served"],
  ...["reading is nice", "in Chinese", "the English version", "a German translation", "I speak French and Dutch"],
  ...[
    "ask Jordan or Charlotte",
    "polish the floor",
    "American Express",
    "I ran",
    "is it paid in yuan",
    "last mile policy",
    "a guinea pig",
    "US$40",
    "a@b.co.uk",
  ],
  ...[
    "开封后能退货吗",
    "已开封的商品",
    "在开封后七天内",
    "日照时间",
    "来宾的停车费",
    "大同小异",
    "朝阳产业",
    "三明治",
    "大理石台面",
  ],
  ...[
    "确保定期完成",
    "会同县级部门",
    "15日本人到场",
    "当日本公司休息",
    "其中国家标准",
    "以上海关文件",
    "南京路",
    "北京时间",
    "中国银行",
    "高要求",
  ],
])("%s names no place", (text) => {
  expect(codesIn(text)).toBe("");
});

test("a doubtful name counts where a place is expected, unless a surer one stands by", () => {
  expect(codesIn("开封光伏补贴", { isExpected: true })).toBe("410200");
  expect(codesIn("江苏，朝阳产业补贴", { isExpected: true })).toBe("320000");
});

test("a mention has its place in the text, and lists the places that share its name", () => {
  expect(placesIn("😀请问臺灣地區与Suzhou")).toEqual([
    { code: "710000", start: 4, end: 8 },
    { code: "320500", start: 9, end: 15, candidates: ["320500", "341300"] },
  ]);
});

test("every province and city is found by its full name", () => {
  const cities = divisions().filter(([code, name]) => code.endsWith("00") && !name.endsWith("县"));
  expect(cities.length).toBeGreaterThan(380);
  const missed = cities.filter(([code, name]) => codesIn(`我想知道在${name}补贴标准`) !== code);
  expect(missed).toEqual([]);
});

test("each member of a group is a known place", () => {
  const members = [...GROUPS.values()].flatMap((group) => group.members);
  expect(members.filter((code) => namesOf(code).zh === code)).toEqual([]);
});

test.each([
  ["CN", "320500", true],
  ["320000", "320583", true],
  ["320500", "320000", false],
  ["CN", "DE", false],
  ["GB", "GB/london", true],
  ["US/washington", "US/washington-dc", false],
  ["group/eu", "DE/berlin", true],
  ["group/eu", "GB", false],
  ["group/europe", "group/eu", true],
  ["CN", "group/east-china", true],
  ["320000", "group/east-china", false],
  ["group/asia-pacific", "310000", true],
])("%s covers %s: %s", (outer, inner, expected) => {
  expect(covers(outer, inner)).toBe(expected);
});

test("a place has a name in each language", () => {
  expect(["320500", "CN", "GB", "US", "GB/london", "group/east-china", "nowhere"].map(namesOf)).toEqual([
    { zh: "苏州市", en: "Suzhou" },
    { zh: "中国", en: "China" },
    { zh: "英国", en: "United Kingdom" },
    { zh: "美国", en: "United States" },
    { zh: "伦敦", en: "London" },
    { zh: "华东", en: "East China" },
    { zh: "nowhere", en: "nowhere" },
  ]);
});
