import fc from "fast-check";
import { expect, test } from "vitest";
import { divisions, namesOf, shortName } from "../../../language/gazetteer/names.js";
import { teamModule } from "./team.js";

const { readQuestion } = await teamModule("question/question.ts");

const read = (question, rest = {}) => readQuestion({ question, ...rest }, "2024-11-15");
const regionsOf = (question, rest) =>
  read(question, rest)
    .regions.map(({ code }) => code.replace(/(00)+$/, ""))
    .join(" ");

function refusalOf(question, rest) {
  try {
    return { code: `none: ${regionsOf(question, rest)}` };
  } catch (error) {
    return { code: error.code ?? String(error), ...error.details };
  }
}

const DIVISIONS = divisions().filter(([code, name]) => code.endsWith("00") && !name.endsWith("县"));

test("every province and city is found by its full name, wherever it stands", () => {
  expect(DIVISIONS.length).toBeGreaterThan(380);
  const missed = DIVISIONS.flatMap(([code, name]) =>
    [`${name}的补贴`, `请问2024年${name}有哪些补贴`, `我想知道${name}补贴标准`].filter(
      (question) => refusalOf(question).code !== `none: ${code.replace(/(00)+$/, "")}`,
    ),
  );
  expect(missed).toEqual([]);
});

test("and by its short name and its pinyin, unless a higher or like-sounding place has them", () => {
  const missed = DIVISIONS.flatMap(([place, name]) =>
    [`${shortName(name)}的补贴`, `对比全国和${shortName(name)}补贴`, `Subsidies in ${namesOf(place).en}`].filter(
      (question) => {
        const { code } = refusalOf(question);
        return code !== "REGION_AMBIGUOUS" && !code.split(" ").includes(place.replace(/(00)+$/, ""));
      },
    ),
  );
  expect(missed.filter((question) => !/吉林|海南|新竹|嘉义|Jilin|Hainan|Suzhou|Fuzhou/.test(question))).toEqual([]);
});

test.each([
  ["华东地区的补贴", "31 32 33 34 35 36 37"],
  ["changsanjiao 补贴", "31 32 33 34"],
  ["grants in the Yangtze River Delta", "31 32 33 34"],
  ["沪苏浙皖", "31 32 33 34"],
  ["广东省深圳市坪山区数字经济", "440310"],
  ["深圳南山人才政策", "440305"],
  ["昆山的人才补贴", "320583"],
  ["吉林的补贴", "22"],
  ["吉林市的补贴", "2202"],
  ["吉林市场监管规定", "22"],
  ["广州市民的补贴", "4401"],
  ["北京朝阳区的补贴", "110105"],
  ["Shanxi and Shaanxi", "14 61"],
  ["Xi'an, Hohhot and Inner Mongolia", "6101 1501 15"],
  ["Taizhou, Zhejiang", "3310"],
  ["Suzhou in Anhui", "3413"],
  ["GUANGZHOU vs shēnzhèn", "4401 4403"],
  ["上海南京路商户补贴", "31"],
  ["广州中山大学的补贴", "4401"],
  ["江苏朝阳产业和普洱茶补贴", "32"],
  ["浙江确保定期完成都要什么材料", "33"],
  ["深圳国家高新技术企业奖励", "4403"],
  ["江苏和其他省的区别", "32"],
  ["江苏与去年的区别", "32"],
  ["四川的农村地区和城市补贴", "51"],
  ["江苏对德国企业和港澳青年的补贴", "32"],
  ["国家和江苏的光伏补贴", "CN 32"],
  ["solar grants in germany", "DE"],
  ["US executive orders", "US"],
  ["tell us about Hubei", "42"],
])("%s names %s", (question, codes) => {
  expect(regionsOf(question)).toBe(codes);
});

test("a region is inferred from a part of it, and certain once it is named", () => {
  expect(read("苏南").regions).toMatchObject([{ code: "320000", inferredFrom: "苏南", only: { length: 5 } }]);
  expect(read("苏南和江苏").regions).toMatchObject([{ code: "320000", inferredFrom: null, only: [] }]);
  expect(read("Suzhou").regions).toMatchObject([{ code: "320500", inferredFrom: "Suzhou" }]);
});

test.each([
  ["江办省的补贴", "江办省", "江苏省"],
  ["请问浙将新能源车补贴", "浙将", "浙江省"],
  ["对比江苏和瓦坎达的补贴", "瓦坎达", "全国"],
  ["对比火星省和江苏的补贴", "火星省", undefined],
  ["江苏、浙将、上海补贴", "浙将", "浙江省"],
  ["subsidies in Guangzou", "Guangzou", "Guangzhou"],
  ["Compare Jiangsu and Atlantis", "Atlantis", "China"],
  ["zhejaing subsidies", "zhejaing", "Zhejiang"],
  ["新能源车补贴", null, "全国"],
])("%s has an unknown region", (question, name, suggestion) => {
  const { suggestions, ...refusal } = refusalOf(question);
  expect(refusal).toEqual({ code: "REGION_NOT_FOUND", name });
  expect(suggestions[0]).toEqual(suggestion ?? expect.any(String));
});

test("a name that several places share is asked back, and each suggestion is then understood", () => {
  for (const question of ["Taizhou", "鼓楼区"]) {
    const { code, suggestions } = refusalOf(question);
    expect(code).toBe("REGION_AMBIGUOUS");
    expect(new Set(suggestions.map((name) => regionsOf(name))).size).toBe(suggestions.length);
  }
});

test.each([
  ["江苏补贴", [2024]],
  ["江苏2000元补贴", [2024]],
  ["江苏满15年的补贴", [2024]],
  ["江苏连续缴费15年的补贴", [2024]],
  ["江苏目前年度补贴", [2024]],
  ["江苏2021和2023年", [2021, 2023]],
  ["江苏2021年至2023年", [2021, 2022, 2023]],
  ["江苏二〇二二年", [2022]],
  ["江苏23和24年", [2023, 2024]],
  ["江苏去年和今年", [2023, 2024]],
  ["江苏2023-24年", [2023, 2024]],
  ["江苏补贴21年到22年", [2021, 2022]],
  ["江苏今年较之上一年度", [2023, 2024]],
  ["江苏跟去年比", [2023, 2024]],
  ["江苏2022年补贴有什么变化", [2021, 2022]],
  ["江苏近三年", [2022, 2023, 2024]],
  ["江苏2023年以来", [2023, 2024]],
  ["Jiangsu from 2021 to 2022", [2021, 2022]],
  ["Jiangsu in the past two years", [2023, 2024]],
  ["Jiangsu last year", [2023]],
  ["Jiangsu as of 3 March 2022", [2022]],
])("%s asks about %j", (question, years) => {
  expect(read(question).years).toEqual(years);
});

test("an impossible day and a span of a century are refused", () => {
  expect(refusalOf("截至2024年2月30日的江苏").code).toBe("DATE_IMPOSSIBLE");
  expect(refusalOf("江苏1950至2050年").code).toBe("TOO_MANY_YEARS");
});

test.each([
  ["对比2023和2024年华东地区新能源车补贴变化，并给中小经销商落地建议", "新能源车补贴", "中小经销商"],
  ["对比华东地区新能源车补贴变化并生成适配中小经销商的落地建议", "新能源车补贴", "中小经销商"],
  ["老板催得急，云南的民宿和咖啡种植补贴，出个面向合作社的行动方案", "民宿、咖啡种植补贴", "合作社"],
  ["给出针对江苏光伏补贴的建议", "光伏补贴", null],
  [
    "My boss wants a memo on grants for yacht berths in Hainan, with tips for marinas",
    "grants for yacht berths",
    "marinas",
  ],
])("%s is about %s, for %s", (question, text, audience) => {
  expect(read(question).topic).toMatchObject({ text, audience });
});

test("a follow-up keeps what it does not change, and a whole question starts afresh", () => {
  const earlier = ["2022年浙江的光伏补贴"];
  expect(read("那江苏呢？", { earlier })).toMatchObject({
    years: [2022],
    topic: { text: "光伏补贴" },
    regions: [{ code: "320000" }],
  });
  expect(read("江苏的家电补贴", { earlier })).toMatchObject({ years: [2024], topic: { text: "家电补贴" } });
  expect(refusalOf("那瓦坎达省呢？", { earlier }).code).toBe("REGION_NOT_FOUND");
  expect(refusalOf("What about Atlantis?", { earlier }).code).toBe("REGION_NOT_FOUND");
});

test("any text gives regions or a coded refusal", () => {
  const piece = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("江苏", "和", "省", "2024", "至", "年", "Xi'an", " and ", "给", "建议", "constructor"),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      expect(refusalOf(pieces.join("")).code).toMatch(/^(none: \w|REGION_|TOO_MANY_YEARS|DATE_IMPOSSIBLE)/);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test.each([
  ["包头买房补贴", "买房"],
  ["包头买车补贴", "汽车"],
  ["包头买拖拉机的补贴", "拖拉机"],
])("%s keeps what is bought as its subject", (question, subject) => {
  expect(read(question).topic.subjects.flat().join("")).toBe(subject);
});
