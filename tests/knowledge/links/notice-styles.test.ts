import { expect, test } from "vitest";
import { standingOf } from "../../../knowledge/catalog/standing.js";
import { datedChanges, libraryOf } from "./notices.js";

// Invented notices in the styles of an office, a deed, an e-mail and a change log, with near misses that change nothing.
const DUTY = `# 云杉医院值班管理规定
云医办〔2029〕8号
第一条 本规定适用于全院临床科室。
第二条 夜班津贴为每班80元。
第三条 值班人员不得离开院区。
第四条 交班记录保存两年。
第五条 连续值班不得超过24小时。
第六条 值班室禁止使用电炉。
第七条 本规定自2029年5月1日起施行。`;
const HANDBOOK = `# Fernhill Volunteer Handbook
Doc ref: VH-22
Effective date: 1 May 2029.
## 1. Shifts
1.1 A shift lasts four hours.
1.2 Volunteers must sign in at the desk.
## 2. Expenses
2.1 Bus fares are refunded up to £6 a day.
2.2 Claims are due within 30 days.
## 3. Conduct
3.1 Volunteers must not lift patients.
3.2 Phones stay in lockers.`;
const Z = "《云杉医院值班管理规定》";
const H = "the Fernhill Volunteer Handbook";
const official = (b, t = "关于值班工作有关事项的通知") => `# ${t}\n${b}\n云杉医院\n2030年12月10日`;
const amending = (b) => official(b, `关于修订${Z}的通知`);
const chat = (b) => `发件人：医务部\n日期：2030年12月10日\n主题：值班的事儿\n${b}`;
const deed = (b) =>
  `# Deed of Variation\nDated 10 December 2030.\nThe Trustees resolve that ${H} be varied in the manner following:\n${b}`;
const mail = (b) => `From: Volunteer Office\nDate: 10 December 2030\nSubject: Quick heads-up\nHi all,\n${b}\nCheers`;
const log = (b) => `# Volunteer Handbook change log\nDate: 10 December 2030\nApplies to ${H}.\n${b}`;
const rule = (b, t) => `# ${t}\n${b}`;
const announced = (b) => official(`经院长办公会同意，${Z}有关条款现作如下变动。\n${b}`, "院办通告第12号");
const headed = (b) =>
  `From: Volunteer Office\nDate: 10 December 2030\nSubject: Volunteer Handbook - what's different\n${b}`;
const bulletin = (b) =>
  `# Trustees' Bulletin 9\nDate: 10 December 2030\nThe board has approved the following alterations to ${H}.\n${b}`;
const STARTS = "Effective date: 1 January 2031.\n";

async function isEnded(rules, text) {
  const library = await libraryOf({ "/notice": text, "/rules": rules });
  return standingOf(library.at("/rules"), "2031-12-31") === "expired";
}

test.each([
  [DUTY, rule("本规定自2031年1月1日起施行，2029年印发的原规定即行废止。", "云杉医院值班管理规定（修订）"), "ended"],
  [DUTY, rule("本规定自2031年1月1日起施行，云医办〔2029〕8号文件不再执行。", "临床值守办法"), "ended"],
  [DUTY, official(`经研究，${Z}自2031年1月1日起不再施行。`), "ended"],
  [DUTY, official(`${Z}现予撤销。`), "ended"],
  [DUTY, rule(`本办法自2031年1月1日起施行。本办法施行后，${Z}随即失效。`, "临床值守办法"), "ended"],
  [DUTY, rule(`本办法自2031年1月1日起施行，并全面替代${Z}。`, "临床值守办法"), "ended"],
  [DUTY, rule(`本办法自2031年1月1日起施行，原云杉医院值班管理规定同时废止。`, "临床值守办法"), "ended"],
  [DUTY, chat(`跟大家说一声，${Z}从1月1日起就作废了，以后看新的。`), "ended"],
  [DUTY, rule(`生效日期：2031年1月1日\n替代文件：${Z}`, "临床值守办法"), "ended"],
  [DUTY, official(`${Z}有效期届满后是否废止，另行通知。`)],
  [DUTY, official(`有同志反映${Z}已经失效，这一说法不实。`)],
  [DUTY, official(`依据${Z}发放的旧值班证同时作废。`)],
  [DUTY, official(`${Z}继续有效，《云杉医院门禁规定》同时废止。`)],
  [
    HANDBOOK,
    rule(
      "Effective date: 1 January 2031.\nThis handbook replaces last year's.\nIt supersedes every earlier edition.",
      "Fernhill Volunteer Handbook 2031",
    ),
    "ended",
  ],
  [
    HANDBOOK,
    rule("Effective date: 1 January 2031.\nVH-22 ceases to have effect on 31 December 2030.", "Helping at Fernhill"),
    "ended",
  ],
  [HANDBOOK, rule(`Effective date: 1 January 2031.\nThis Code is issued in place of ${H}.`, "Volunteer Code"), "ended"],
  [HANDBOOK, mail(`Please bin your copy: ${H} has now been retired.`), "ended"],
  [HANDBOOK, mail(`As of today we've scrapped ${H}.`), "ended"],
  [
    HANDBOOK,
    rule(
      `Effective date: 1 January 2031.\nOn commencement of this Code, ${H} (VH-22) shall stand revoked.`,
      "Volunteer Code",
    ),
    "ended",
  ],
  [
    HANDBOOK,
    rule(
      `Effective date: 1 January 2031.\nThis Code consolidates and replaces ${H} and the Driver Guide.`,
      "Volunteer Code",
    ),
    "ended",
  ],
  [HANDBOOK, mail(`We hope ${H} will be replaced next year.`)],
  [HANDBOOK, mail(`Printed copies of ${H} are withdrawn; use the intranet.`)],
  [HANDBOOK, mail(`This memo supplements, and does not replace, ${H}.`)],
  [HANDBOOK, mail(`Lost badges, as ${H} explains, are replaced free.`)],
  [DUTY, amending("一、第二条中“80元”提标至“120元”。"), "substitutes 第二条 80元>120元"],
  [DUTY, amending("一、第三条作如下表述：“值班人员经批准可以离开院区。”"), "replaces 第三条"],
  [DUTY, amending("一、第四条不再保留。"), "repeals 第四条"],
  [DUTY, amending("一、第五条规定的时长压减为16小时。"), "substitutes 第五条 24小时>16小时"],
  [DUTY, amending("一、第六条后另起一条：“值班室每日消毒。”"), "inserts 第六条"],
  [DUTY, amending("一、关于第二条。津贴按每班120元发放。"), "substitutes 第二条 80元>120元"],
  [
    DUTY,
    amending("一、第三条按下列文字执行：\n值班人员经批准可以离开院区。\n二、第六条作废。"),
    expect.stringContaining("第三条"),
    "repeals 第六条",
  ],
  [
    DUTY,
    amending("一、删去第四条。\n二、删去第六条。\n上述第一项自公布之日起施行，第二项自2031年9月1日起施行。"),
    "repeals 第四条",
    "repeals 第六条 @2031-09",
  ],
  [DUTY, amending("一、删去第四条（2031年9月1日起执行）。"), "repeals 第四条 @2031-09"],
  [
    DUTY,
    amending("一、删去第四条。\n二、删去第六条。\n三、施行时间：2031年3月1日。"),
    "repeals 第四条 @2031-03",
    "repeals 第六条 @2031-03",
  ],
  [DUTY, amending("一、删去第四条。\n各科室要对照第三条、第五条开展自查，于12月20日前报送3份材料。"), "repeals 第四条"],
  [DUTY, amending("一、删去第四条。\n第二条、第三条维持原样。"), "repeals 第四条"],
  [
    DUTY,
    amending(
      "| 序号 | 涉及条款 | 原规定 | 现规定 | 执行时间 |\n|---|---|---|---|---|\n| 1 | 第二条 | 80元 | 120元 | 2031年3月1日 |\n| 2 | 第六条 | 值班室禁止使用电炉。 | （删除） | 2031年4月1日 |",
    ),
    "substitutes 第二条 80元>120元 @2031-03",
    "repeals 第六条 @2031-04",
  ],
  [
    DUTY,
    "# 文件更改单\n| 项目 | 内容 |\n|---|---|\n| 文件名称 | 云杉医院值班管理规定 |\n| 更改条款 | 第五条 |\n| 更改前 | 24小时 |\n| 更改后 | 16小时 |\n| 生效日期 | 2031年3月1日 |",
    "substitutes 第五条 24小时>16小时 @2031-03",
  ],
  [
    DUTY,
    official(`现对${Z}第二条、第五条分别明确如下：\n（一）夜班津贴每班120元。\n（二）连续值班最多16小时。`),
    expect.stringContaining("第二条"),
    expect.stringContaining("第五条"),
  ],
  [
    DUTY,
    `# 院務會議紀錄\n2030年12月10日\n案由：修正「云杉醫院值班管理規定」部分條文。\n決議：第二條「80元」修正為「120元」；第六條刪除。`,
    "substitutes 第二条 80元>120元",
    "repeals 第六条",
  ],
  [
    DUTY,
    chat(`${Z}有两个地方动了一下：\n第二条那个80元，涨到120元啦。\n第六条不要了。`),
    "substitutes 第二条 80元>120元",
    "repeals 第六条",
  ],
  [DUTY, chat(`${Z}第五条以后按16小时算。`), "substitutes 第五条 24小时>16小时"],
  [DUTY, chat(`提醒一下，${Z}第五条说的是24小时，别超了。`)],
  [DUTY, chat(`有人问${Z}第二条会不会调整到120元，目前没有这个计划。`)],
  [DUTY, chat(`上周查出3人违反${Z}第三条，扣发80元。`)],
  [
    HANDBOOK,
    deed('1. Clause 2.1 shall have effect as if for "£6" there were substituted "£9".'),
    "substitutes 2.1 £6>£9",
  ],
  [HANDBOOK, deed("1. Clause 3.2 shall be of no further effect."), "repeals 3.2"],
  [
    HANDBOOK,
    deed(
      '1. Clause 1.1 shall be deleted in its entirety and the following put in its stead: "A shift lasts three hours."',
    ),
    "replaces 1.1",
  ],
  [
    HANDBOOK,
    deed("1. The reference in clause 2.2 to 30 days shall be construed as a reference to 60 days."),
    "substitutes 2.2 30 days>60 days",
  ],
  [HANDBOOK, deed('1. Immediately following clause 3.2 there shall appear: "3.3 Badges are worn."'), "inserts 3.2"],
  [
    HANDBOOK,
    deed(
      "1. Clause 3.2 is revoked.\n2. Clause 1.2 is revoked.\n3. Paragraph 2 of this Deed comes into operation on 1 September 2031.",
    ),
    "repeals 3.2",
    "repeals 1.2 @2031-09",
  ],
  [
    HANDBOOK,
    deed("1. Clause 3.2 is revoked.\n2. For the avoidance of doubt, clause 3.1 continues in full force."),
    "repeals 3.2",
  ],
  [
    HANDBOOK,
    deed("1. Clause 3.2 is revoked.\n2. Nothing in this Deed affects claims made under clause 2.1 within 30 days."),
    "repeals 3.2",
  ],
  [
    HANDBOOK,
    mail(`Couple of tweaks to ${H}:\n- 2.1 goes up to £9 a day\n- 3.2 is out, keep your phone on you`),
    "substitutes 2.1 £6>£9 a day",
    expect.stringContaining("3.2"),
  ],
  [HANDBOOK, mail(`Good news: we've bumped the £6 in clause 2.1 of ${H} to £9.`), "substitutes 2.1 £6>£9"],
  [HANDBOOK, mail(`From 1 March 2031, forget clause 3.2 of ${H}.`), expect.stringContaining("3.2")],
  [
    HANDBOOK,
    mail(
      `We've updated ${H}.\n- Clause 2.2: you now get 60 days.\n- Clause 3.2: scrapped.\nThe first change starts on 1 March 2031 and the second on 1 April 2031.`,
    ),
    "substitutes 2.2 30 days>60 days @2031-03",
    "repeals 3.2 @2031-04",
  ],
  [HANDBOOK, mail(`Remember that clause 2.2 of ${H} gives you 30 days.`)],
  [HANDBOOK, mail(`Should clause 2.1 of ${H} go up to £9? Tell us what you think.`)],
  [HANDBOOK, mail(`Clause 3.1 of ${H} was broken 3 times in 14 days.`)],
  [HANDBOOK, mail(`Clause 2.1 of ${H} is not changing, despite the new £9 fares.`)],
  [HANDBOOK, log("## Changed\n- §2.1: £6 → £9\n## Removed\n- §3.2"), "substitutes 2.1 £6>£9", "repeals 3.2"],
  [HANDBOOK, log('- [2031-03-01] Clause 2.2: "30 days" -> "60 days"'), "substitutes 2.2 30 days>60 days @2031-03"],
  [HANDBOOK, log('- Added 3.3: "Badges are worn."\n- Removed 1.2.'), "inserts 3.2", "repeals 1.2"],
  [
    HANDBOOK,
    log(
      "| Ref | What changed | Starts |\n|---|---|---|\n| 2.1 | Limit raised to £9 | 1 March 2031 |\n| 3.1 | No change | |\n| 3.2 | Withdrawn | 1 April 2031 |",
    ),
    "substitutes 2.1 £6>£9 @2031-03",
    "repeals 3.2 @2031-04",
  ],
  [
    DUTY,
    `# 值班制度变更日志\n日期：2030年12月10日\n对象：${Z}\n- 第二条：80元 → 120元\n- 【删除】第六条`,
    "substitutes 第二条 80元>120元",
    "repeals 第六条",
  ],

  [
    DUTY,
    rule("本规定自2031年1月1日起施行，2029年5月起执行的旧规定不再有效。", "云杉医院值班管理规定（2031版）"),
    "ended",
  ],
  [DUTY, rule("本版自2031年1月1日起执行，整体取代上一版。", "云杉医院值班管理规定（第二版）"), "ended"],
  [DUTY, rule(`本办法2031年1月1日生效，生效之日起${Z}全文废止，不再作为执行依据。`, "临床值守办法"), "ended"],
  [DUTY, rule(`本办法自2031年1月1日起施行，用以接替${Z}。`, "临床值守办法"), "ended"],
  [DUTY, rule(`本办法自2031年1月1日起施行。原《值班管理规定》即告废止。`, "云杉医院临床值守办法"), "ended"],
  [DUTY, rule(`本辦法自2031年1月1日起施行，《云杉醫院值班管理規定》同日廢止。`, "臨床值守辦法"), "ended"],
  [DUTY, official(`${Z}废止事宜尚在征求意见。`)],
  [DUTY, official(`${Z}暂不废止。`)],
  [DUTY, official(`按${Z}配发的旧对讲机停用。`)],
  [HANDBOOK, rule(`${STARTS}The handbook dated 1 May 2029 is superseded.`, "Fernhill Volunteer Handbook"), "ended"],
  [HANDBOOK, rule(`${STARTS}With effect from that date ${H} is no longer in force.`, "Volunteer Code"), "ended"],
  [
    HANDBOOK,
    rule(`${STARTS}The Volunteer Code completely replaces the old Volunteer Handbook.`, "Fernhill Volunteer Code"),
    "ended",
  ],
  [HANDBOOK, rule(`${STARTS}This document cancels and supersedes VH-22.`, "Volunteer Code"), "ended"],
  [
    HANDBOOK,
    rule(
      `${STARTS}The Fernhill Volunteer Handbook, which many of you know, has been replaced by this Code.`,
      "Volunteer Code",
    ),
    "ended",
  ],
  [HANDBOOK, rule(`${STARTS}This Code sits alongside ${H} and replaces the Driver Guide.`, "Volunteer Code")],
  [HANDBOOK, rule(`${STARTS}Anyone who breaks ${H} will be withdrawn from the rota.`, "Volunteer Code")],
  [HANDBOOK, rule(`${STARTS}The Fernhill Volunteer Handbook workshop is cancelled.`, "Office News")],
  [DUTY, announced("1. 第二条的“80元”，现在是“120元”。"), "substitutes 第二条 80元>120元"],
  [DUTY, announced("1. 第三条以下文为准：“值班人员经批准可以离开院区。”"), "replaces 第三条"],
  [DUTY, announced("1. 第六条即日起失效。"), "repeals 第六条"],
  [DUTY, announced("1. 交班记录（第四条）须保存五年。"), "substitutes 第四条 两年>五年"],
  [DUTY, announced("1. 补入第六条之一：“值班室每日消毒。”"), "inserts 第六条"],
  [
    DUTY,
    announced("1. 删去第四条。\n2. 删去第六条。\n第1条自2031年2月1日起执行，第2条延至2031年9月1日执行。"),
    "repeals 第四条 @2031-02",
    "repeals 第六条 @2031-09",
  ],
  [
    DUTY,
    announced("1. 删去第四条。\n2. 删去第六条，该项暂缓至2031年9月1日实施。\n以上变动从2031年2月1日开始生效。"),
    "repeals 第四条 @2031-02",
    "repeals 第六条 @2031-09",
  ],
  [DUTY, announced("1. 删去第四条。\n请各科室于2031年1月15日前组织学习，每人不少于2小时。"), "repeals 第四条"],
  [DUTY, announced("1. 删去第四条。\n第五条关于24小时的要求仍然有效。"), "repeals 第四条"],
  [
    DUTY,
    announced("| 条文 | 修订后内容 |\n|---|---|\n| 第三条 | 值班人员经批准可以离开院区。 |\n| 第六条 | 删除 |"),
    "replaces 第三条",
    "repeals 第六条",
  ],
  [HANDBOOK, bulletin('(i) Clause 2.1 is to say "£9" where it now says "£6".'), "substitutes 2.1 £6>£9"],
  [HANDBOOK, bulletin('(i) Clause 1.1 gives way to: "A shift lasts three hours."'), "replaces 1.1"],
  [HANDBOOK, bulletin("(i) Strike clause 3.2."), "repeals 3.2"],
  [HANDBOOK, bulletin("(i) Clause 2.2 is doubled to 60 days."), "substitutes 2.2 30 days>60 days"],
  [HANDBOOK, bulletin('(i) Section 3 gains a new clause 3.3: "Badges are worn."'), "inserts 3.2"],
  [
    HANDBOOK,
    bulletin("(i) Clause 3.2 is deleted.\n(ii) Clause 1.2 is deleted, but not until 1 September 2031."),
    "repeals 3.2",
    "repeals 1.2 @2031-09",
  ],
  [
    HANDBOOK,
    bulletin(
      "1. Clause 3.2 is deleted.\n2. Clause 1.2 is deleted.\nItem 1 has immediate effect. Item 2 is held back until 1 September 2031.",
    ),
    "repeals 3.2",
    "repeals 1.2 @2031-09",
  ],
  [
    HANDBOOK,
    bulletin("1. Clause 3.2 is deleted.\nQuestions about clause 2.1 should go to extension 4410."),
    "repeals 3.2",
  ],
  [HANDBOOK, bulletin("1. Clause 3.2 is deleted.\nClause 3.1 is as before."), "repeals 3.2"],
  [HANDBOOK, headed("Clause 2.1 used to say £6. It is now £9."), "substitutes 2.1 £6>£9"],
  [HANDBOOK, headed(`In ${H}, clause 3.2 has been taken out.`), "repeals 3.2"],
  [
    HANDBOOK,
    bulletin("| Section | Before | After | Effective |\n|---|---|---|---|\n| 2.2 | 30 days | 60 days | 1 March 2031 |"),
    "substitutes 2.2 30 days>60 days @2031-03",
  ],
  [
    HANDBOOK,
    "# Document Change Notice 4\n| Field | Entry |\n| --- | --- |\n| Document affected | VH-22 |\n1. Paragraph 3.2 is cancelled.",
    "repeals 3.2",
  ],
])("case %#", async (rules, text, ...expected) => {
  expect((await isEnded(rules, text)) ? ["ended"] : await datedChanges(rules, text)).toEqual(expected);
});

test.each([
  [DUTY, official(`${Z}不再适用于门诊部。`)],
  [HANDBOOK, rule(`This Code supersedes ${H} where the two conflict.`, "Volunteer Code")],
  [DUTY, official(`撤销依${Z}设立的值班督导组。`)],
  [HANDBOOK, rule(`${STARTS}Training on ${H} is cancelled.`, "Office News")],
])("a partial end leaves the document in force: %#", async (rules, text) => {
  expect(await isEnded(rules, text)).toBe(false);
});

const clinic = (a, b, h = "急诊") => `# 门诊须知\n## 挂号\n${a}\n## 缴费\n窗口缴费。\n## ${h}\n${b}`;
const ward = (a, b, h = "Carers") => `# Ward guide\n## Visiting\n${a}\n## Meals\nLunch is at noon.\n## ${h}\n${b}`;
test.each([
  [clinic("须提前一天挂号，急症另按“急诊”办理。", "随到随看。"), "提前", 1],
  [clinic("须提前一天挂号（参见后面的【急诊】）。", "随到随看。"), "提前", 1],
  [clinic("须提前一天挂号，例外情况写在本文末尾。", "随到随看。"), "提前", 1],
  [clinic("须提前一天挂号，具体请看“急诊”。", "随到随看。"), "提前", 1],
  [clinic("须提前一天挂号，详见下一节。", "随到随看。"), "提前", 1],
  [clinic("退号须收取退号手续费5元。", "医生停诊的，不收退号手续费。"), "5元", 1],
  [clinic("就诊必须出示医保凭证。", "昏迷患者无需出示医保凭证。"), "必须", 1],
  [clinic("诊室内禁止家属陪同。", "儿童就诊时允许一名家属陪同。"), "禁止", 1],
  [clinic("请在屏幕上点击“急诊”。", "随到随看。"), "屏幕", 0],
  [clinic("诊室内禁止吸烟。", "行动不便的，可以借用轮椅。"), "禁止", 0],
  [clinic("最后一节课后不得挂号。", "随到随看。"), "不得", 0],
  [ward("Visits end at 8 pm (but see under Carers).", "Stay over."), "8 pm", 1],
  [ward("Visits end at 8 pm. Different rules are in the final section.", "Stay over."), "8 pm", 1],
  [ward("Visits end at 8 pm; more under “Carers”.", "Stay over."), "8 pm", 1],
  [ward("Visits end at 8 pm. The part about carers explains who can stay.", "Stay over."), "8 pm", 1],
  [
    ward("Overnight stays are not allowed.", "A named carer can have overnight stays if the nurse agrees."),
    "not allowed",
    1,
  ],
  [ward("Visitors must pay the parking charge.", "The parking charge is waived for carers."), "must pay", 1],
  [ward("Flowers must not be brought in.", "Carers may use the kitchen when it is quiet."), "Flowers", 0],
  [ward("Press “Carers” on the screen.", "Stay over."), "screen", 0],
  [ward("Use the last section of the car park.", "Stay over."), "car park", 0],
])("%s", async (text, words, count) => {
  expect(await (await libraryOf({ "/rules": text })).relations("/rules", words)).toHaveLength(count);
});
