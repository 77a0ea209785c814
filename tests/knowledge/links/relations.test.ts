import { expect, test } from "vitest";
import { CANTEEN, LIBRARY, libraryOf, memo, notice } from "./notices.js";

const RULES = "# 用车规定\n第一条 用车须提前申请。\n第二条 公车不得过夜。";
const POLICY = "# Van Policy\n## 1. Booking\nBook a day ahead.\n## 2. Nights\nVans return by dusk.";

test.each([
  [`${RULES}\n第三条 抢修车辆不受前条限制。`, "过夜", "exception 第三条"],
  [`${RULES}\n第三条 抢修车辆不受前条限制。`, "申请"],
  [`${RULES}\n第三条 抢修车辆不受前条限制。`, "抢修", "rule 第二条"],
  [`${RULES}\n第三条 前两条规定不适用于抢修车辆。`, "申请", "exception 第三条"],
  [`${RULES}\n第三條 搶修車輛不適用第一條的規定。`, "申请", "exception 第三條"],
  [`${RULES}\n前款规定不适用于抢修车辆。`, "过夜", "exception 前款规定不适用于"],
  [`${RULES}\n但抢修车辆可以过夜。`, "不得过夜", "exception 但抢修车辆可以过"],
  [`${RULES}\n第三条 除第四条规定外，油费自理。\n第四条 抢修油费由公司承担。`, "自理", "exception 第四条"],
  [`${RULES}\n第三条 除第四条规定外，油费自理。\n第四条 抢修油费由公司承担。`, "承担", "rule 第三条"],
  [`${RULES}\n第三条 租车按照本规定第一条办理。`, "租车", "reference 第一条"],
  [`${RULES}\n第三条 租车按照《车辆法》第一条、第二条办理。`, "租车"],
  [`${RULES}\n第三条 租车按照道路交通安全法第一条办理。`, "租车"],
  [`${RULES}\n第三条 收费见附件2。\n附件1\n申请表样式。\n附件2\n每公里2元。`, "收费", "reference 附件2"],
  ["# 用车规定\n## 用车\n公车不得过夜。\n## 例外\n抢修车辆可以。", "过夜", "exception 例外"],
  [`${POLICY}\n## 3. Exceptions\nSection 2 does not apply to repair crews.`, "dusk", "exception Section"],
  [`${POLICY}\n## 3. Exceptions\nSection 2 does not apply to repair crews.`, "ahead"],
  [`${POLICY}\n## 3. Exceptions\nRepair crews are free of these rules.`, "ahead", "exception 3."],
  [`${POLICY}\n## 3. Crews\nNotwithstanding sections 1 and 2, crews keep their vans.`, "ahead", "exception Notwiths"],
  [`${POLICY}\n## 3. Crews\nThe previous section does not apply to crews.`, "dusk", "exception The prev"],
  [`${POLICY}\n## 3. Crews\nThe above does not apply to crews.`, "dusk", "exception The abov"],
  [`${POLICY}\n## 3. Crews\nDespite the rule above, crews need not book.`, "ahead", "exception Despite"],
  [`${POLICY}\n## 3. Crews\nDespite the rule above, crews need not book.`, "dusk"],
  [`${POLICY}\n## 3. Crews\nCrews are exempt from booking.`, "ahead", "exception Crews ar"],
  [`${RULES}\n第三条 抢修车辆不受上述申请限制。`, "提前", "exception 第三条"],
  ["# Van Policy\nA1. Vans return by dusk, except under B1.\nB1. Crews keep theirs.", "dusk", "exception B1."],
  [`${POLICY}\nHowever, crews may keep theirs.`, "dusk", "exception However,"],
  [`${POLICY}\nThis section does not apply to crews.`, "dusk", "exception This sec"],
  [
    `${POLICY}\n## 3. Fuel\nSubject to section 4, drivers pay.\n## 4. Crews\nCrews claim fuel.`,
    "drivers pay",
    "exception 4.",
  ],
  [`${POLICY}\n## 3. Hire\nHire cars are booked as set out in Section 1.`, "Hire cars", "reference 1."],
  [`${POLICY}\n## 3. Hire\nHire cars follow section 1 of the Road Act and section 2 of title 49.`, "Hire cars"],
  [
    `${POLICY}\n## 3. Hire\nFor rates, see Table 1.\n## 4. Rates\nTable 1: Rates\n| Van | Rate |\n| --- | --- |\n| Small | £9 |`,
    "For rates",
    "reference Table 1:",
  ],
  ["# 用车须知\n## 夜间\n公车须回场，见下文“抢修安排”。\n## 抢修安排\n由调度决定。", "回场", "reference 抢修安排"],
  ["# 用车须知\n## 夜间\n公车须回场，详见抢修一节。\n## 抢修\n由调度决定。", "回场", "reference 抢修"],
  ["# 用车须知\n## 夜间\n公车须回场，见最后一节。\n## 加油\n凭卡。\n## 抢修\n由调度决定。", "回场", "reference 抢修"],
  ["# 用车须知\n## 夜间\n看见“抢修”字样请让行。\n## 抢修\n由调度决定。", "让行"],
  [
    `${POLICY} The section on repair crews gives a way round this.\n## Repair crews\nAsk.`,
    "dusk",
    "reference Repair c",
  ],
  [`${POLICY} Section "Crews" has more.\n## Crews\nAsk.`, "dusk", "reference Crews"],
  [`${POLICY} See Crews below.\n## Crews and their vans\nAsk.`, "dusk", "reference Crews an"],
  [`${POLICY} See the last section.\n## Crews\nAsk.`, "dusk", "reference Crews"],
  [`${POLICY} See the note at the end.\n## Crews\nAsk.\nNote: dusk is 6 pm.`, "by dusk", "reference Note: du"],
  [`${POLICY}\nNever lend keys, except as Section 1 allows.`, "lend", "exception 1."],
  [`${RULES}\n第三条 还车迟到的，收取超时占用费。\n第四条 道路封闭的，免收超时占用费。`, "迟到", "exception 第四条"],
  [`${RULES}\n第三条 还车迟到的，收取超时占用费。\n第四条 道路封闭的，免收过路费。`, "迟到"],
  [
    `${POLICY}\nA late return fee is £9.\n## Roads\nNo late fee is charged while a road is shut.`,
    "£9",
    "exception No late",
  ],
  [`${POLICY}\nA late return fee is £9.\n## Roads\nDrivers may stop for lunch if they are late.`, "£9"],
  [
    "# 用车须知\n## 用车\n公车不得携带宠物。\n油费自理。\n## 例外\n兽医可以携带宠物。",
    "不得",
    "exception 兽医可以携带宠物",
  ],
  ["# 用车须知\n## 用车\n公车不得携带宠物。\n油费自理。\n## 例外\n兽医可以携带宠物。", "油费"],
  [`${POLICY}\nDrivers must not smoke when parked.\nDrivers may use a phone when parked.`, "smoke"],
])("%s | %s", async (text, words, ...expected) => {
  expect(await (await libraryOf({ "/rules": text })).relations("/rules", words)).toEqual(expected);
});

test("a reference leads into another document, if it is in force and the asker may read it", async () => {
  const library = await libraryOf({
    "/canteen": CANTEEN,
    "/library": LIBRARY,
    "/old": `${RULES}\n第三条 司机误餐的，按《食堂管理办法》第二条执行。`,
    "/vans": `${POLICY}\nLate keys are fined under section 2 of the Staff Library Policy.\nMaps are lent under the Staff Library Policy.`,
    "/end": notice("自2031年7月1日起，《食堂管理办法》废止。"),
  });
  expect(await library.relations("/old", "误餐")).toEqual(["reference /canteen 第二条"]);
  expect(await library.relations("/old", "误餐", "2031-07-01")).toEqual([]);
  expect(await library.relations("/vans", "Late keys")).toEqual(["reference /library 2."]);
  expect(await library.relations("/vans", "Maps")).toEqual(["reference /library"]);
  expect(await library.relations("/vans", "Late keys", "2031-06-01", ["/vans"])).toEqual([]);
});

test("an exception in another document is found from the rule, unless it is hidden or less trusted", async () => {
  const text = memo("Section 2 of the Staff Library Policy does not apply to apprentices.");
  const library = await libraryOf({ "/library": LIBRARY, "/memo": text, "/web": { text, trust: "crawled" } });
  expect(await library.relations("/library", "late fine")).toEqual(["exception /memo Section"]);
  expect(await library.relations("/library", "borrow")).toEqual([]);
  expect(await library.relations("/library", "late fine", "2031-06-01", ["/library"])).toEqual([]);
});
