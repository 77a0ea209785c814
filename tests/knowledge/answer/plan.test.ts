import { expect, test } from "vitest";
import { plan } from "../../../knowledge/answer/plan/plan.js";
import { givesFigure, wantOf } from "../../../knowledge/answer/plan/wants.js";
import { plain } from "../../../language/script.js";

const partsOf = (...messages) => plan(messages.at(-1), messages.slice(0, -1), "2030-06-01");

test.for([
  [["江苏的婚假几天？", "那浙江呢？"], ["浙江的婚假几天?"]],
  [["How long is annual leave?", "what about sick leave?"], ["how long is sick leave?"]],
  [["How heavy is the AB-10?", "and the XY-20?"], ["how heavy is the xy-20?"]],
  [["订2万元打几折", "5万呢"], ["订5万打几折"]],
  [["What is the rent in Paris and Berlin?"], ["what is the rent in paris?", "what is the rent in berlin?"]],
  [["Hi, sorry to bother you, who signs my timesheet? Thanks!"], ["who signs my timesheet?"]],
  [
    ["When is payday?", "Who approves overtime for the night shift at weekends?"],
    ["who approves overtime for the night shift at weekends?"],
  ],
])("%j asks %j", ([messages, questions]) => {
  expect(partsOf(...messages).map(({ question }) => question)).toEqual(questions);
});

test("a follow-up that points back takes the earlier subject", () => {
  expect(partsOf("How many days of study leave do I get?", "can I split them?")[0].question).toMatch(
    /study leave.*split/,
  );
});

test.for([
  ["Who signs it?", "fact"],
  ["怎么申请门禁卡", "procedure"],
  ["How should I send a 40 kg crate?", "look-up"],
  ["介绍一下考勤制度", "overview"],
  ["What does section 4 say?", "fact"],
])("%s is of the shape %s", ([question, shape]) => {
  expect(partsOf(question)[0].shape).toBe(shape);
});

test.for([
  ["退货要多久？", "退货应当及时办理。", "退货在３个工作日内办理。"],
  ["工本费多少钱？", "补办应当在十日内缴纳工本费。", "首次申领免收工本费。"],
  ["有多少个名额？", "名额一般由市政府确定。", "名额为两百个。"],
  ["How long is the warranty?", "The warranty covers 3 parts.", "It lasts for two years."],
  ["How many members?", "A member is appointed.", "It has twelve members."],
])("%s needs its kind of figure", ([question, ...texts]) => {
  expect(texts.map((text) => givesFigure(wantOf(plain(question)), plain(text), false))).toEqual([false, true]);
});

test.for(["Who approves the fees?", "怎么退货？"])("%s needs no figure", (question) => {
  expect(wantOf(plain(question))).toBeUndefined();
});

test("a pasted list of numbers gives few parts, with few conditions", () => {
  const parts = partsOf("7, ".repeat(1300));
  expect(parts.length).toBeLessThanOrEqual(4);
  expect(Math.max(...parts.map(({ conditions }) => conditions.length))).toBeLessThanOrEqual(16);
});
