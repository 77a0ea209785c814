import { expect, test } from "vitest";
import { CANTEEN, datedChanges, LIBRARY } from "./notices.js";

const decision = (body) => `# 后勤委员会决定\n现就《食堂管理办法》决定如下：\n${body}\n后勤委员会\n2030年12月10日`;
const circular = (body) => `# 后勤通报\n${body}\n后勤委员会\n2030年12月10日`;
const bulletin = (body) => `# Bulletin 4\nDate: 10 December 2030\nWe are changing the Staff Library Policy.\n${body}`;
const mail = (body) => `From: Library\nDate: 10 December 2030\nSubject: Winter\n${body}`;

test.each([
  ["1. 第四条改按以下内容执行：“饭卡遗失的，应当立即挂失。”", "replaces 第四条"],
  ["1. 第五条：包间提前1天预订即可。", "substitutes 第五条 2天>1天"],
  ["1. 第五条收紧，包间限坐8人，其余不变。", "unclear 第五条"],
  ["1. 第五条从严掌握。", "unclear 第五条"],
  ["1. 第五条整条拿掉。", "repeals 第五条"],
  ["1. 删去第四条；第五条按1天掌握。", "repeals 第四条", "substitutes 第五条 2天>1天"],
  ["第二条 晚餐从严掌握。\n第五条 包间提前1天预订即可。", "unclear 第二条", "substitutes 第五条 2天>1天"],
  ["1. 删去第四条。\n2. 第五条保持不变。", "repeals 第四条"],
  [
    "一、删去第四条。\n二、删去第五条。\n除第二项外，上述修改自2031年2月1日起生效。第二项自2031年7月1日起生效。",
    "repeals 第四条 @2031-02",
    "repeals 第五条 @2031-07",
  ],
  [
    "1. 删去第三条。\n2. 删去第四条。\n3. 删去第五条。因系统尚在改造，本项于2031年9月1日生效。\n以上第1至2项于2031年2月1日生效。",
    "repeals 第三条 @2031-02",
    "repeals 第四条 @2031-02",
    "repeals 第五条 @2031-09",
  ],
  [
    "一、删去第四条。\n二、删去第五条。\n本决定自2031年2月1日起施行，其中对第四条的修改自2031年7月1日起施行。",
    "repeals 第五条 @2031-02",
    "repeals 第四条 @2031-07",
  ],
  [
    "| 条款 | 调整内容 | 生效日期 |\n| --- | --- | --- |\n| 第四条 | 删除 | 2031年2月1日 |\n| 5 | “2天”改为“1天” | 2031年3月1日 |",
    "repeals 第四条 @2031-02",
    "substitutes 第五条 2天>1天 @2031-03",
  ],
  [
    "条款：第五条\n原内容：提前2天\n新内容：提前1天\n生效日期：2031年3月1日",
    "substitutes 第五条 提前2天>提前1天 @2031-03",
  ],
])("a decision: %s", async (body, ...expected) => {
  expect(await datedChanges(CANTEEN, decision(body))).toEqual(expected);
});

test.each([
  ["1. Clause 3.1 is recast thus: “A room may be booked all day.”", "replaces 3.1"],
  ["- Section 2: £3 a week.", "substitutes The late £2>£3"],
  ["- Section 4 is gone.", "repeals 4."],
  ["3.1 Deleted.", "repeals 3.1"],
  ["Add new paragraph 3.3: “Rooms are cleaned daily.”", "inserts 3.2"],
  [
    "(a) Section 2 is deleted.\n(b) Section 4 is deleted.\nThese changes take effect on 1 February 2031, except (b), which starts on 1 July 2031.",
    "repeals 2. @2031-02",
    "repeals 4. @2031-07",
  ],
  [
    "1. Section 2 is deleted. This change applies from 1 July 2031.\n2. Section 4 is deleted.",
    "repeals 4.",
    "repeals 2. @2031-07",
  ],
  ["## From 1 July 2031\nSection 2 is deleted.", "repeals 2. @2031-07"],
  [
    "| Clause | Action | New wording | From |\n| --- | --- | --- | --- |\n| 3.1 | Replace | Rooms are free all day. | 1 March 2031 |\n| 4 | Delete | - | 1 April 2031 |\n| 3.3 | Insert | Rooms are cleaned daily. | 1 May 2031 |",
    "replaces 3.1 @2031-03",
    "repeals 4. @2031-04",
    "inserts 3.2 @2031-05",
  ],
  [
    "| Field | Entry |\n| --- | --- |\n| Clause | 3.1 |\n| Current wording | 2 hours |\n| New wording | 3 hours |",
    "substitutes 3.1 2 hours>3 hours",
  ],
  ["## Section 2\nWas: £2 a week\nNow: £3 a week", "substitutes The late £2 a week>£3 a week"],
])("a bulletin: %s", async (body, ...expected) => {
  expect(await datedChanges(LIBRARY, bulletin(body))).toEqual(expected);
});

test.each([
  [CANTEEN, circular("《食堂管理办法》第五条按1天掌握。"), "substitutes 第五条 2天>1天"],
  [CANTEEN, circular("《食堂管理办法》第五条要求提前2天，请遵守。")],
  [CANTEEN, circular("上月有人违反《食堂管理办法》第五条，只提前1天预订。")],
  [LIBRARY, mail("Section 2 of the Staff Library Policy: make that £3."), "substitutes The late £2>£3"],
  [LIBRARY, mail("Section 2 of the Staff Library Policy sets a fine of £2.")],
  [LIBRARY, mail("Last month, breaches of section 2 of the Staff Library Policy cost staff £60.")],
])("where nothing tells of a change, the clause must bear it out: %#", async (rules, text, ...expected) => {
  expect(await datedChanges(rules, text)).toEqual(expected);
});
