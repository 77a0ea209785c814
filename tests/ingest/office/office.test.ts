import { describe, expect, test } from "vitest";
import { treeOf } from "../../../knowledge/tree/tree.js";
import { docx, linesRead, read, word, xlsx } from "../fixtures.js";

const { paragraph, inList, styled, style, definition, list, table } = word;

describe("Word", () => {
  const numbering =
    definition(1, [
      ["chineseCountingThousand", "第%1条"],
      ["chineseCounting", "（%2）"],
    ]) +
    definition(2, [
      ["decimal", "%1."],
      ["decimal", "%1.%2"],
    ]) +
    list(1, 1) +
    list(2, 2) +
    list(3, 2, '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>');
  const numbered = (body, styles = "") => linesRead("a.docx", docx(body.join(""), { numbering, styles }));

  test("a list's levels and a bold line shape the tree", async () => {
    const bullets =
      definition(1, [
        ["bullet", "•"],
        ["bullet", "•"],
      ]) + list(1, 1);
    const body = [
      paragraph("Pack light."),
      "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>What to bring, at the least</w:t></w:r></w:p>",
      paragraph("Papers", inList(1)),
      paragraph("Passport", inList(1, 1)),
      paragraph("Boots", inList(1)),
    ];
    const { nodes } = treeOf((await read("a.docx", docx(body.join(""), { numbering: bullets }))).chunks);
    expect(nodes.slice(1).map(({ kind, text, parent }) => [kind, text, parent?.text])).toEqual([
      ["section", "What to bring, at the least", undefined],
      ["item", "- Papers", "What to bring, at the least"],
      ["item", "- Passport", "- Papers"],
      ["item", "- Boots", "What to bring, at the least"],
    ]);
  });

  test("automatic clause numbers are written out, and 第三条 continues after a table", async () => {
    const body = [
      paragraph("适用于全体员工。", inList(1)),
      paragraph("标准如下：", inList(1)),
      paragraph("住宿；", inList(1, 1)),
      table([
        ["城市", "上限"],
        ["北京", "600"],
      ]),
      paragraph("超支自理。", inList(1)),
      paragraph("例外须审批。", inList(1, 1)),
    ];
    expect(await numbered(body)).toEqual([
      "第一条 适用于全体员工。",
      "第二条 标准如下：",
      "（一） 住宿；",
      "城市 | 上限",
      "北京 | 600",
      "第三条 超支自理。",
      "（一） 例外须审批。",
    ]);
  });

  test("numbers come from a style too, and pass a hundred", async () => {
    const lines = await numbered(
      Array.from({ length: 110 }, () => paragraph("正文。", styled("Clause"))),
      style("Clause", "条文", `<w:pPr>${inList(1)}</w:pPr>`),
    );
    expect([9, 10, 19, 100, 109].map((index) => lines[index].split(" ")[0])).toEqual([
      "第十条",
      "第十一条",
      "第二十条",
      "第一百零一条",
      "第一百一十条",
    ]);
  });

  test("a list restarts where Word restarts it", async () => {
    const body = [
      paragraph("A", inList(2)),
      paragraph("B", inList(2, 1)),
      paragraph("C", inList(2)),
      paragraph("D", inList(3)),
    ];
    expect(await numbered(body)).toEqual(["1. A", "1.1 B", "2. C", "1. D"]);
  });

  test("tracked deletions go and take no number, and insertions stay", async () => {
    const deleted = (text) => `<w:del><w:r><w:delText>${text}</w:delText></w:r></w:del>`;
    const body = [
      `<w:p><w:pPr>${inList(1)}<w:rPr><w:del/></w:rPr></w:pPr>${deleted("整条删除。")}</w:p>`,
      `<w:p><w:pPr>${inList(1)}</w:pPr><w:r><w:t>年假</w:t></w:r>${deleted("5")}<w:ins><w:r><w:t>10</w:t></w:r></w:ins><w:r><w:t>天。</w:t></w:r></w:p>`,
      `<w:p><w:moveFrom><w:r><w:t>移走。</w:t></w:r></w:moveFrom></w:p>`,
      `<w:p><w:moveTo><w:r><w:t>移来。</w:t></w:r></w:moveTo></w:p>`,
    ];
    expect(await numbered(body)).toEqual(["第一条 年假10天。", "移来。"]);
  });

  test("a cell merged down holds for each of its rows", async () => {
    const rows = [
      ["地区", "职级", "上限"],
      [["华北", '<w:vMerge w:val="restart"/>'], "经理", "600"],
      [["", "<w:vMerge/>"], "专员", "400"],
    ];
    expect((await linesRead("a.docx", docx(table(rows)))).at(-1)).toBe("华北 | 专员 | 400");
  });

  test("fields, formulas and text under a phonetic guide are read, and hidden text is not", async () => {
    const run = (text, properties = "") => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
    const math = (text) => `<m:r><m:t>${text}</m:t></m:r>`;
    const lines = [
      `${run("见表")}<w:fldSimple w:instr="SEQ 表">${run("2")}</w:fldSimple>`,
      `<m:oMath xmlns:m="math">${math("补贴=")}<m:f><m:num>${math("a+b")}</m:num><m:den>${math("2")}</m:den></m:f></m:oMath>`,
      `<w:r><w:ruby><w:rt>${run("jian")}</w:rt><w:rubyBase>${run("检")}</w:rubyBase></w:ruby></w:r>${run("验")}`,
      run("底价", "<w:vanish/>") + run("可见", '<w:vanish w:val="0"/>'),
    ];
    expect(await numbered(lines.map((line) => `<w:p>${line}</w:p>`))).toEqual([
      "见表2",
      "补贴=(a+b)/2",
      "检验",
      "可见",
    ]);
  });

  test.each([
    ["a line", paragraph("文件编号：QM-012 版本：B 生效日期：2024-09-01")],
    ["a table", table([["文件编号", "QM-012", "生效日期", "2024-09-01"]])],
  ])("%s in the page header stays out of the text, and gives the number and date", async (_, header) => {
    expect(await read("a.docx", docx(paragraph("抽样检验。"), { header }))).toMatchObject({
      text: "抽样检验。",
      dropped: [{ reason: "running-header" }],
      validity: { number: "QM-012", effective: "2024-09-01" },
    });
  });

  test("headings under a Chinese style name, and the author and date", async () => {
    const core =
      "<cp:coreProperties><dc:creator>人事部</dc:creator><dcterms:modified>2024-05-06T23:30:00Z</dcterms:modified></cp:coreProperties>";
    const body = paragraph("手册") + paragraph("请假", styled("2")) + paragraph("提前申请。");
    const { origin, validity, chunks } = await read("a.docx", docx(body, { styles: style("2", "标题 2"), core }));
    expect(origin).toMatchObject({ author: "人事部", modified: "2024-05-06" });
    expect([validity.issued, chunks.at(-1).headingPath]).toEqual([null, ["请假"]]);
  });
});

describe("Excel", () => {
  const sheet = async (rows, adjust, rewrite) => linesRead("a.xlsx", await xlsx({ Sheet1: rows }, adjust, rewrite));

  test("0 and FALSE are values, typed or computed", async () => {
    const rows = [
      ["项目", "运费", "可退"],
      ["甲", 0, false],
      ["乙", { formula: "1-1", result: 0 }, { formula: "1>2", result: false }],
    ];
    expect(await sheet(rows)).toEqual(["项目 | 运费 | 可退", "甲 | 0 | FALSE", "乙 | 0 | FALSE"]);
  });

  test("a cell merged down holds for each of its rows", async () => {
    const rows = [
      ["地区", "车型", "补贴"],
      ["深圳", "纯电", 8000],
      [null, "混动", 5000],
    ];
    expect(await sheet(rows, (_, cells) => cells.mergeCells("A2:A3"))).toEqual([
      "地区 | 车型 | 补贴",
      "深圳 | 纯电 | 8000",
      "深圳 | 混动 | 5000",
    ]);
  });

  test("a two-row header under a merged title becomes one", async () => {
    const rows = [["差旅标准"], ["城市", "住宿", null, "餐费"], [null, "经理", "专员"], ["北京", 600, 400, 100]];
    const merge = (_, cells) => ["A1:D1", "A2:A3", "B2:C2", "D2:D3"].map((range) => cells.mergeCells(range));
    expect(await sheet(rows, merge)).toEqual([
      "差旅标准",
      "城市 | 住宿 / 经理 | 住宿 / 专员 | 餐费",
      "北京 | 600 | 400 | 100",
    ]);
  });

  const formatted = async (value, code, rewrite) =>
    (
      await sheet(
        [
          ["名称", "值"],
          ["甲", value],
        ],
        (_, cells) => (cells.getCell("B2").numFmt = code),
        rewrite,
      )
    )[1];

  test.each([
    [45352, 'yyyy"年"m"月"d"日"', "2024-03-01"],
    [45352, '[DBNum1][$-804]yyyy"年"m"月"d"日";@', "2024-03-01"],
    [45352, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2024-03-01"],
    [45352, "yyyy年m月d日", "2024-03-01"],
    [45352.375, "yyyy/m/d h:mm", "2024-03-01 09:00"],
    [0.15, "0%", "15%"],
    [12580.5, '"¥"#,##0.00', "¥12,580.50"],
    [30, '0" days"', "30 days"],
    [30, "0天", "30天"],
    [0.1 + 0.2, "General", "0.3"],
  ])("%s in the format %s", async (value, code, shown) => {
    expect(await formatted(value, code)).toBe(`甲 | ${shown}`);
  });

  test.each([31, 57, 58])("the built-in Chinese date format %i, which has no code in the file", async (id) => {
    const rewrite = (xml) => xml.replace('numFmtId="14"', `numFmtId="${id}"`);
    expect(await formatted(45366, "mm-dd-yy", rewrite)).toBe("甲 | 2024-03-15");
  });

  test("a chunk names its sheet and cell, and a note on another sheet sets the date", async () => {
    const file = await xlsx({
      补贴: [[], [null, "车型", "金额", "生效日期"], [null, "纯电", 8000, "2024-01-01"]],
      备注: [["本政策实际自2024年3月15日起执行。"]],
    });
    const { chunks, validity } = await read("a.xlsx", file);
    expect(chunks[0]).toMatchObject({ kind: "table", headingPath: ["补贴"], locator: { sheet: "补贴", cell: "B3" } });
    expect([validity.effective, validity.conflicts.length]).toEqual(["2024-03-15", 1]);
  });

  test("a comment, a hidden sheet and a formula with no result are reported", async () => {
    const file = await xlsx(
      {
        价格: [
          ["品名", "单价"],
          ["甲", { formula: "1+1" }],
        ],
        底价: [["机密"]],
      },
      (book) => {
        book.getWorksheet("底价").state = "hidden";
        book.getWorksheet("价格").getCell("A2").note = "待核";
      },
    );
    const { text, warnings } = await read("a.xlsx", file);
    expect(text).not.toContain("机密");
    expect(warnings.map(({ code }) => code)).toEqual(["FORMULA_NOT_COMPUTED", "SHEET_HIDDEN", "COMMENTS_NOT_READ"]);
  });
});

test("a workbook takes the title written on its sheet, and not the sheet's name", async () => {
  const rows = [["安徽省购置补贴标准"], [], ["车型", "补贴"], ["轿车", 5000]];
  expect((await read("a.xlsx", await xlsx({ 补贴标准: rows }))).title).toBe("安徽省购置补贴标准");
});
