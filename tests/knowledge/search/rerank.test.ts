import { describe, expect, test } from "vitest";
import { excerptsFor } from "../../../knowledge/ranking/excerpt.js";
import { rerank } from "../../../knowledge/ranking/rerank.js";

/** Each candidate's text is the logit that the stand-in reranker gives it. */
const candidatesOf = (rows) =>
  rows.map(({ logit = -6, hybrid, weight = 1, bm25 = 10, dense = hybrid, text = `${logit}` }, ordinal) => ({
    chunk: { path: "/a", ordinal, kind: "text", headingPath: [], text },
    document: { entry: { title: "Handbook" } },
    ...{ hybrid, weight, bm25, dense },
  }));
const times = (count, row) => Array(count).fill(row);

async function run(rows, { most = 20, answers = Number.POSITIVE_INFINITY, query = "leave" } = {}) {
  const rounds = [];
  const results = await rerank(query, candidatesOf(rows), most, async (passages) => {
    const left = Math.max(0, answers - rounds.flat().length);
    rounds.push(passages);
    return passages.slice(0, left).map(({ text }) => Number.parseFloat(text));
  });
  const places = (some) => some.map(({ chunk }) => chunk.ordinal);
  const read = places(results.filter(({ logit }) => logit !== null)).sort((left, right) => left - right);
  return { rounds, results, read, order: places(results) };
}

describe("reranking stops", () => {
  test("after three when the leader is clear", async () => {
    const { read, order } = await run([{ logit: 8, hybrid: 0.7 }, ...times(29, { hybrid: 0.4 })]);
    expect(read).toEqual([0, 1, 2]);
    expect(order).toHaveLength(30);
  });

  test("only at the setting while nothing good is found, and in few calls", async () => {
    const rows = times(30, { hybrid: 0.4 }).with(19, { logit: 5, hybrid: 0.39 });
    const { read, order, rounds } = await run(rows);
    expect([read.length, order[0], rounds.length]).toEqual([20, 19, 6]);
    expect((await run(rows, { most: 2 })).read).toEqual([0, 1]);
    expect((await run(rows, { most: 0 })).rounds).toEqual([]);
  });

  test("once a later candidate takes a clear lead", async () => {
    const rows = [...times(4, { hybrid: 0.5 }), { logit: 9, hybrid: 0.5 }, ...times(15, { hybrid: 0.45 })];
    const { read, order } = await run(rows);
    expect([read.length, order[0]]).toEqual([7, 4]);
  });

  test("not before the leader's near copies, which may disagree with it", async () => {
    const { read } = await run([...times(6, { logit: 9, hybrid: 0.7 }), ...times(14, { hybrid: 0.4 })]);
    expect(read).toEqual([0, 1, 2, 3, 4, 5]);
  });

  test("not for an expired leader, while the rule in force is unread", async () => {
    const expired = { logit: 9, hybrid: 0.9, weight: 0.1 };
    const { order } = await run([expired, ...times(7, { hybrid: 0.3 }), { logit: 6, hybrid: 0.28 }]);
    expect(order.slice(0, 2)).toEqual([8, 0]);
  });

  test("not before the best match by meaning that shares no word", async () => {
    const foreign = { logit: 9, hybrid: 0.35, dense: 0.7, bm25: 0 };
    const { order } = await run([{ logit: 1, hybrid: 0.7, dense: 0.3 }, ...times(10, { hybrid: 0.4 }), foreign]);
    expect(order[0]).toBe(11);
  });

  test("when the reranker does, and keeps what it gave", async () => {
    const rows = times(20, { hybrid: 0.4 }).with(3, { logit: 1, hybrid: 0.4 });
    const { read, order, rounds } = await run(rows, { answers: 4 });
    expect([read, order[0], rounds.length]).toEqual([[0, 1, 2, 3], 3, 2]);
    expect((await run(rows, { answers: 0 })).results.map(({ score }) => score)).toEqual(times(20, 0.4));
  });

  test("without lending the leaders' logits to the rest", async () => {
    const { results } = await run([...times(3, { logit: 9, hybrid: 0.8 }), { hybrid: 0.2 }]);
    expect(results[3]).toMatchObject({ logit: null, score: expect.closeTo(0.04, 1) });
  });
});

describe("the reranker reads", () => {
  const filler = (count) =>
    Array.from(
      { length: count },
      (_, at) => `Notice ${at} says that the lobby and its plants are tended by the porter.`,
    );
  const chunkOf = (lines, kind = "text") => {
    let start = 0;
    const nodes = lines.map(({ text, id, parent = null }, at) => {
      const span = [start, start + text.length];
      start += text.length + 1;
      return { id: id ?? `n${at}`, parent, kind: "paragraph", span };
    });
    return { kind, nodes, text: lines.map(({ text }) => text).join("\n") };
  };
  const paragraphs = (count) => filler(count).map((text) => ({ text }));

  test("the best sentences of a long paragraph, under its title", async () => {
    const answer = "Visitors park in the garage for 2.5 hours, e.g. on level B.";
    const text = [...filler(20), answer, ...filler(20)].join(" ");
    const { rounds } = await run([{ hybrid: 0.5, text }], { query: "Where do visitors park?" });
    expect(rounds[0][0].heading).toBe("Handbook");
    expect(rounds[0][0].text.split("\n")).toContain(answer);
    expect(rounds[0][0].text.length).toBeLessThan(600);
  });

  test("the best sentences in Chinese", () => {
    const text = `${"大堂的绿植由物业负责养护。".repeat(40)}访客可在地下车库停车三小时。`;
    const excerpt = excerptsFor("访客能停车多久？")({ kind: "text", text });
    expect(excerpt).toMatch(/\n访客可在地下车库停车三小时。$/);
    expect(excerpt.length).toBeLessThan(200);
  });

  test("an item with its lead-in, and a question with its answer", () => {
    const chunk = chunkOf([
      ...paragraphs(12),
      { id: "list", text: "These are never repaid:" },
      { parent: "list", text: "- parking fines" },
      { id: "faq", text: "Forgot your password?" },
      { parent: "faq", text: "Call the desk on 4400." },
    ]);
    expect(excerptsFor("parking fines")(chunk)).toMatch(/These are never repaid:\n- parking fines$/);
    expect(excerptsFor("I forgot my password")(chunk)).toMatch(/Forgot your password\?\nCall the desk on 4400\.$/);
    expect(excerptsFor("parking fines")(chunk).length).toBeLessThan(600);
  });

  test("a row under its header, with or without nodes", () => {
    const rows = [...filler(20).map((note, at) => `Town ${at} | ${note}`), "Port Louis | 90 a night"];
    const chunk = chunkOf(
      [{ id: "head", text: "City | Cap" }, ...rows.map((text) => ({ parent: "head", text }))],
      "table",
    );
    for (const nodes of [chunk.nodes, undefined]) {
      const lines = excerptsFor("Port Louis")({ ...chunk, nodes }).split("\n");
      expect([lines[0], lines.at(-1)]).toEqual(["City | Cap", "Port Louis | 90 a night"]);
      expect(lines.length).toBeLessThan(10);
    }
  });

  test("all of a chunk that is short, or in another language", () => {
    const [short, long] = [chunkOf(paragraphs(3)), chunkOf(paragraphs(20))];
    expect(excerptsFor("lobby plants")(short)).toBe(short.text);
    expect(excerptsFor("大堂的绿植由谁养护？")(long)).toBe(long.text);
    expect(excerptsFor("第 7 号 Notice 说大堂的绿植由谁养护？")(long)).toBe(long.text);
  });
});
