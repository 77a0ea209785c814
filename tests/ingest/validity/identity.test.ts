import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Validity } from "../../../contracts/knowledge/document.js";
import { extractValidity } from "../../../ingest/validity/extract.js";

// Every document here is invented.
function read(title, text = "", fields = {}) {
  const named = Object.entries(fields).map(([name, value]) => ({ name, value }));
  return Validity.parse(extractValidity({ title, text, fields: named }).validity);
}

const repealed = (text) =>
  read("示例", text).repeals.map(({ title, number }) => [title, number].filter(Boolean).join(" "));

describe("region", () => {
  test.each([
    ["江苏省示例办法", "", "320000"],
    ["2024年苏州市示例补贴细则", "", "320500"],
    ["深圳市坪山区示例措施", "", "440310"],
    ["深圳经济特区示例条例", "", "440300"],
    ["北京市示例条例", "", "110000"],
    ["吉林市示例办法", "", "220200"],
    ["广西示例办法", "", "450000"],
    ["延边州示例办法", "", "222400"],
    ["昆山市示例办法", "", "320583"],
    ["苏南地区示例补贴通知", "", "320000"],
    ["中国（上海）自由贸易试验区示例办法", "", "310000"],
    ["浙江省实施《中华人民共和国示例法》办法", "", "330000"],
    ["朝阳区示例办法", "长春市朝阳区人民政府\n2024年1月2日", "220104"],
    ["朝阳区示例办法", "", null],
    ["广州市天河区示例办法", "天河区商务局\n2024年1月2日", "440106"],
    ["关于支持海南省发展的通知", "财政部 税务总局\n2024年1月2日", "CN"],
    ["国务院关于上海市示例规划的批复", "", "CN"],
    ["关于示例的公告", "国家税务总局江苏省税务局\n2024年1月2日", "320000"],
    ["示例办法", "2015年1月5日 国家工商行政管理总局令第1号公布", "CN"],
    ["Executive Order 10001: Examples", "", "US"],
    ["Shanghai Trade-in Subsidy Rules", "", "310000"],
    ["员工差旅制度", "城市 | 标准\n北京 | 500\n上海 | 500\n人力资源部\n2024年1月2日", null],
    ["Travel Policy", "Hotels in Beijing\nBook early.", null],
    ["南京路门店守则", "", null],
  ])("%s", (title, text, region) => {
    expect(read(title, text).region).toBe(region);
  });

  test("a field names it by name or code, and an inferred region is less certain", () => {
    expect(["浙江", "330100", "CN"].map((region) => read("示例", "", { region }).region)).toEqual([
      "330000",
      "330100",
      "CN",
    ]);
    expect(read("苏南地区示例通知").evidence.region.confidence).toBe(0.85);
  });

  test("an area that spans provinces is reported, not guessed", () => {
    const { validity, warnings } = extractValidity({ title: "示例", text: "适用地区：长三角", fields: [] });
    expect([validity.region, warnings.map(({ code }) => code)]).toEqual([null, ["REGION_UNKNOWN"]]);
  });
});

test.each([
  ["示例办法（试行）", "", {}, "trial"],
  ["示例办法", "本办法自2024年1月1日起试行。", {}, "trial"],
  ["示例暂行办法（征求意见稿）", "", {}, "draft"],
  ["【已废止】示例暂行办法", "", {}, "repealed"],
  ["示例办法", "本办法已于2023年1月1日被《新办法》废止。", {}, "repealed"],
  ["示例办法", "本办法自2024年1月1日起施行。本办法被废止的，另行公告。", {}, "final"],
  ["示例办法", "", { 有效性: "已失效" }, "repealed"],
  ["示例办法", "本办法有效期至2023年1月1日。", { 有效性: "已失效" }, "final"],
  ["关于废止《示例暂行办法》的决定", "本决定自2024年1月1日起施行。", {}, "final"],
  ["工单表", "编号 | 状态\n1 | 作废", {}, null],
  ["Leave Policy", "Status: Draft", {}, "draft"],
  ["Leave Policy", "This policy has been superseded by the Time Off Policy.", {}, "repealed"],
  ["Leave Policy", "This policy is replaced every two years.", {}, null],
  ["Lunch menu", "Soup.", {}, null],
])("status of %s: %s %o", (title, text, fields, status) => {
  expect(read(title, text, fields).status).toBe(status);
});

test.each([
  ["示例", "示府办规 [2023] 5 号\n根据示府〔2020〕1号文件。", {}, "示府办规〔2023〕5号"],
  ["示例", "根据《旧办法》（示府〔2020〕1号）制定。", {}, null],
  ["示例", "正文。", { 发文字号: "国办发（2018）1号" }, "国办发〔2018〕1号"],
  ["示例", "示例市人民政府令\n第12号", {}, "示例市人民政府令第12号"],
  ["示例", "财政部 税务总局公告2023年第10号", {}, "财政部税务总局公告2023年第10号"],
  ["Executive Order 10001—Examples", "", {}, "Executive Order 10001"],
  ["Leave Policy", "Policy No.: HR-012", {}, "HR-012"],
])("the own number of %s: %s %o", (title, text, fields, number) => {
  expect(read(title, text, fields).number).toBe(number);
});

describe("repeals", () => {
  test.each([
    ["本办法自2024年1月1日起施行，原《甲办法》（示府[2020]1号）同时废止。", ["甲办法 示府〔2020〕1号"]],
    ["《甲法》、《乙法》和《丙法》同时废止。", ["甲法", "乙法", "丙法"]],
    [
      "1998年3月12日原示例局令第51号公布的《甲办法》、2014年2月14日发布的《乙办法》同时废止。",
      ["甲办法 示例局令第51号", "乙办法"],
    ],
    [
      "《关于印发〈甲办法〉的通知》（示府（2020）1号）自本办法施行之日起停止执行。",
      ["关于印发〈甲办法〉的通知 示府〔2020〕1号"],
    ],
    ["本通知自印发之日起执行，示府规〔2019〕3号文同时废止。", ["示府规〔2019〕3号"]],
    ["根据《立法法》，决定废止《甲条例》和《乙条例》。", ["甲条例", "乙条例"]],
    ["本制度取代《甲制度》。", ["甲制度"]],
    ["《甲办法》第三条、《乙办法》同时废止。", ["乙办法"]],
    [
      "《甲办法》（示府〔2020〕1号）；《乙办法》（示府〔2021〕2号）同时废止。",
      ["甲办法 示府〔2020〕1号", "乙办法 示府〔2021〕2号"],
    ],
    [
      "决定废止下列规章：\n一、甲管理办法（1990年1月2日发布）\n二、《乙规定》（示例市人民政府令第3号）\n本决定自公布之日起施行。",
      ["甲管理办法", "乙规定 示例市人民政府令第3号"],
    ],
    [
      "一、对下列规章予以修改：\n（一）《丙办法》\n二、对下列规章予以废止：\n（一）《甲办法》\n三、继续有效的文件：\n（一）《丁办法》",
      ["甲办法"],
    ],
    [
      "附件1\n决定废止的文件目录\n序号 | 文件名称 | 文号\n1 | 关于甲的通知 | 示府〔2020〕1号\n附件2\n继续有效的文件目录\n1 | 关于乙的通知 | 示府〔2020〕2号",
      ["关于甲的通知 示府〔2020〕1号"],
    ],
    [
      "附件所列文件同时废止。\n示例局\n2024年1月2日\n附件\n1.关于甲的通知（示府〔2020〕1号）\n2.《乙办法》第五条",
      ["关于甲的通知 示府〔2020〕1号"],
    ],
    [
      "Executive Order 10001 and Executive Order 10002 are revoked.",
      ["Executive Order 10001", "Executive Order 10002"],
    ],
    [
      "Executive Orders Nos. 10001, 10002, and 10003 are hereby revoked.",
      ["Executive Order 10001", "Executive Order 10002", "Executive Order 10003"],
    ],
    [
      "Executive Order No. 10001 of May 1, 1950, as amended by Executive Order 10002, is superseded.",
      ["Executive Order 10001"],
    ],
    ["Section 2 of Executive Order 10001 and Executive Order 10002 are revoked.", ["Executive Order 10002"]],
    [
      "This order supersedes Executive Order 10001 of May 1, 1950 (Amending Executive Order 9000).",
      ["Executive Order 10001"],
    ],
    [
      "The following orders are revoked:\n(a) Executive Order 10001 of May 1, 1950;\n(b) section 3 of Executive Order 10002; and\n(c) Executive Order 10003.\nSec. 2. Executive Order 10004 is amended.",
      ["Executive Order 10001", "Executive Order 10003"],
    ],
    ["This policy replaces the 2021 Travel and Expense Policy (FIN-007).", ["2021 Travel and Expense Policy FIN-007"]],
    ['This policy supersedes "Working from home".', ["Working from home"]],
  ])("%s", (text, expected) => {
    expect(repealed(text)).toEqual(expected);
  });

  test.each([
    "《甲办法》第三条、第五条同时废止。",
    "《甲办法》（示府〔2020〕1号）附件2同时废止。",
    "《甲办法》和《乙办法》中有关补贴的规定同时废止。",
    "《甲办法》与本办法不一致的规定停止执行。",
    "废止《甲办法》第三条。",
    "《甲办法》部分条款失效。",
    "《甲办法》除第三条外同时废止。",
    "《残疾人证》失效的，停发补贴。",
    "逾期未年检的，《经营许可证》自动失效。",
    "根据《关于废止部分规章的决定》修订。",
    "本办法已被《新办法》废止。",
    "《甲办法》废止后，按《乙办法》执行。",
    "Section 4 of Executive Order 10001 is revoked.",
    "Sections 1 and 2 of Executive Orders 10001 and 10002 are revoked.",
    "Executive Order 10001 is superseded to the extent that it is inconsistent with this order.",
    "Executive Order 10001 is revoked in part.",
    "This order is superseded by Executive Order 10009.",
    "Nothing in this order supersedes Executive Order 10001.",
    "This order does not revoke Executive Order 10001.",
    "This policy replaces section 3 of the Travel Policy.",
  ])("no whole document is ended by %s", (text) => {
    expect(repealed(text)).toEqual([]);
  });
});

test("any mix of validity wordings gives a well-formed result", () => {
  const words =
    "本办法|自|起|施行|，|。|\n|有效期|至|2024年2月30日|9999年12月31日|0000年1月1日|12月31日|2024年0月|次月31日|99年|3000日后|发布之日|《|》|同时废止|{|}| | |日期：|01/02/2024|This order |expires |is effective |999 years after |March 1, 2024|示例局".split(
      "|",
    );
  const texts = fc.array(fc.constantFrom(...words), { maxLength: 30 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(
      texts,
      (text) => Validity.safeParse(extractValidity({ title: text, text, fields: [] }).validity).success,
    ),
    { seed: 1, numRuns: 500 },
  );
  expect(read("示例", "本办法自9999年12月31日起施行，有效期5年。").lastValidDay).toBeNull();
});
