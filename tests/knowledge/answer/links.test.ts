import { describe, expect, test, vi } from "vitest";
import { renderAnswer } from "../../../knowledge/answer/render.js";
import { TreeCache } from "../../../knowledge/tree/tree-cache.js";
import { deskOf, quotesOf, rolesOf } from "./desk.js";

const MEALS = "第二条 加班餐费每人每次不超过40元。";
const TAXIS = "第三条 夜间下班可以报销出租车费。";
const RULES = `# 加班管理办法\n第一条 加班须经主管书面批准。\n${MEALS}\n${TAXIS}\n第四条 本办法自2024年1月1日起施行。`;
const RAISE = "一、将第二条中的“40元”修改为“65元”。";
const REPEAL = "二、删去第三条。";
const NOTICE = `# 关于修改《加班管理办法》的通知\n${RAISE}\n${REPEAL}\n本通知自2025年3月1日起施行。`;
const ASKED = "加班餐费每次不超过多少元？";

describe("an amended clause", () => {
  test.for([
    ["rules", { "/rules": RULES, "/hr/notice": NOTICE }],
    ["notice", { "/hr/notice": NOTICE, "/rules": RULES }],
  ])("comes after its change, with the %s ingested first", async ([, documents]) => {
    const desk = await deskOf(documents);
    expect(rolesOf(await desk.ask(ASKED))).toEqual([`amendment: ${RAISE}`, `amended: ${MEALS}`]);
    expect(rolesOf(await desk.ask("夜间下班可以报销出租车费吗？"))).toEqual([
      `amendment: ${REPEAL}`,
      `repealed: ${TAXIS}`,
    ]);
    expect(rolesOf(await desk.ask("加班须经谁批准？"))).toEqual(["answer: 第一条 加班须经主管书面批准。"]);
    expect(quotesOf(await desk.ask("加班管理办法第二条是什么"))).toContain("65元");
  });

  test("keeps its change when the trees are read again in the middle of a search", async () => {
    const desk = await deskOf({ "/rules": RULES, "/notice": NOTICE });
    const { treeOf } = TreeCache.prototype;
    const spy = vi.spyOn(TreeCache.prototype, "treeOf").mockImplementation(function (entry) {
      this.kept.clear();
      return treeOf.call(this, entry);
    });
    const answer = await desk.ask(ASKED).finally(() => spy.mockRestore());
    expect(rolesOf(answer)).toEqual([`amendment: ${RAISE}`, `amended: ${MEALS}`]);
  });

  test("stands until the day of the change, which is announced", async () => {
    const desk = await deskOf({ "/rules": RULES, "/notice": NOTICE });
    const answer = await desk.ask(ASKED, { today: "2025-02-28" });
    expect(rolesOf(answer)).toEqual([`answer: ${MEALS}`]);
    expect(answer.notice).toContain("2025-03-01");
  });

  test("comes with a later change only for a question about that time", async () => {
    const later = "一、自2026年1月1日起，将第二条中的“40元”修改为“65元”。";
    const desk = await deskOf({ "/rules": RULES, "/notice": NOTICE.replace(RAISE, later) });
    expect(rolesOf(await desk.ask(ASKED))).toEqual([`answer: ${MEALS}`]);
    expect(rolesOf(await desk.ask(`2026年${ASKED}`))).toEqual([`answer: ${MEALS}`, `coming: ${later}`]);
  });

  test("is withheld from an asker who may not read the change, and the notice is not named", async () => {
    const desk = await deskOf({ "/rules": RULES, "/hr/notice": NOTICE });
    const answer = await desk.ask(ASKED, { read: ["/rules"] });
    expect(answer).toMatchObject({ found: false, reason: "changed" });
    expect(JSON.stringify([answer, await desk.search(ASKED, { passages: true }, { read: ["/rules"] })])).not.toMatch(
      /65元|\/hr|关于修改/,
    );
  });

  test("has its change right before it in an overview", async () => {
    const rules = "# 加班管理办法\n## 审批\n第一条 加班须经批准。\n## 餐费\n第二条 加班餐费每人每次不超过40元。";
    const desk = await deskOf({ "/rules": rules, "/notice": NOTICE.replace(`\n${REPEAL}`, "") });
    const { citations } = await desk.ask("介绍一下加班管理办法");
    expect(citations.map(({ heading, role }) => [heading, role])).toEqual([
      ["审批", undefined],
      [undefined, "amendment"],
      ["餐费", "amended"],
    ]);
  });

  test("is marked in a plain search", async () => {
    const desk = await deskOf({ "/rules": RULES, "/notice": NOTICE });
    const { labels, changes } = (await desk.search("加班餐费")).results.find(({ source }) => source === "/rules");
    expect(labels).toContain("amended");
    expect(changes).toContainEqual(expect.objectContaining({ words: { old: "40元", new: "65元" } }));
  });

  test("is refused by the validator without its change", async () => {
    const desk = await deskOf({ "/rules": RULES, "/notice": NOTICE });
    const answer = await desk.ask(ASKED);
    const citations = [{ ...answer.citations[1], role: undefined }];
    const { errors } = await desk.call("answer.validate", {
      answer: { ...answer, citations, answer: renderAnswer(citations, "zh") },
    });
    expect(errors.map(({ code }) => code)).toEqual(["CHANGE_OMITTED"]);
  });

  test("that cannot be found makes every answer from the document name the notice", async () => {
    const notice = "# 关于修改《加班管理办法》的通知\n将第十九条修改为：“值班另行规定。”\n本通知自2025年3月1日起施行。";
    const desk = await deskOf({ "/rules": RULES, "/notice": notice });
    expect((await desk.ask(ASKED)).notice).toContain("（/notice）修改了所引文件");
  });
});

test("a successor answers for the rule that it ended", async () => {
  const desk = await deskOf({
    "/old": "# Bicycle Scheme\nEffective 1 May 2022.\nThe bicycle loan is up to £400.\nHelmets are free.",
    "/new":
      "# Green Commuting Plan\nEffective 1 May 2024. This plan replaces the Bicycle Scheme.\nThe bicycle loan is up to £900.\nBus passes are free.",
  });
  expect(quotesOf(await desk.ask("How much is the bicycle loan?"))).toBe("The bicycle loan is up to £900.");
});

describe("what qualifies a clause", () => {
  test("the next clause's exception", async () => {
    const [rule, exception] = ["第五条 市内出行一律乘坐地铁。", "第六条 携带贵重仪器的，不受前条限制。"];
    const desk = await deskOf({ "/a": `# 出行规定\n第四条 出行前应当登记。\n${rule}\n${exception}` });
    expect(rolesOf(await desk.ask("市内出行乘坐什么？"))).toEqual([`answer: ${rule}`, `exception: ${exception}`]);
  });

  test("a section of another document, for those who may read it", async () => {
    const desk = await deskOf({
      "/open/keys": "# Key Guide\nLost keys are charged as set out in Section 2 of the Charges Policy.",
      "/shut/charges": "# Charges Policy\n## 1. Badges\nA badge costs £5.\n## 2. Locks\nA new cylinder costs £35.",
    });
    expect(rolesOf(await desk.ask("Are lost keys charged?")).at(-1)).toBe("reference: A new cylinder costs £35.");
    expect(rolesOf(await desk.ask("Are lost keys charged?", { read: ["/open"] }))).toHaveLength(1);
  });
});
