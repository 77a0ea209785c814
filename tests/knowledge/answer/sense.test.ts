import { describe, expect, test } from "vitest";
import { proseErrors } from "../../../knowledge/answer/prose.js";

const cite = (source) => ({ title: "Rules", headingPath: [], ...(source.quote ? source : { quote: source }) });
const codesOf = (prose, ...sources) => [...new Set(proseErrors(prose, sources.map(cite)).map(({ code }) => code))];

/** A source, prose that keeps its sense, and prose that does not. Model-written and model-labelled. */
const CASES = [
  [
    "Staff must not use personal USB drives.",
    [
      "You cannot use personal USB drives",
      "The use of personal USB drives by staff is prohibited",
      "员工不得使用个人U盘",
    ],
    ["Staff must use personal USB drives", "Staff use personal USB drives", "Staff need not use personal USB drives"],
    ["Staff should not use personal USB drives", "员工可以使用个人U盘", "That is fine"],
  ],
  [
    "Receipts must be submitted within 30 days.",
    ["You have to submit receipts within 30 days", "Within 30 days, you must submit your receipts", "30 days"],
    ["Receipts may be submitted within 30 days", "Receipts should be submitted within 30 days", "可以在30天内提交收据"],
    ["Receipts mustn't be submitted within 30 days", "Receipts must be submitted after more than 30 days"],
  ],
  [
    "Employees may work remotely. Contractors may not work remotely.",
    ["Employees can work remotely, but contractors cannot work remotely"],
    ["Contractors may work remotely", "Employees may work remotely", "员工可以远程办公"],
    ["Contractors may work remotely, but employees may not work remotely"],
  ],
  [
    "Meals are reimbursed, and taxis are not reimbursed.",
    ["Taxis aren't reimbursed. Meals are reimbursed"],
    ["Meals are not reimbursed, and taxis are reimbursed", "Meals and taxis are not reimbursed"],
    ["Taxis are not reimbursed and meals are not reimbursed"],
  ],
  [
    "Staff who do not smoke get a bonus.",
    ["Staff who don't smoke receive a bonus"],
    ["Staff who smoke do not get a bonus", "Staff who smoke get a bonus"],
  ],
  ["The deposit is non-refundable.", ["The deposit is not refundable"], ["The deposit is refundable"]],
  ["Study leave is unpaid.", ["Study leave is not paid"], ["Study leave is paid"]],
  [
    "A doctor's note is not required.",
    ["You do not need a doctor's note"],
    ["A doctor's note is required", "A doctor's note is not allowed"],
  ],
  [
    "Gifts must not exceed $50.",
    ["Gifts are capped at $50"],
    ["Gifts must exceed $50", "Gifts are $50", "Gifts are at least $50", "$50"],
  ],
  [
    "A team has at least 3 and at most 10 members.",
    ["Each team has at least 3 and at most 10 members"],
    ["A team has at most 3 and at least 10 members", "Must a team have 10 members?"],
  ],
  ["Avoid sharing your password.", ["Avoid sharing passwords"], ["Share your password"]],
  ["Submit the form within 30 days.", ["Hand in the form within 30 days"], ["Submit the form after 30 days"]],
  [
    "Staff get 15 days of paid annual leave each year. Managers get 20 days of paid annual leave each year.",
    ["Staff get 15 days a year, and managers get 20 days"],
    ["Staff get 15 days of paid annual leave each year", "15 days"],
  ],
  ["一律购买经济舱。总监可乘坐商务舱。", ["一律购买经济舱，总监可以乘坐商务舱"], ["一律购买经济舱"]],
  ["上级不同意的申请作废。", ["上级不同意的申请会作废"], ["上级同意的申请作废"]],
  ["Only managers may approve overtime.", ["Only managers can approve overtime"], ["Managers may approve overtime"]],
  [
    "You may carry leave over if your manager agrees.",
    ["If your manager agrees, you can carry leave over"],
    ["You may carry leave over", "可以结转假期"],
  ],
  [
    "Visitors must\nnot enter the lab.",
    ["Visitors may not enter the lab"],
    ["Visitors must enter the lab", "Yes, visitors may not enter the lab"],
  ],
  [
    "The office opens in May.",
    ["It opens in May"],
    ["The office never opens in May", "No. The office opens in May", "The office opens in May, except on Fridays"],
  ],
  [
    "第五条 员工不得使用个人U盘。",
    ["员工严禁使用个人U盘", "員工不能使用個人U盤", "Staff must not use personal drives"],
    ["员工可以使用个人U盘", "员工使用个人U盘", "员工无需使用个人U盘", "Staff may use personal drives", "可以"],
  ],
  [
    "报销单应当在30日内提交。",
    ["报销单必须在30天内提交", "You must hand it in within 30 days"],
    ["报销单可以在30日内提交", "报销单不必在30日内提交", "建议在30日内提交报销单"],
  ],
  [
    "未经批准，不得对外提供数据。",
    ["未经批准不能对外提供数据"],
    ["经批准，不得对外提供数据", "不得对外提供数据", "未经批准，可以对外提供数据"],
  ],
  [
    "正式员工可以申请补贴，实习生不得申请补贴。",
    ["实习生不能申请补贴，正式员工可申请补贴"],
    ["实习生可以申请补贴，正式员工不得申请补贴", "正式员工可以申请补贴"],
  ],
  ["罚款不予报销。", ["罚款不报销"], ["罚款予以报销", "罚款可以报销", "是的，罚款不予报销"]],
  ["连续驾驶不得超过4小时。", ["连续驾驶最多4小时"], ["连续驾驶应超过4小时", "连续驾驶至少4小时"]],
  ["连续工作满一年的，可以休年假。", ["连续工作满一年的员工可以休年假"], ["员工可以休年假"]],
  [
    { header: "城市 | 上限（元）", quote: "北京 | 500" },
    ["北京每晚最多500元"],
    ["北京每晚至少500元", "北京每晚不是500元"],
  ],
];

describe.each(CASES)("from %j", (source, faithful, ...unfaithful) => {
  test.each(faithful)("%s passes", (prose) => expect(proseErrors(`${prose} [1].`, [cite(source)])).toEqual([]));
  test.each(unfaithful.flat())("%s fails", (prose) => {
    expect(codesOf(`${prose} [1].`, source)).toEqual(["SENSE_NOT_KEPT"]);
  });
});

test.each([
  { quote: "The allowance is 100 yuan.", role: "amended" },
  { quote: "The allowance is 100 yuan.", role: "repealed" },
  { quote: "The allowance is now 150 yuan.", role: "amendment" },
  { quote: "Directors fly business class.", role: "exception" },
  { quote: "Staff fly economy unless the flight is long." },
  { quote: "一律购买经济舱，但总监除外。" },
  { quote: "The following are prohibited:\n- knives\n- candles" },
  { quote: "Knives and candles.", headingPath: ["Prohibited items"] },
  { quote: "Days | 10 | 15", header: "Service | under 5 years | 5 years or more" },
  { quote: "Taxi | No", header: "Item | Reimbursed" },
])("%j is only ever quoted, even by prose that copies it", (source) => {
  expect(codesOf(`${source.quote} [1]`, source)).toEqual(["SENSE_NOT_KEPT"]);
});

test("each claim is checked against the source that it marks, and no source is left out", () => {
  const sources = ["Staff may park in the yard.", "Visitors must not park in the yard."];
  expect(codesOf("Staff can park in the yard [1]. Visitors cannot park in the yard [2].", ...sources)).toEqual([]);
  expect(codesOf("Staff cannot park in the yard [1]. Visitors can park in the yard [2].", ...sources)).toHaveLength(1);
  expect(codesOf("Staff cannot park in the yard [2]. Visitors can park in the yard [1].", ...sources)).toHaveLength(1);
  expect(codesOf("Staff can park in the yard [1].", ...sources)).toHaveLength(1);
});
