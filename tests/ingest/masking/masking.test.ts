import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createMasker } from "../../../ingest/masking/masker.js";
import { docx, draw, pdf, read, word, xlsx } from "../fixtures.js";

// Every number and address here is invented, or is a published test value.
const mask = (text, allowed = []) => createMasker(allowed).mask(text).text;
const fullWidth = (text) => text.replace(/[!-~]/g, (plain) => String.fromCharCode(plain.charCodeAt(0) + 0xfee0));

const PRIVATE = {
  ID_NUMBER: ["11010519491231002X", "11010519491231002x", "110105 19491231 002X", "110105-1949-1231-002X"],
  PHONE: [
    "13812345678",
    "138 1234 5678",
    "138-1234-5678",
    "138.1234.5678",
    "138–1234–5678",
    "138\u30001234\u30005678",
    "1 3 8 1 2 3 4 5 6 7 8",
    "+86 138 1234 5678",
    "+8613812345678",
    "(+86)13812345678",
    "0086-13812345678",
    "010-62345678",
    "(0755) 8234 5678",
    "(212) 555-0147",
    "212-555-0147",
    "+1 212 555 0147",
    "+44 20 7946 0958",
    "+852 2123 4567",
  ],
  BANK_CARD: [
    "4111111111111111",
    "4111 1111 1111 1111",
    "5500-0000-0000-0004",
    "3782 822463 10005",
    "6222 0212 3456 7890 128",
  ],
  EMAIL: [
    "li.lei@example.com",
    "LI_LEI+hr@mail.example.com.cn",
    "12345678@qq.com",
    "lilei @ example.com",
    "lilei[at]example.com",
  ],
};

describe.each(Object.entries(PRIVATE))("%s", (kind, values) => {
  test.each(values)("%s is masked in both languages, and full-width", (value) => {
    for (const written of [value, fullWidth(value)]) {
      expect(mask(`请核对${written}，谢谢。`)).toBe(`请核对[${kind}]，谢谢。`);
      expect(mask(`Check ${written}. Thanks.`)).toBe(`Check [${kind}]. Thanks.`);
    }
  });
});

test.each([
  ["张三13812345678李四13912345678", "张三[PHONE]李四[PHONE]"],
  ["13812345678 13912345678", "[PHONE] [PHONE]"],
  ["13812345678/13912345678", "[PHONE]/[PHONE]"],
  ["1 13812345678 11010519491231002X 4111111111111111", "1 [PHONE] [ID_NUMBER] [BANK_CARD]"],
  ["1.13812345678", "1.[PHONE]"],
  ["2024-03-01 13812345678", "2024-03-01 [PHONE]"],
  ["联系电话：82345678、82345679", "联系电话：[PHONE]、[PHONE]"],
  ["电话：010-62345678-801", "电话：[PHONE]-801"],
  ["TEL13812345678", "TEL[PHONE]"],
  ["微信VX13812345678", "微信VX[PHONE]"],
  ["QQ/WX-13812345678", "QQ/WX-[PHONE]"],
  ["联系人：13812345678元先生", "联系人：[PHONE]元先生"],
  ["13812345678@163.com", "[EMAIL]"],
  ["mailto:a@example.com;b@example.com", "mailto:[EMAIL];[EMAIL]"],
  ["https://example.com/u?phone=13812345678&a=1", "https://example.com/u?phone=[PHONE]&a=1"],
  ["身份证号：110105491231002", "身份证号：[ID_NUMBER]"],
  ["身份证号：110105194912310021", "身份证号：[ID_NUMBER]"],
  ["银行卡号：6222021234567890123", "银行卡号：[BANK_CARD]"],
  ["SSN: 078-05-1120", "SSN: [ID_NUMBER]"],
])("%s", (text, masked) => {
  expect(mask(text)).toBe(masked);
});

test.each([
  "深坪府办规〔2023〕5号，国发〔2024〕7号，Executive Order 14099",
  "统一社会信用代码：91440300708461136T",
  "索引号：11440100007482612P/2024-00123",
  "订单号：13812345678，Order no. 4111111111111111",
  "合同HT-2024-0001234，SF1381234567890",
  "补贴13812345678元，¥13,812,345,678.00，12,580.50元，$1,250,000",
  "2024-03-01，2024.3.1-2024.12.31，20240301，2024年3月1日 09:00-18:00",
  "时间戳1709251200000，20240301123045",
  "请拨打12315、12345、95588、10086或110",
  "客服电话：400-820-8820，4008208820，800 810 8888，010-12345，020-12333",
  "Call 1-800-555-0199 or +1 888 555 0199",
  "校验位不符：110105194912310021，4111111111111112",
  "GB/T 2260-2007，ISBN 978-7-111-40701-0，v1.2.3，192.168.100.200，邮编100080",
  "坐标116.3974280,39.9092300，0.13812345678",
  "100 200 300 400 500，2019 2020 2021 2022",
  "Follow @shop.news, install pkg@1.2.3, 3 @ 4.50 each",
])("%s stays", (text) => {
  expect(mask(text)).toBe(text);
});

test("an allowed contact stays however it is written, and its neighbours do not", () => {
  const allowed = ["010-62345678", "+86 138 1234 5678", "Help@Shop.example", "@team.example"];
  const kept = `(010) 6234 5678，+86 10 62345678，${fullWidth("13812345678")}，help@shop.example，ann@team.example`;
  expect(mask(kept, allowed)).toBe(kept);
  expect(mask("010-62345679，ann@shop.example，ann@team.example.org", allowed)).toBe("[PHONE]，[EMAIL]，[EMAIL]");
});

test("any ID number with a right check digit is masked, and no other", () => {
  const weights = [7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2];
  const birth = fc.date({ min: new Date("1930-01-01"), max: new Date("2024-01-01"), noInvalidDate: true });
  const parts = [fc.integer({ min: 110000, max: 659999 }), birth, fc.integer({ min: 100, max: 999 }), fc.nat(10)];
  const property = fc.property(...parts, (area, day, serial, shift) => {
    const body = `${area}${day.toISOString().slice(0, 10).replaceAll("-", "")}${serial}`;
    const sum = weights.reduce((total, weight, index) => total + weight * Number(body[index]), 0);
    const written = body + "10X98765432"[(sum + shift) % 11];
    expect(mask(written)).toBe(shift === 0 ? "[ID_NUMBER]" : written);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

describe("no raw value is left anywhere in a document", () => {
  const RAW = /1381234|138 1234|lilei|1949|4111/;

  test("title, headings, origin, evidence and dropped lines", async () => {
    const document = await read(
      "13812345678.md",
      [
        "---\ntitle: 致13812345678\nauthor: lilei@example.com\nsource: https://example.com/?to=lilei%40example.com\n---",
        "## 联系13812345678",
        "本办法自2024年3月1日起施行，咨询138**1234**5678或138\u200b12345678。",
        "Copyright © 2024 lilei@example.com",
      ].join("\n\n"),
    );
    expect(JSON.stringify(document)).not.toMatch(RAW);
    expect(document).toMatchObject({ masked: { PHONE: 3, EMAIL: 1 }, validity: { effective: "2024-03-01" } });
    expect(document.chunks[0].headingPath).toEqual(["联系[PHONE]"]);
  });

  test("number cells, a column's header as the label, and a sheet's name", async () => {
    const rows = [
      ["手机", "座机", "订单号", "金额"],
      [13812345678, 82345678, 13900001111, 82345678],
    ];
    const document = await read("a.xlsx", await xlsx({ 客户13812345678: rows }));
    expect(JSON.stringify(document)).not.toMatch(RAW);
    expect(document.text).toContain("[PHONE] | [PHONE] | 13900001111 | 82345678");
  });

  test("a list with no header, whose first row is no label for the rest", async () => {
    const { text } = await read("a.csv", "订单号,A-1\n手机,13812345678\n备用,13812345679\n");
    expect(text).not.toMatch(RAW);
    expect((await read("a.csv", "姓名,证件编号\n甲,11010519491231002X\n")).text).not.toMatch(RAW);
  });

  test("a number that Word split into runs", async () => {
    const runs = ["电话138", "1234", "5678。"].map((text) => `<w:r><w:t>${text}</w:t></w:r>`).join("");
    expect((await read("a.docx", docx(`<w:p>${runs}</w:p>${word.paragraph("完。")}`))).text).toBe(
      "电话[PHONE]。\n完。",
    );
  });

  test("a number that a line break cuts in two", async () => {
    const lines = [
      "申请人对审核结果有异议的，可以在五个工作日内向经办人提出，联系电话为138123",
      "45678，逾期不再受理。",
    ];
    for (const [name, content] of [
      ["a.pdf", pdf([[draw.lines(lines, 72, 200)]])],
      ["a.txt", lines.join("\n")],
      ["a.md", lines.join("\n")],
    ]) {
      expect((await read(name, content)).text, name).toContain("联系电话为[PHONE]，逾期");
    }
  });
});
