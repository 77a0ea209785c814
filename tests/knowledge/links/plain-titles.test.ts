import { describe, expect, test } from "vitest";
import { IngestSettings } from "../../../contracts/knowledge/document.js";
import { readDocument } from "../../../ingest/pipeline.js";
import { CANTEEN, LIBRARY, libraryOf, memo, notice, parsed } from "./notices.js";

const FINE = "substitutes The late £2>£3";
const LUNCH = "substitutes 第二条 20元>25元";
const titled = (title, text = LIBRARY) => text.replace(/^# .*/, `# ${title}`);

async function changesBy(text, rules) {
  return (await libraryOf({ "/rules": rules, "/notice": text })).changes("/rules");
}

describe("a title with no capitals", () => {
  test.for([
    ['In the Staff library policy, section 2, "£2" is replaced by "£3".', [FINE]],
    ["Section 2 of our current staff library policy is repealed.", ["repeals 2."]],
    ["SECTION 2 OF THE STAFF LIBRARY POLICY IS DELETED.", ["repeals 2."]],
    ["The staff library policy is amended as follows:\nIn section 2, the late terms change from £2 to £3.", [FINE]],
    ["Our staff library policy changes on 1 January 2031: the fine rises from £2 to £3.", [FINE]],
    ["The staff library policy was revised last week.", ["unclear ?"]],
    ["No changes were made to the staff library policy.", []],
    ["The staff library policy is unchanged. The parking fine rises from £2 to £3.", []],
    ["Please read the staff library policy. The shop now opens at 8:00.", []],
  ])("%s", async ([body, changes]) => {
    expect(await changesBy(memo(body, { title: "Notice" }), LIBRARY)).toEqual(changes);
  });

  test.for([
    ["Borrowing books", "Notice", 'Section 2 of "Borrowing books" is deleted.'],
    ["Books and rooms", "Notice", "In Books and rooms, section 2 is deleted."],
    ["Terms of use", "Notice", "Section 2 of the Terms of use is deleted."],
    ["Loan terms and conditions", "Notice", "The loan terms and conditions are amended. Section 2 is deleted."],
    ["Library Policy: Books and Rooms", "Notice", "Section 2 of the Library Policy is deleted."],
    ["Library policy", "Library policy update (January 2031)", "Section 2 is deleted."],
    ["Library policy", "Amendment to the library policy", "Under the new loan rules, section 2 is deleted."],
    ["Library policy", "Changes", "## Gym Policy\nSection 1 is deleted.\n## Library policy\nSection 2 is deleted."],
  ])("%s, under %s: %s", async ([name, title, body]) => {
    const rules = titled(name);
    expect((await changesBy(memo(body, { title }), rules)).filter((each) => each !== "unclear ?")).toEqual([
      "repeals 2.",
    ]);
  });
});

describe("a title with no 《》", () => {
  test.for([
    ["通知", "废止食堂管理办法第四条。", ["repeals 第四条"]],
    ["通知", "原食堂管理办法第四条作废。", ["repeals 第四条"]],
    ["通知", "经研究，食堂管理办法中的午餐补贴由20元提高到25元。", [LUNCH]],
    ["食堂管理办法修订通知", "一、午餐政策由20元调整为25元。", [LUNCH]],
    ["通知", "一、《门禁办法》作如下修改：删除第五条。\n二、食堂管理办法作如下修改：删除第四条。", ["repeals 第四条"]],
    ["通知", "食堂管理办法部分条款有调整，详见附件。", ["unclear ?"]],
    ["通知", "拟将食堂管理办法第二条中的20元修改为25元。", []],
    ["通知", "周五学习《食堂管理办法》第二条，地点改为三楼会议室。", []],
    ["通知", "食堂管理办法培训时间由3月5日调整为3月8日。", []],
  ])("%s: %s", async ([title, body, changes]) => {
    expect(await changesBy(notice(body, { title }), CANTEEN)).toEqual(changes);
  });
});

test.for([
  [LIBRARY, memo("The staff library policy is withdrawn."), "2030-12-31"],
  [LIBRARY, memo("The staff library policy poster is withdrawn."), null],
  [CANTEEN, notice("经研究决定，废止食堂管理办法。"), "2030-12-31"],
  [CANTEEN, notice("食堂管理办法的旧链接停止使用。"), null],
])("a whole document is ended by its plain title, case %#", async ([rules, text, lastValidDay]) => {
  const library = await libraryOf({ "/rules": rules, "/notice": text });
  expect(library.at("/rules").validity.lastValidDay).toBe(lastValidDay);
});

test("an excerpt is not changed by a change to an article before its first", async () => {
  const excerpt = "# 食堂管理办法\n第二十条 饭卡遗失的，应当挂失。\n第二十一条 包间须提前预订。";
  expect(await changesBy(notice("删去《食堂管理办法》第三条。"), excerpt)).toEqual([]);
  expect(await changesBy(notice("删去《食堂管理办法》第三十条。"), excerpt)).toEqual(["unclear ?"]);
});

test("a labelled period is read when a remark follows it", async () => {
  const { validity } = await parsed("# 换书活动通知\n活动期限：2030年5月1日至2030年6月30日，期满后本通知失效。");
  expect(validity).toMatchObject({ effective: "2030-05-01", lastValidDay: "2030-06-30" });
});

test("a date line is no part of a long title in plain text", async () => {
  const title = "Amendment to the Staff Library and Reading Room Policy";
  const bytes = Buffer.from(`${title}\nIssued 1 March 2030\n\nSection 2 is deleted.`);
  expect(await readDocument({ name: "notice.txt", bytes }, IngestSettings.parse({}))).toMatchObject({
    title,
    validity: { issued: "2030-03-01" },
  });
});
