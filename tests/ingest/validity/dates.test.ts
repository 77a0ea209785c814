import { describe, expect, test } from "vitest";
import { Validity } from "../../../contracts/knowledge/document.js";
import { extractValidity } from "../../../ingest/validity/extract.js";

// Every document here is invented.
function read(text, fields = {}, title = "示例管理办法") {
  const result = extractValidity({
    title,
    text,
    fields: Object.entries(fields).map(([name, value]) => ({ name, value })),
  });
  return {
    ...Validity.parse(result.validity),
    codes: result.warnings.map(({ code }) => code),
    warnings: result.warnings,
  };
}

const FILLER = Array.from({ length: 45 }, (_, index) => `事项${index}由主管部门办理。`).join("\n");
const notice = (clause) => `${FILLER}\n${clause}\n${FILLER}\n示例市商务局\n2024年7月1日`;
const order = (clause) => `${FILLER}\n${clause}\n${FILLER}\nTHE WHITE HOUSE,\nJuly 1, 2024.`;
const span = ({ effective, lastValidDay }) => [effective, lastValidDay];

describe("a date is read however it is spelt", () => {
  test.each([
    "2024年3月1日",
    "2024年03月01日",
    "２０２４年３月１日",
    "二〇二四年三月一日",
    "二○二四年三月一日",
    "二零二四年三月一日",
    "二O二四年三月一日",
    "二Ｏ二四年三月一日",
    "二0二四年三月一日",
    "2024 年 3 月 1 日",
    "2 0 2 4 年 3 月 1 日",
    "2O24年3月l日",
    "二 〇 二 四 年 三 月 一 日",
    "2024-03-01",
    "2024/3/1",
    "2024.3.1",
    "２０２４．３．１",
    "2024年3月1号",
    "2024年3月1日零时",
    "**2024年3月1日**",
    "2024年\n3月1日",
    "2024年3月1\n日",
    "2024\u200b年3月1日",
    "2024年3月1日（含）",
  ])("%s", (date) => {
    expect(read(notice(`第九条 本办法自${date}起施行。`)).effective).toBe("2024-03-01");
  });

  test.each([
    "March 1, 2024",
    "Mar. 1, 2024",
    "1 March 2024",
    "1st March, 2024",
    "the 1st day of March, 2024",
    "MARCH 01, 2024",
    "Friday, March 1st, 2024",
    "01-Mar-2024",
    "2024-03-01",
    "2024-March-01",
    "March\n1, 2024",
  ])("%s", (date) => {
    expect(read(order(`This policy takes effect on ${date}.`)).effective).toBe("2024-03-01");
  });
});

describe("Chinese clauses, in a notice signed on 2024-07-01", () => {
  test.each([
    ["本办法自发布之日起施行。", "2024-07-01", null],
    ["本通知自印发之日起执行，有效期一年。", "2024-07-01", "2025-06-30"],
    ["本办法自公布之日起30日后施行，有效期5年。", "2024-07-31", "2029-07-30"],
    ["本办法自印发之日起满三十日后施行。", "2024-07-31", null],
    ["本办法发布30天后生效。", "2024-07-31", null],
    ["本办法30日后施行。", "2024-07-31", null],
    ["本办法自发布之日起三个月后实施。", "2024-10-01", null],
    ["本办法自发布次日起施行。", "2024-07-02", null],
    ["本办法自印发之日的次月1日起施行。", "2024-08-01", null],
    ["本规定自次月1日起执行，有效期半年。", "2024-08-01", "2025-01-31"],
    ["本规定自发布后次年1月1日起执行。", "2025-01-01", null],
    ["本制度即日起生效，有效期18个月。", "2024-07-01", "2025-12-31"],
    ["本办法自2024年8月1日起试行，试行期两年。", "2024-08-01", "2026-07-31"],
    ["本办法自2024年8月1日起试行一年。", "2024-08-01", "2025-07-31"],
    ["本办法自2024年8月1日起施行。有效期为三年。", "2024-08-01", "2027-07-31"],
    ["本办法自2024年8月1日起施行（有效期3年）。", "2024-08-01", "2027-07-31"],
    ["本办法自2024年8月1日起施行，有效期3年，由市商务局负责解释。", "2024-08-01", "2027-07-31"],
    ["本办法由市商务局负责解释，自2024年8月1日起施行，有效期90天。", "2024-08-01", "2024-10-29"],
    ["本实施细则自2024年8月1日起正式实施，有效期截至2026年12月31日。", "2024-08-01", "2026-12-31"],
    ["本办法自发布之日起施行，有效期至2025年底。", "2024-07-01", "2025-12-31"],
    ["本办法自发布之日起施行，有效期至2026年2月。", "2024-07-01", "2026-02-28"],
    ["本办法自发布之日起施行，有效期至当年年底。", "2024-07-01", "2024-12-31"],
    ["本办法自发布之日起施行，有效期至次年12月31日。", "2024-07-01", "2025-12-31"],
    ["本办法自发布之日起施行，至2025年3月31日止。", "2024-07-01", "2025-03-31"],
    ["本办法自2024年8月1日起施行，2026年8月1日起废止。", "2024-08-01", "2026-07-31"],
    ["本办法自2024年8月1日起施行至2025年7月31日。", "2024-08-01", "2025-07-31"],
    ["本通知自发布之日起一年内有效。", "2024-07-01", "2025-06-30"],
    ["本通知自发布之日起有效期一年。", "2024-07-01", "2025-06-30"],
    ["本通知有效期为自发布之日起两年。", "2024-07-01", "2026-06-30"],
    ["本通知有效期一年，自发布之日起计算。", "2024-07-01", "2025-06-30"],
    ["本政策执行期限为2024年1月1日至2025年12月31日。", "2024-01-01", "2025-12-31"],
    ["本政策执行期限为2024年3月1日至12月31日。", "2024-03-01", "2024-12-31"],
    ["本政策实施期为2024年11月1日—2月28日。", "2024-11-01", "2025-02-28"],
    ["本政策有效期：2024.3.1-2024.12.31。", "2024-03-01", "2024-12-31"],
    ["本政策有效期为2024年3月1日（含）至2024年12月31日（含）。", "2024-03-01", "2024-12-31"],
    ["本公告自2024年1月1日起至2027年12月31日止执行。", "2024-01-01", "2027-12-31"],
    ["本公告执行至2027年12月31日。", null, "2027-12-31"],
    ["上述优惠政策执行期限延长至2027年底。", null, "2027-12-31"],
    ["本补贴政策自2024年1月1日起实施，有效期暂定两年。", "2024-01-01", "2025-12-31"],
    ["本若干措施自2024年2月29日起施行，有效期一年。", "2024-02-29", "2025-02-28"],
    ["本办法自2024年8月1日起在全市范围内施行。", "2024-08-01", null],
    ["本办法适用于全体员工，自2024年8月1日起执行，长期有效。", "2024-08-01", null],
    ["《示例管理办法》已经市政府同意，现予公布，自2024年9月1日起施行。", "2024-09-01", null],
    ["五、施行日期：本通知自2024年9月1日起施行。", "2024-09-01", null],
    ["（三）实施期限。本方案自2024年9月1日起施行。", "2024-09-01", null],
    ["第九条（施行日期）本办法自2024年9月1日起施行。", "2024-09-01", null],
    ["第九条 生效与解释 本办法自2024年9月1日起施行。", "2024-09-01", null],
    ["除另有规定外，本办法自2024年9月1日起施行。", "2024-09-01", null],
    ["本办法自2024年9月1日起施行，原《旧办法》同时废止，有效期五年。", "2024-09-01", "2029-08-31"],
    ["本条例自2024年度起施行。", "2024-01-01", null],
    ["本办法自发布之日起施行，有效期至二〇二六年。", "2024-07-01", "2026-12-31"],
    ["本政策有效期为2024-2026年。", "2024-01-01", "2026-12-31"],
    ["本办法自公布之日（2024年7月5日）起施行，有效期三（3）年。", "2024-07-05", "2027-07-04"],
    ["本预案及其附件自2024年8月1日起实施，有效期1.5年。", "2024-08-01", "2026-01-31"],
    ["本办法解释权归人力资源部，自发布之日起执行。", "2024-07-01", null],
    ["本办法自2024年8月1日起施行，此前规定与本办法不一致的，以本办法为准，有效期3年。", "2024-08-01", "2027-07-31"],
    ["本政策自2024年1月1日起追溯执行，两年内有效。", "2024-01-01", "2025-12-31"],
    ["本辦法自2024年9月1日起實施，有效期兩年。", "2024-09-01", "2026-08-31"],
  ])("%s", (clause, effective, lastValidDay) => {
    const found = read(notice(clause));
    expect([found.issued, ...span(found), found.codes]).toEqual(["2024-07-01", effective, lastValidDay, []]);
  });
});

describe("English clauses, in an order signed on 2024-07-01", () => {
  test.each([
    ["This order is effective immediately.", "2024-07-01", null],
    ["Sec. 5. This Order shall become effective 30 days after the date of this order.", "2024-07-31", null],
    ["This policy is effective thirty (30) days after publication.", "2024-07-31", null],
    ["This policy is effective 30 days from the date of issue.", "2024-07-31", null],
    ["This policy is effective upon signature and expires on June 30, 2025.", "2024-07-01", "2025-06-30"],
    ["This order shall terminate 2 years from the date of this order.", null, "2026-06-30"],
    ["This order shall expire two years after the date it is signed.", null, "2026-06-30"],
    ["This notice is valid for one year from the date of issue.", "2024-07-01", "2025-06-30"],
    [
      "This Travel Policy takes effect on 1 August 2024 and remains in force for three years.",
      "2024-08-01",
      "2027-07-31",
    ],
    ["This policy takes effect on 1 August 2024 for a period of six months.", "2024-08-01", "2025-01-31"],
    ["This policy comes into force on 1 August 2024. It expires on 31 July 2025.", "2024-08-01", "2025-07-31"],
    ["This policy takes effect on the first day of the month following publication.", "2024-08-01", null],
    ["These rules apply from March 1 to December 31, 2024.", "2024-03-01", "2024-12-31"],
    ["This offer is valid from 2024-08-01 through 2024-09-30.", "2024-08-01", "2024-09-30"],
    ["This policy is effective August 1, 2024 through July 31, 2025.", "2024-08-01", "2025-07-31"],
    ["This policy is effective until 31 December 2025.", null, "2025-12-31"],
    ["This policy is effective as of 2024-08-01 and applies to all staff.", "2024-08-01", null],
    ["This order is effective at 12:01 a.m. eastern daylight time on July 5, 2024.", "2024-07-05", null],
    ["This order shall terminate, unless extended, at midnight on September 30, 2024.", null, "2024-09-30"],
    ["This order shall cease to have effect from 1 January 2026.", null, "2025-12-31"],
    ["Effective August 1, 2024, this policy applies to contractors.", "2024-08-01", null],
    ["The effective date of this policy is August 1, 2024.", "2024-08-01", null],
    ["The provisions of this order shall take effect on August 1, 2024.", "2024-08-01", null],
    ["These Measures shall be implemented as of the date of promulgation.", "2024-07-01", null],
    [
      "This Regulation shall enter into force on the twentieth day following that of its publication.",
      "2024-07-21",
      null,
    ],
    [
      "This Agreement is effective as of August 1, 2024 and shall continue for two (2) years.",
      "2024-08-01",
      "2026-07-31",
    ],
    ["(This price list shall be effective on May 25, 2025, through August 22, 2025.)", "2025-05-25", "2025-08-22"],
    [
      "This policy is applicable from 1 August 2024 and will no longer apply after 31 July 2025.",
      "2024-08-01",
      "2025-07-31",
    ],
    ["1-105. This Order is effective on August 1, 2024.", "2024-08-01", null],
  ])("%s", (clause, effective, lastValidDay) => {
    const found = read(order(clause));
    expect([found.issued, ...span(found), found.codes]).toEqual(["2024-07-01", effective, lastValidDay, []]);
  });
});

describe("a period that belongs to something else is ignored", () => {
  test.each([
    "居住证有效期为一年。",
    "此前规定自2020年1月1日起施行。",
    "本市居住证自签发之日起生效，有效期1年。",
    "评定结果向社会公布，有效期三年。",
    "依照本办法颁发的许可证，有效期5年。",
    "本办法所称优待卡，有效期至2026年12月31日。",
    "本办法规定的证书有效期为3年。",
    "本办法第五条自2025年1月1日起施行。",
    "本办法施行前签订的合同，有效期至2025年12月31日。",
    "《其他办法》自2020年1月1日起施行，有效期5年。",
    "将第十条修改为：“本办法自2020年1月1日起施行，有效期五年。”",
    "2019年1月1日至12月31日，困难企业可申请补贴。",
    "申报截止时间延长至2026年12月31日。",
    "劳动合同自2024年8月1日起生效。",
    "注：消费券有效期至2024年8月31日。",
    "三、优待证\n有效期3年。",
    "The Council shall terminate 2 years from the date of this order.",
    "The committee established by this order shall terminate on September 30, 2025.",
    "Section 3 of this order shall take effect on August 1, 2024.",
    "A gift card is valid for 12 months and expires on December 31, 2025.",
    "This policy covers gift cards, which expire on December 31, 2025.",
    "This order establishes a Council that meets monthly and shall terminate on September 30, 2025.",
  ])("%s", (clause) => {
    expect(span(read(notice(clause)))).toEqual([null, null]);
  });

  test("a column of dates that differ, below a row with an empty last cell", () => {
    expect(span(read("车型 | 生效日期 | 备注\n甲 | 2024-03-01 | 新\n乙 | 2024-05-01"))).toEqual([null, null]);
  });

  test("a card's term in a short document, and a table of certificates", () => {
    expect(span(read("会员卡自2024年3月1日起生效，有效期一年。"))).toEqual([null, null]);
    expect(span(read("证书 | 有效期 | 备注\n焊工 | 3年 | 复审\n电工 | 3年 | 复审"))).toEqual([null, null]);
  });
});

describe("the issue date", () => {
  test("自印发之日起 counts from the 印发 line, and the signature is the issue date", () => {
    const found = read(`${notice("本办法自印发之日起施行，有效期5年。")}\n示例市商务局办公室 2024年7月4日印发`);
    expect([found.issued, ...span(found)]).toEqual(["2024-07-01", "2024-07-04", "2029-07-03"]);
  });

  test("promulgation comes before adoption, and the latest amendment is kept", () => {
    const header =
      "（2001年5月2日常务会议通过 2001年6月3日国务院令第1号公布 根据2010年1月8日《关于修改〈某条例〉的决定》第一次修订 根据2018年3月19日《决定》第二次修订）";
    expect(read(`${header}\n第一条 本条例自2001年7月1日起施行。`)).toMatchObject({
      issued: "2001-06-03",
      amended: "2018-03-19",
    });
  });

  test("a revision that set a new commencement clause is the issue date", () => {
    const text = "1995年12月26日 第一次会议通过\n2017年3月30日 第九次会议修订\n第一条 本办法自2017年5月1日起施行。";
    expect(read(text)).toMatchObject({ issued: "2017-03-30", amended: "2017-03-30" });
  });

  test("a second adoption, years later, is an amendment", () => {
    const text = "2006年12月30日 审判委员会第1次会议通过\n2020年12月23日 审判委员会第9次会议通过\n第一条 正文。";
    expect(read(text)).toMatchObject({ issued: "2006-12-30", amended: "2020-12-23" });
  });

  test("a clause may name who approves, and call the document by its own title", () => {
    const text = "2024年5月9日 市人民政府批准\n第一条 本市场摊位收费一览自市人民政府批准之日起施行。";
    expect(read(text, {}, "市场摊位收费一览").effective).toBe("2024-05-09");
  });

  test("no modification time is ever used", () => {
    const fields = {
      modified: "2025-01-01",
      "article:modified_time": "2025-01-01",
      "Last-Modified": "2025-01-01",
      更新时间: "2025-01-01",
    };
    expect(read("本办法自发布之日起施行。", fields)).toMatchObject({
      issued: null,
      amended: null,
      effective: null,
      codes: ["DATE_UNRESOLVED"],
    });
  });

  test("a page's posting time is a last resort, and is no issue date on another jurisdiction's portal", () => {
    expect(read(notice("正文。"), { PubDate: "2024-09-12 16:38" }).issued).toBe("2024-07-01");
    const posted = read("正文。", { time: "2024-09-12T16:38:00+08:00" });
    expect([posted.issued, posted.evidence.issued.confidence]).toEqual(["2024-09-12", 0.7]);
    expect(
      read("正文。", { PubDate: "2024-09-12", SiteName: "广州市增城区人民政府" }, "广州市示例办法").issued,
    ).toBeNull();
  });
});

describe("labels and fields", () => {
  test.each([
    ["生效日期：2024年3月1日\n失效日期：2024年12月31日", {}],
    ["生效日期：2024-03-01  有效期至：2024-12-31", {}],
    ["实施日期 | 2024/3/1 | 失效日期 | 2024/12/31", {}],
    ["车型 | 补贴 | 生效日期 | 失效日期\n甲 | 1 | 2024-03-01 | 2024-12-31\n乙 | 2 | 2024-03-01 | 2024-12-31", {}],
    ["**Effective Date:** March 1, 2024\n**Expires:** December 31, 2024", {}],
    ["Effective date\n1 March 2024\nValid until\n31 December 2024", {}],
    ["有效期：2024年3月1日至2024年12月31日", {}],
    ["Valid from 1 March 2024 to 31 December 2024", {}],
    ["正文。", { effective_date: "2024-03-01T00:00:00.000Z", validUntil: "20241231" }],
    ["正文。", { "实施日期：": "2024-03-01", "失 效 日 期": "2024-12-31" }],
  ])("%s %o", (text, fields) => {
    const found = read(text, fields);
    expect([...span(found), found.conflicts]).toEqual(["2024-03-01", "2024-12-31", []]);
  });

  test("the text wins over a field, and the conflict is flagged", () => {
    const found = read("本通知有效期至2025年6月30日。", { 发布日期: "2024-07-01", 失效日期: "2025-12-31" });
    expect(found).toMatchObject({ lastValidDay: "2025-06-30", codes: ["DATE_CONFLICT"] });
    expect(found.conflicts).toEqual([expect.stringMatching(/2025-06-30.*2025-12-31/)]);
    expect(found.evidence.lastValidDay).toMatchObject({
      quote: "本通知有效期至2025年6月30日。",
      validated: true,
    });
  });

  test.each([
    ["a field", "", { 实施日期: "2024-08-15" }],
    ["a label", "生效日期：2024年8月15日\n", {}],
    ["a portal's table", "成文日期 | 2024-07-01 | 实施日期 | 2024-08-15\n", {}],
  ])("a day of effect in %s beats the signature's, and the term counts from it", (_, head, fields) => {
    const found = read(head + notice("本办法自印发之日起施行，有效期一年。"), fields);
    expect([found.issued, ...span(found)]).toEqual(["2024-07-01", "2024-08-15", "2025-08-14"]);
  });

  test.each([
    ["2025-12-31", "2025-12-31"],
    ["2025-07-01", "2025-06-30"],
    ["9999-12-31", "2025-06-30"],
  ])("a term of one year, with a stated end of %s, ends on %s", (失效日期, last) => {
    expect(read(notice("本通知自发布之日起施行，有效期一年。"), { 失效日期 }).lastValidDay).toBe(last);
  });

  test("two dates on the line under the title", () => {
    const found = read("Dock Rules\nIssued 4 March 2024 by Site Services. Effective 1 April 2024.\nWear boots.");
    expect([found.issued, found.effective]).toEqual(["2024-03-04", "2024-04-01"]);
  });

  test.each([
    "备注 | 本政策实际自2024年3月15日起执行。",
    "备注：实际生效日期为2024年3月15日，以此为准。",
    "注：因系统升级，生效日期推迟至2024年3月15日。",
    "说明 | 补贴标准自2024年3月15日起执行",
    "1 | 表中日期为拟定日期，实际执行日期以2024-03-15为准",
    "实际生效日期 | 2024-03-15",
    "Remarks | The actual effective date is 15 March 2024.",
    "Note: the effective date was postponed to March 15, 2024.",
  ])("a remark on another sheet gives the real effective date: %s", (remark) => {
    const rows = Array.from({ length: 80 }, (_, index) => `车型${index} | 5000 | 2024-01-01`).join("\n");
    const found = read(`补贴表\n车型 | 金额 | 生效日期\n${rows}\n其他\n${remark}\n${FILLER}`);
    expect([found.effective, found.codes, found.evidence.effective.validated]).toEqual([
      "2024-03-15",
      ["DATE_CONFLICT"],
      true,
    ]);
  });

  test("a stated date stands in when the clause counts from a day that the file lacks", () => {
    expect(span(read("本办法自印发之日起施行，有效期3年。", { 实施日期: "2024-03-01" }))).toEqual([
      "2024-03-01",
      "2027-02-28",
    ]);
  });
});

describe("doubt is shown", () => {
  test.each(["2024-02-30", "2023年2月29日", "2024年13月1日", "二〇二四年四月三十一日"])("%s is an error", (date) => {
    const found = read(notice(`本办法有效期至${date}。`));
    expect(found).toMatchObject({ lastValidDay: null, codes: ["DATE_IMPOSSIBLE"] });
    expect(found.evidence.lastValidDay).toMatchObject({ confidence: 0, validated: false });
  });

  test("a term does not count from an impossible day, and a field does not validate it", () => {
    const clause = notice("本办法自2024年2月30日起施行，有效期一年。");
    expect(span(read(clause))).toEqual([null, null]);
    expect(read(clause, { 实施日期: "2024-03-01" }).evidence.effective.validated).toBe(false);
  });

  test("01/02/2024 is not guessed, unless the document shows its order", () => {
    const found = read("Effective date: 01/02/2024");
    expect(found).toMatchObject({ effective: null, codes: ["DATE_AMBIGUOUS"] });
    expect(found.warnings[0].message).toMatch(/2024-01-02 or 2024-02-01/);
    expect(read("Effective date: 01/02/2024\nExpires: 31/12/2024").effective).toBe("2024-02-01");
    expect(read("Effective date: 01/02/2024\nExpires: 12/31/2024").effective).toBe("2024-01-02");
  });

  test.each([
    ["a fallback pattern", "购车补贴自2024年3月1日起执行。"],
    ["an end before the start", "本办法自2024年3月1日起施行，有效期至2023年12月31日。"],
    ["two clauses that disagree", "本办法自2024年3月1日起施行。\n本办法自2024年5月1日起施行。"],
  ])("%s is not validated", (_, text) => {
    const { effective, evidence } = read(text);
    expect([effective, evidence.effective.validated]).toEqual(["2024-03-01", false]);
    expect(evidence.effective.confidence).toBeLessThanOrEqual(0.6);
  });

  test("a term that cannot be worked out is reported, and no term at all is not", () => {
    const codes = (term) => read(notice(`本办法自2024年8月1日起施行，${term}。`)).codes;
    expect([codes("有效期与本轮规划期一致"), codes("有效期为长期")]).toEqual([["DATE_UNRESOLVED"], []]);
  });

  test("a term is not validated when its start cannot be read", () => {
    const { codes, evidence } = read(notice("本办法自2024年1月1日起分批执行，有效期两年。"));
    expect([codes, evidence.lastValidDay.validated]).toEqual([["DATE_UNRESOLVED"], false]);
  });

  test("an end that hangs on an event is not taken for no end", () => {
    const found = read(order("This order shall expire when the report is issued."));
    expect(found).toMatchObject({
      lastValidDay: null,
      codes: ["DATE_UNRESOLVED"],
      evidence: { lastValidDay: { validated: false } },
    });
  });
});
