import { describe, expect, onTestFinished, test } from "vitest";
import { standingOf } from "../../../knowledge/catalog/standing.js";
import { openOffice } from "../office.js";
import { CANTEEN, LIBRARY, libraryOf, memo, notice, parsed } from "./notices.js";

const X = "《食堂管理办法》";
const P = "the Staff Library Policy";

async function changesBy(rules, text) {
  const library = await libraryOf({ "/notice": text, "/rules": rules });
  expect(standingOf(library.at("/rules"), "2031-06-01")).not.toBe("expired");
  return library.changes("/rules");
}

async function wordsOf(rules, text) {
  const library = await libraryOf({ "/notice": text, "/rules": rules });
  const [{ nodes, by }] = await library.on().changesTo(library.at("/rules"));
  return { changed: nodes.map((node) => node.text), by: by.nodes.map((node) => node.text) };
}

describe("a Chinese notice", () => {
  test.each([
    [`将${X}第二条中的“20元”修改为“25元”。`, "substitutes 第二条 20元>25元"],
    [`將《食堂管理辦法》第二條中的「20元」修改為「25元」。`, "substitutes 第二条 20元>25元"],
    [`${X}第二条中的"20 元"改为"25元"。`, "substitutes 第二条 20元>25元"],
    [
      `${X}第二条的“20元”“15元”分别调整为“25元”“18元”。`,
      "substitutes 第二条 20元>25元",
      "substitutes 第二条 15元>18元",
    ],
    [`${X}第二条规定的午餐补贴，由每天20元提高至每天25元。`, "substitutes 第二条 每天20元>每天25元"],
    [`${X}规定的挂失期限由3天延长至7天。`, "substitutes 第四条 三日>7天"],
    [`${X}中的晚餐补贴调整为每天18元。`, "substitutes 第二条 15元>每天18元"],
    [`根据${X}，现将夜宵券由120元调整为130元。`, "substitutes 夜班员工另发夜宵 120元>130元"],
    [`将青松行〔2030〕2号文第五条中的“2天”修改为“1天”。`, "substitutes 第五条 2天>1天"],
    [`将《青松机械食堂管理办法（试行）》第五条中的“2天”修改为“1天”。`, "substitutes 第五条 2天>1天"],
    [`${X}第六条中“水饺”一行的“12元”改为“14元”。`, "substitutes 水饺 | 12元 12元>14元"],
    [`删去${X}第五条中的“提前2天”。`, "substitutes 第五条 提前2天>"],
    [`在${X}第一条中的“全体员工”后增加“及其家属”。`, "substitutes 第一条 全体员工>全体员工及其家属"],
    [`${X}第四条修改为：“饭卡遗失的，应当立即挂失。”`, "replaces 第四条"],
    [`${X}第四条修改为：饭卡遗失的，补办费由5元调整为8元。`, "replaces 第四条"],
    [`${X}第三条第（二）项修改为：“（二）在校实习生；”`, "replaces （二）"],
    [`${X}第四条改为第五条，修改为：“饭卡遗失的，应当立即挂失。”`, "replaces 第四条"],
    [`本通知取代${X}第五条。包间不再接受预订。`, "replaces 第五条"],
    [`在${X}第五条后增加一条：“包间不得吸烟。”`, "inserts 第五条"],
    [`${X}增加一条，作为第六条：“包间不得吸烟。”`, "inserts 第五条"],
    [`${X}第三条增加一项，作为第四项：“（四）退休人员。”`, "inserts 第三条"],
    [`${X}（青松行〔2030〕2号）第五条同时废止，其余条款继续有效。`, "repeals 第五条"],
    [`${X}第五条，自2031年2月1日起停止执行。`, "repeals 第五条"],
    [`删去${X}第二条第二款。`, "repeals 夜班员工另发夜宵"],
    [`删去${X}第三条第一项、第三项。`, "repeals （一）", "repeals （三）"],
    [`废止${X}第三条至第五条。`, "repeals 第三条", "repeals 第四条", "repeals 第五条"],
    [`删除${X}第四、五条。`, "repeals 第四条", "repeals 第五条"],
    [`${X}的下列条款停止执行：\n（一）第四条；\n（二）第五条。`, "repeals 第四条", "repeals 第五条"],
    [
      `决定对${X}作如下修改：\n一、午餐补贴由20元调整为25元。\n二、删去第五条。`,
      "substitutes 第二条 20元>25元",
      "repeals 第五条",
    ],
    [
      `对${X}第二条作如下修改：\n（一）将“15元”改为“18元”；\n（二）删去第二款。`,
      "substitutes 第二条 15元>18元",
      "repeals 夜班员工另发夜宵",
    ],
    [
      `现对${X}修改如下：\n第四条修改为：“饭卡遗失的，应当立即挂失。”\n第五条中的“2天”修改为“1天”。`,
      "replaces 第四条",
      "substitutes 第五条 2天>1天",
    ],
    [
      `对${X}作如下修订：\n| 条款 | 修订前 | 修订后 |\n| --- | --- | --- |\n| 第五条 | 2天 | 1天 |`,
      "substitutes 第五条 2天>1天",
    ],
    [
      `对${X}作如下修改：\n一、删去第五条。\n二、将第三条与第四条合并。`,
      "repeals 第五条",
      "unclear 第三条",
      "unclear 第四条",
    ],
    [`将${X}第五条中的“20元”修改为“25元”。`, "unclear 第五条"],
    [`删去${X}第十九条。`, "unclear ?"],
    [`现对${X}作如下调整：就餐一律刷脸。`, "unclear ?"],
    [`${X}中与本通知不一致的，以本通知为准。`, "unclear ?"],
    [`${X}夜宵券标准停止执行。`, "unclear 夜班员工另发夜宵"],
    [
      `对${X}作如下调整：\n一、删去第四条。\n二、取消夜宵券。\n三、取消外卖。`,
      "repeals 第四条",
      "unclear 夜班员工另发夜宵",
      "unclear ?",
    ],
    [`晚餐补贴提高到18元。\n${X}其他条款不变。`, "substitutes 第二条 15元>18元"],
    [`${X}第四条增加一款作为该条第二款，即：“补卡免费。”`, "inserts 第四条"],
    [
      `在${X}第二条中增加一款作为第二款：“早餐免费。”\n原第二款作为第三款，修改为：“夜班另发面包。”`,
      "inserts 第二条",
      "replaces 夜班员工另发夜宵",
    ],
    [`违反${X}第五条规定的，取消预订资格。`],
    [`${X}第五条不作修改。`],
    [`建议删去${X}第五条。`],
    [`根据${X}，班车票价由3元调整为4元。`],
    [`根据${X}，班车票价由20元调整为22元。`],
    [`${X}中的班车补贴调整为9元。`, "unclear ?"],
    [`删去《宿舍管理办法》第五条。`],
    [`删去《分厂食堂管理办法》第五条。`],
    [`删去${X}（青松行〔2027〕9号）第五条。`],
  ])("%s", async (body, ...expected) => {
    expect(await changesBy(CANTEEN, notice(body))).toEqual(expected);
  });

  test.each([
    [`${X}里的晚餐补贴以后不是15元了，一律按18元发放，不再另行申请。`, "substitutes 第二条 15元>18元"],
    [`${X}第五条另有新标准，由行政部张贴。`, "unclear 第五条"],
    [
      `青松行〔2030〕9号\n${X}有两处变动：\n1. 第五条所说“2天”，今后是“1天”。\n2. 第四条予以废止。`,
      "substitutes 第五条 2天>1天",
      "repeals 第四条",
    ],
    [`请遵守${X}。班车票价今后为4元。`],
  ])("with a title that tells of a change, is read by its shape: %s", async (body, ...expected) => {
    expect(await changesBy(CANTEEN, notice(body, { title: "食堂安排有变动" }))).toEqual(expected);
  });

  test("a law's history is no amendment", async () => {
    const library = await libraryOf({
      "/law": CANTEEN.replace("第一条", `（根据2030年5月1日《关于修改部分规章的决定》修正）\n第一条`),
    });
    expect(library.at("/law").entry.amends).toBeUndefined();
  });

  test("takes its document from the title, and a decision on several keeps them apart", async () => {
    expect(await changesBy(CANTEEN, notice("一、删去第五条。", { title: `关于修改${X}的决定` }))).toEqual([
      "repeals 第五条",
    ]);
    const library = await libraryOf({
      "/a": CANTEEN,
      "/b": CANTEEN.replace("食堂", "餐厅").replace("2号", "3号"),
      "/notice": notice(`一、对${X}作出修改\n（一）删去第四条。\n二、删去《餐厅管理办法》第三条。\n删去第五条。`),
    });
    expect(await library.changes("/a")).toEqual(["repeals 第四条"]);
    expect(await library.changes("/b")).toEqual(["repeals 第三条", "repeals 第五条"]);
  });

  test("an article's first paragraph is changed without its second", async () => {
    const { changed } = await wordsOf(CANTEEN, notice(`${X}第二条第一款修改为：“三餐补贴合计每天50元。”`));
    expect(changed).toEqual(["第二条 午餐补贴为每天20元，晚餐补贴为每天15元。"]);
  });

  test("quoted wording runs over paragraphs, and gives no instruction", async () => {
    const lines = [`一、${X}第四条修改为：“饭卡遗失的，应当挂失。`, "“挂失当日生效。", "“挂失后删去第五条所列预订。”"];
    const text = notice([...lines, "二、请各部门传达。"].join("\n"));
    expect(await changesBy(CANTEEN, text)).toEqual(["replaces 第四条"]);
    expect((await wordsOf(CANTEEN, text)).by).toEqual(lines);
  });
});

describe("an English notice", () => {
  test.each([
    [`In section 1 of ${P}, for "21 days" substitute "28 days".`, "substitutes Staff ma 21 days>28 days"],
    [`Section 2 of ${P} is amended by striking “£2” and inserting “£3”.`, "substitutes The late £2>£3"],
    [`In ${P}, section 2, replace '£2' with '£3'.`, "substitutes The late £2>£3"],
    [`In ${P}, "£2 a week" is replaced by "£3 a week".`, "substitutes The late £2 a week>£3 a week"],
    [`The late fine in section 2 of ${P} is increased from £2 to £3.`, "substitutes The late £2>£3"],
    [`The late fine in ${P} rises from 1 February 2031 to £3 a week.`, "substitutes The late £2>£3 a week"],
    [`This notice amends ${P}.\nStaff borrow books for 28 days.`, "substitutes Staff ma 21 days>28 days"],
    [
      `This notice amends ${P}.\nThe loan period is extended from twenty-one days to 28 days.`,
      "substitutes Staff ma 21 days>28 days",
    ],
    [`In the row for Glossy in section 4 of ${P}, "30p" is changed to "35p".`, "substitutes Glossy | 30p>35p"],
    [`This notice replaces section 2 of ${P}. There are no fines.`, "replaces 2."],
    [`This notice supersedes the Fines section of ${P}. There are no fines.`, "replaces 2."],
    [`Clause 3.1 of ${P} is amended to read: "A room may be booked all day."`, "replaces 3.1"],
    [`Section 2 of ${P} is deleted and replaced with the following:\nThere are no fines.`, "replaces 2."],
    [`In ${P}, after section 3 insert: "3A. Lockers are free."`, "inserts 3."],
    [`A new section 5 is added to ${P}: "Lockers are free."`, "inserts 4."],
    [`Section 4 of ${P} is revoked.`, "repeals 4."],
    [`Section 4 (Printing) of the Staff Library Policy no longer applies.`, "repeals 4."],
    [`Paragraph 3.2(b) of ${P} is deleted.`, "repeals (b)"],
    [`Paragraph (a) of clause 3.2 of the Library Policy is omitted.`, "repeals (a)"],
    [`Sections 1 to 3 of ${P} are withdrawn.`, "repeals 1.", "repeals 2.", "repeals 3."],
    [`The following sections of ${P} are withdrawn:\n- Section 2\n- Section 4`, "repeals 2.", "repeals 4."],
    [
      `Section 4 of ${P} is deleted and section 2 is amended to read: "There are no fines."`,
      "repeals 4.",
      "replaces 2.",
    ],
    [
      `The Staff Library Policy is amended as follows:\nSection 3.1 is deleted.\nIn section 2, "£2" becomes "£3".`,
      "repeals 3.1",
      "substitutes The late £2>£3",
    ],
    [
      `Section 1 of ${P} is amended:\n(a) by striking "4" and inserting "6"; and\n(b) by adding at the end: "Loans may be renewed."`,
      "substitutes Staff ma 4>6",
      "inserts 1.",
    ],
    [`Section 2 of ${P} no longer applies to students.`, "unclear 2."],
    [`The late fine in ${P} is withdrawn.`, "unclear The late"],
    [`This notice amends section 2 of ${P}. Fines go to charity.`, "unclear 2."],
    [`Where ${P} lends books for 21 days, please read 28 days instead.`, "substitutes Staff ma 21 days>28 days"],
    [`Section 9 of ${P} is deleted.`, "unclear ?"],
    [`Section 2 of ${P} may be amended by the librarian.`],
    [`Section 2 of ${P} is not changed.`],
    [`Section 2 of the Visitor Library Policy is deleted.`],
    [`Read ${P} before you borrow. The canteen's lunch price rises to £6.`],
  ])("%s", async (body, ...expected) => {
    expect(await changesBy(LIBRARY, memo(body))).toEqual(expected);
  });

  test("the paragraphs after a replacement are its wording, and the notice's closing words are not", async () => {
    const lines = [`This notice replaces section 2 of ${P}.`, "The fine is raised to £3.", "It is paid at the desk."];
    const { by, changed } = await wordsOf(LIBRARY, memo([...lines, "All other sections stand."].join("\n")));
    expect([by, changed]).toEqual([lines, ["2. Fines", "The late fine is £2 a week."]]);
  });

  test("a rule about changes amends nothing", async () => {
    const library = await libraryOf({ "/rule": memo("Releases wait 2 days.", { title: "Change Management Policy" }) });
    expect(library.at("/rule").entry.amends).toBeUndefined();
  });

  test("a title alone tells that the document is amended", async () => {
    const title = "Amendment No. 2 to the Staff Library Policy";
    expect(await changesBy(LIBRARY, memo("Fines go to charity.", { title }))).toEqual(["unclear ?"]);
  });
});

const RAISE = notice(`将${X}第二条中的“20元”修改为“25元”。`, { title: "关于提高午餐补贴的通知" });
const LATER = { title: "关于再次调整的通知", day: "2031年4月1日", signed: "2031年3月10日" };
const RAISED = "substitutes 第二条 20元>25元";

describe("over time", () => {
  test("a change is coming until its day, which may be its sentence's own", async () => {
    const library = await libraryOf({
      "/rules": CANTEEN,
      "/a": RAISE,
      "/b": notice(`自2031年5月1日起，删去${X}第五条。`),
    });
    expect(await library.changes("/rules", "2030-12-31")).toEqual([`${RAISED} (coming)`, "repeals 第五条 (coming)"]);
    expect(await library.changes("/rules", "2031-04-30")).toEqual([RAISED, "repeals 第五条 (coming)"]);
    expect(await library.changes("/rules", "2031-05-01")).toEqual([RAISED, "repeals 第五条"]);
  });

  test.each([
    [`将${X}第二条中的“25元”修改为“30元”。`, "substitutes 第二条 25元>30元"],
    [`${X}中的午餐补贴由25元降至20元。`, "substitutes 第二条 25元>20元"],
    [`${X}中的午餐补贴调整为30元。`, "substitutes 第二条 25元>30元"],
    [`将${X}第二条中的“20元”修改为“30元”。`, "substitutes 第二条 20元>30元"],
    [`将《关于提高午餐补贴的通知》中的“25元”修改为“30元”。`, "substitutes 第二条 25元>30元"],
    [`删去${X}第二条。`, "repeals 第二条"],
  ])("a later change overtakes an earlier, in either order of ingestion: %s", async (body, later) => {
    const documents = Object.entries({ "/rules": CANTEEN, "/z": RAISE, "/a": notice(body, LATER) });
    for (const order of [documents, documents.toReversed()]) {
      const library = await libraryOf(Object.fromEntries(order));
      expect(await library.changes("/rules", "2031-03-31")).toEqual([RAISED, `${later} (coming)`]);
      expect(await library.changes("/rules", "2031-04-01")).toEqual([`${RAISED} (overtaken)`, later]);
      expect((await library.on().changesBy(library.at("/z"))).map(({ state }) => state)).toEqual(["overtaken"]);
    }
  });

  test("a change to another figure, or to a word of new wording, leaves the earlier one standing", async () => {
    const library = await libraryOf({
      "/rules": CANTEEN,
      "/a": notice(`将${X}第二条中的“20元”修改为“25元”。第五条修改为：“包间须提前4天预订，限10人。”`),
      "/b": notice(`将${X}第二条中的“15元”修改为“18元”，第五条中的“10人”修改为“8人”。`, LATER),
    });
    expect(await library.changes("/rules")).toEqual([
      RAISED,
      "replaces 第五条",
      "substitutes 第二条 15元>18元",
      "substitutes 第五条 10人>8人",
    ]);
  });

  test("a second copy of a notice changes nothing more, and takes nothing away", async () => {
    const text = notice(`${X}中的午餐补贴调整为25元。${X}中的晚餐补贴调整为18元。删去${X}第四条。`);
    const library = await libraryOf({ "/rules": CANTEEN, "/a": text, "/b": text });
    const changes = await library.changes("/rules");
    expect(changes.filter((change) => !change.includes("overtaken"))).toEqual([
      "substitutes 第二条 20元>25元",
      "substitutes 第二条 15元>18元",
      "repeals 第四条",
    ]);
  });

  test("a later notice uses the numbers that an earlier one gave", async () => {
    const library = await libraryOf({
      "/rules": CANTEEN,
      "/a": notice(
        `对${X}作如下修改：\n一、增加一条，作为第二条：“食堂每天7点开门迎客。”\n此外，对条文顺序作相应调整。`,
      ),
      "/b": notice(`删去${X}第二条、第五条。`, LATER),
    });
    expect(await library.changes("/rules")).toEqual(["inserts 第一条 (overtaken)", "repeals 第一条", "repeals 第四条"]);
    expect((await library.on().changesBy(library.at("/b"))).map(({ nodes }) => nodes.length)).toEqual([0, 1]);
  });

  test("a temporary change ends with its notice, and a repealed clause stays repealed", async () => {
    const body = `将${X}第二条中的“25元”修改为“40元”。删去第四条。第五条暂停执行。\n本通知有效期至2031年4月30日。`;
    const library = await libraryOf({ "/rules": CANTEEN, "/a": RAISE, "/b": notice(body, LATER) });
    expect(await library.changes("/rules", "2031-04-30")).toHaveLength(4);
    expect(await library.changes("/rules", "2031-05-01")).toEqual([RAISED, "repeals 第四条"]);
    expect((await library.on().changesTo(library.at("/rules"))).map(({ by }) => by?.document.entry.path)).toEqual([
      "/a",
      undefined,
    ]);
  });

  test("a change for a stated period ends with it", async () => {
    const library = await libraryOf({
      "/rules": LIBRARY,
      "/a": memo(`From 1 July to 31 August, the fine in section 2 of ${P} is reduced from £2 to £1.`),
    });
    const on = async (day) => (await library.changes("/rules", day)).join();
    expect([await on("2031-06-30"), await on("2031-08-31"), await on("2031-09-01")]).toEqual([
      "substitutes The late £2>£1 (coming)",
      "substitutes The late £2>£1",
      "",
    ]);
  });

  test("the notice that takes the place of an amending notice is named with the clause", async () => {
    const library = await libraryOf({
      "/rules": CANTEEN,
      "/a": RAISE,
      "/b": notice("午餐改为免费供应。《关于提高午餐补贴的通知》同时废止。", LATER),
    });
    const changes = await library.on().changesTo(library.at("/rules"));
    expect(changes.map(({ action, node, by }) => [action, node.label, by.document.entry.path])).toEqual([
      ["unclear", "第二条", "/b"],
    ]);
  });

  test.each([
    ["has the new words", CANTEEN.replace("每天20元", "每天25元").replace(/第四条.*\n第五条/, "第四条")],
    ["is a newer edition", CANTEEN.replace("2030年2月10日", "2031年2月10日").replace("2030年3月1日", "2031年3月1日")],
    ["was revised since", CANTEEN.replace("第一条", "修订日期：2030年12月10日\n第一条")],
  ])("a text that %s is not changed again", async (_, rules) => {
    expect(await changesBy(rules, notice(`将${X}第二条中的“20元”修改为“25元”。删去第四条。`))).toEqual([]);
  });

  test("a successor is the document in force at the end of the chain", async () => {
    const library = await libraryOf({
      "/1": LIBRARY,
      "/2": memo(`This policy supersedes ${P}.`, { title: "Reading Room Policy" }),
      "/3": memo("This policy supersedes the Reading Room Policy.", { title: "Books Policy", day: "1 May 2031" }),
    });
    const after = (...asked) => library.on(...asked).successorOf(library.at("/1"))?.entry.path;
    expect([after("2030-12-31"), after("2031-04-30"), after("2031-05-01"), after("2031-05-01", ["/1"])]).toEqual([
      undefined,
      "/2",
      "/3",
      undefined,
    ]);
  });
});

describe("who may change a document", () => {
  test.each([
    ["a draft", { text: RAISE.replace("的通知", "的通知（征求意见稿）") }],
    ["an unconfirmed upload", { text: RAISE, admitted: false, state: "awaiting_confirmation" }],
    ["a quarantined file", { text: RAISE, state: "quarantined" }],
    ["a less trusted document", { text: RAISE, trust: "crawled" }],
    ["a deleted one", { text: RAISE, state: "deleted" }],
  ])("%s amends nothing", async (_, text) => {
    expect(await changesBy(CANTEEN, text)).toEqual([]);
  });

  test.each([
    ["out of the asker's scope", {}, ["/rules"]],
    ["deprecated", { state: "deprecated" }, ["/"]],
  ])("a notice that is %s changes the clause, and shows none of its words", async (_, fields, readable) => {
    const library = await libraryOf({ "/rules": CANTEEN, "/notice": { text: RAISE, ...fields } });
    const [change] = await library.on("2031-06-01", readable).changesTo(library.at("/rules"));
    expect([change.node.label, change.by, change.words]).toEqual(["第二条", undefined, undefined]);
  });

  test("a notice does not give away a document that the asker may not read", async () => {
    const library = await libraryOf({ "/rules": CANTEEN, "/notice": RAISE });
    expect(await library.on("2031-06-01", ["/notice"]).changesBy(library.at("/notice"))).toEqual([]);
  });
});

describe("the repeal of a whole document", () => {
  test.each([
    [CANTEEN, `# 通知\n自2031年2月1日起，${X}停止执行。\n青松机械有限公司\n2031年1月20日`, "2031-01-31"],
    [CANTEEN, notice(`${X}自2031年2月1日起废止，《宿舍管理办法》自2031年3月1日起废止。`), "2031-01-31"],
    [CANTEEN, notice(`自2月1日起，下列文件废止：\n1.${X}`), "2031-01-31"],
    [CANTEEN, notice(`${X}执行至2031年1月31日止。`), "2031-01-31"],
    [LIBRARY, memo("This notice supersedes the Library Policy.", { title: "Staff Reading Policy" }), "2030-12-31"],
    [CANTEEN, notice(`2030年2月10日印发的${X}同时废止。`), "2030-12-31"],
    [CANTEEN, notice(`自2030年3月1日起施行的${X}同时废止。`), "2030-12-31"],
    [CANTEEN, notice("《青松机械有限公司食堂管理办法》同时废止。"), "2030-12-31"],
    [CANTEEN.replace("办法", "办法（试行）"), notice(`${X}同时废止。`), "2030-12-31"],
    [CANTEEN, notice("《食堂管理办法（试行）》同时废止。"), null],
    [CANTEEN, notice("《分厂食堂管理办法》同时废止。"), null],
    [LIBRARY, memo("The Staff Library Policy is withdrawn from 1 February."), "2031-01-31"],
    [LIBRARY, memo("The Staff Library Policy no longer applies after 28 February 2031."), "2031-02-28"],
    [LIBRARY, memo(`This notice supersedes ${P} issued on 1 March 2030.`), "2030-12-31"],
    [LIBRARY, memo(`These rules take the place of ${P}, which no longer applies.`), "2030-12-31"],
    [LIBRARY, memo(`This notice replaces the fine in ${P}.`), null],
    [LIBRARY, memo("This notice supersedes the Library Policy."), null],
    [LIBRARY, { text: memo(`This notice supersedes ${P}.`), trust: "crawled" }, null],
  ])("case %#", async (rules, text, lastValidDay) => {
    const library = await libraryOf({ "/rules": rules, "/notice": text });
    expect(library.at("/rules").validity.lastValidDay).toBe(lastValidDay);
  });
});

describe("knowledge.get", () => {
  async function officeWith(documents) {
    const office = await openOffice();
    onTestFinished(() => office.close());
    for (const [path, text] of Object.entries(documents)) await office.index(path, await parsed(text));
    return office;
  }
  const asked = { path: "/staff/rules", asOf: "2031-06-01" };

  test("marks the changed words, names the notice, and notes its chunks as read", async () => {
    const office = await officeWith({ "/hr/notice": RAISE, "/staff/rules": CANTEEN });
    const { chunks, changes, document } = await office.call("knowledge.get", asked);
    const [chunk, ...others] = chunks.filter((each) => each.changes);
    const [{ spans, by }] = chunk.changes;
    expect([spans.map((span) => chunk.text.slice(...span)), others, document.labels]).toEqual([
      ["20元"],
      [],
      ["stale", "amended"],
    ]);
    expect(changes).toMatchObject([
      {
        action: "substitutes",
        state: "in_force",
        from: "2031-01-01",
        by: { ...by, source: "/hr/notice", quote: `将${X}第二条中的“20元”修改为“25元”。` },
      },
    ]);
    expect(chunk.nodes.find(({ id }) => id === changes[0].node).label).toBe("第二条");
    expect(office.chunksRead).toEqual(expect.arrayContaining(by.chunkIds));
    const byIds = await office.call("knowledge.get", { chunkIds: [chunk.chunkId, ...by.chunkIds], asOf: asked.asOf });
    expect([byIds.chunks[0].changes, byIds.chunks[1].text]).toEqual([chunk.changes, expect.stringContaining("25元")]);
    const { documents } = await office.call("knowledge.list", { asOf: asked.asOf });
    expect(documents.map(({ labels }) => labels.includes("amended"))).toEqual([false, true]);
  });

  test("before the day, and once the notice is deleted, no chunk is changed", async () => {
    const office = await officeWith({ "/hr/notice": RAISE, "/staff/rules": CANTEEN });
    const early = await office.call("knowledge.get", { ...asked, asOf: "2030-12-31" });
    await office.call("knowledge.delete", { path: "/hr/notice" });
    const late = await office.call("knowledge.get", asked);
    expect([early.changes.map(({ state }) => state), late.changes]).toEqual([["coming"], []]);
    expect(
      [early, late]
        .flatMap(({ chunks }) => chunks)
        .filter(({ changes, labels }) => changes || labels.includes("amended")),
    ).toEqual([]);
  });

  test("gives nothing of a notice that is out of scope", async () => {
    const office = await officeWith({ "/hr/notice": RAISE, "/staff/rules": CANTEEN });
    const output = await office.call("knowledge.get", asked, { read: ["/staff"], write: [] });
    expect(output.changes).toMatchObject([{ action: "substitutes", by: null }]);
    expect(JSON.stringify(output)).not.toMatch(/25元|\/hr|提高午餐/);
    expect(office.chunksRead).toEqual(output.chunks.map(({ chunkId }) => chunkId));
  });
});
