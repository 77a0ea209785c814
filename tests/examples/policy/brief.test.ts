import { expect, test } from "vitest";
import { locate } from "../../../console/knowledge/highlight.js";
import { read } from "../../ingest/fixtures.js";
import { teamModule } from "./team.js";

const { policyFetch } = await teamModule("research/fetch.ts");
const { briefValidate } = await teamModule("validation/validate.ts");
const { renderBrief } = await teamModule("writing/template.ts");

const rule = (city, year, body) =>
  `# ${city}农机购置补贴办法\n\n${body.join("\n\n")}\n\n本办法自${year}年1月1日起施行，有效期至${year}年12月31日。\n\n${city}人民政府\n\n${year - 1}年12月5日`;

/** The team's three steps over really parsed files. The catalog that lists them is a stand-in. */
async function briefOf(question, texts) {
  const files = await Promise.all(
    texts.map(async (text, at) => {
      const { title, validity, chunks } = await read("rule.md", text);
      const { region, issued, effective, lastValidDay } = validity;
      const standing = lastValidDay < "2024-03-01" ? "expired" : "current";
      const dates = { issued, effective, lastValidDay };
      const source = `/policy/${at}.md`;
      return { document: { source, title, region, validity, dates, standing, chunks: chunks.length }, chunks };
    }),
  );
  const knowledge = {
    list: async () => ({ documents: files.map(({ document }) => document) }),
    get: async ({ path }) => files.find(({ document }) => document.source === path),
    search: async () => ({ results: [] }),
  };
  const ctx = { knowledge, today: "2024-03-01", setConfidence() {} };
  const research = policyFetch.output.parse(await policyFetch.run({ question }, ctx));
  const markdown = renderBrief(research);
  const { topic, years, language } = research;
  expect((await briefValidate.run({ draft: { markdown, language }, topic, years }, ctx)).errors).toEqual([]);
  return { research, markdown, files };
}

async function changesOf(before, after) {
  const { research } = await briefOf("潍坊2023到2024年农机补贴的变化", [
    rule("潍坊市", 2023, before),
    rule("潍坊市", 2024, after),
  ]);
  const figures = (quotes) => quotes.map(({ text }) => text.match(/\d+(?=元|日|个)/)?.[0] ?? text).join(" ");
  return research.items[1].changes.map(({ kind, before, after }) => `${kind}: ${figures(before)} > ${figures(after)}`);
}

const FLAT = ["第一条 购买拖拉机的，每台补贴900元。"];
const TIERS = [
  "第一条 购买拖拉机的，按下列标准给予补贴：",
  ...["小型", "中型", "大型", "重型", "特种"].map(
    (size, at) => `（${"一二三四五"[at]}）${size}拖拉机，每台补贴${at + 6}00元；`,
  ),
];

test("one rate that becomes tiers is one change with every tier, and so is the way back", async () => {
  expect(await changesOf(FLAT, TIERS)).toEqual(["tiered: 900 > 600 700 800 900 1000"]);
  expect(await changesOf(TIERS, FLAT)).toEqual(["flat: 600 700 800 900 1000 > 900"]);
});

test("an inserted tier changes no other", async () => {
  const inserted = [
    TIERS[0],
    "（一）手扶式微耕机，每台补贴150元；",
    ...TIERS.slice(1, 5).map((line, at) => `（${"二三四五"[at]}${line.slice(2)}`),
  ];
  expect(await changesOf(TIERS.slice(0, 5), inserted)).toEqual(["added:  > 150"]);
});

test("the greater change comes first, be it a deadline or an amount", async () => {
  const terms = (yuan, days) => [`第一条 每台补贴${yuan}元。`, `第二条 购机者应当在购机后${days}个工作日内提交申请。`];
  expect(await changesOf(terms(900, 60), terms(950, 20))).toEqual(["shortened: 60 > 20", "raised: 900 > 950"]);
  expect(await changesOf(terms(900, 60), terms(300, 65))).toEqual(["lowered: 900 > 300", "extended: 60 > 65"]);
});

test("the same amount under another heading is a change of scope", async () => {
  const under = (who) => [`## 一、${who}`, "购买收割机的，每台补贴900元。", "## 二、附则"];
  expect(await changesOf(under("家庭农场"), under("脱贫户"))).toEqual(["scope: 家庭农场 > 脱贫户"]);
});

test("a duty that three regions share is advised once, and no advice is repeated", async () => {
  const body = [...FLAT, "第二条 购机者应当在购机后30日内提交申请。"];
  const { markdown } = await briefOf(
    "山东农机补贴",
    ["潍坊市", "烟台市", "临沂市"].map((city) => rule(city, 2024, body)),
  );
  const advice = /\*\*落地建议\*\*\n\n(.*?)\n\n/s.exec(markdown)[1].replace(/ \[POL-.*?）/g, "");
  expect(advice).toBe("- 把以下要求列入办理清单：\n  - 烟台市、潍坊市、临沂市：“购机者应当在购机后30日内提交申请”。");
});

test("each citation opens its own quotation, also when the same words stand earlier", async () => {
  const twice = [
    "## 一、家庭农场",
    "每台补贴800元。",
    "## 二、合作社",
    "每台补贴800元。",
    "购机者须在30日内提交申请。",
  ];
  const { markdown, files } = await briefOf("潍坊2023和2024年农机补贴", [
    rule("潍坊市", 2023, TIERS),
    rule("潍坊市", 2024, twice),
  ]);
  const citations = [...markdown.matchAll(/“([^“”]+)” \[POL-\d+\]\(\/documents\?([^)]+)\)/g)];
  expect(citations.length).toBeGreaterThan(10);
  for (const [, quotation, query] of citations) {
    const { path, highlight } = Object.fromEntries(new URLSearchParams(query));
    const pieces = files.find(({ document }) => document.source === path).chunks.map(({ text }) => text);
    const marked = [...locate(pieces, highlight)].map(([piece, span]) => pieces[piece].slice(...span)).join("");
    expect(marked.replace(/。$/, "")).toBe(quotation);
  }
  const targets = citations.filter(([, quotation]) => quotation === "每台补贴800元").map(([, , query]) => query);
  expect(new Set(targets).size).toBe(2);
});
