import { describe, expect, test } from "vitest";
import { createMasker } from "../../../ingest/masking/masker.js";
import { publicName, publicPath } from "../../../ingest/masking/paths.js";
import { read } from "../fixtures.js";
import { asMasked, asWritten, ORDINARY, PERSONAL } from "./wordings.js";

const mask = (text, allowed = []) => createMasker(allowed).mask(text).text;

test.each([...PERSONAL, ...ORDINARY])("%s", (line) => {
  expect(mask(asWritten(line))).toBe(asMasked(line));
});

test("a raised mark is no digit of a number", () => {
  expect(mask("Phone: 07700 900456², 电话13812345678³")).toBe("Phone: [PHONE]², 电话[PHONE]³");
  expect(mask("411111111111111¹ and 1381234567⁸")).toBe("411111111111111¹ and 1381234567⁸");
});

test("any kind can be allowed, however it is written", () => {
  const kept = "Tel: 020 7946 0123; Contact: Ann Lee; Ship to: 5 Mill Road, Derby; Sort code: 12 34 56";
  expect(mask(kept)).toBe("Tel: [PHONE]; Contact: [NAME]; Ship to: [ADDRESS]; Sort code: [BANK_ACCOUNT]");
  expect(mask(kept, ["+44 20 7946 0123", "ann lee", "5 Mill Road", "12-34-56"])).toBe(kept);
});

test("an allowed address lets neither a neighbour's through, nor the number after it", () => {
  expect(mask("Ship to: 5 Mill Road, Derby", ["15 Mill Road, Derby"])).toBe("Ship to: [ADDRESS]");
  expect(mask("Home address: Hauptstraße 52, Bonn", ["Hauptstraße 5"])).toBe("Home address: [ADDRESS]");
  expect(mask("Ship to: 5 Mill Road, Derby 07700 900456", ["5 Mill Road"])).toBe("Ship to: 5 Mill Road, Derby [PHONE]");
});

describe("a label in another line or cell", () => {
  test.each([
    ["a.md", "**Mobile:**\n«PHONE 9123 4500»\n\nPassport number:\n\n«PASSPORT 123456789»\n\n123456789"],
    ["a.md", "Phones:\n- «PHONE 2123 4500»\n- «PHONE 2123 4600»"],
    ["a.md", "Home address:\n«ADDRESS 9 Elm St»\n«ADDRESS Bath»\n«ADDRESS BA1 2AB»\n\nTravel Policy"],
    ["a.txt", "姓名：\n«NAME 张伟»\n地址：\n«ADDRESS 北京市朝阳区幸福路12号»\n電話\n«PHONE 21234500»"],
    ["a.md", "Name: «NAME Jane Doe»\nAddress: «ADDRESS 5 Mill Road, Derby»\nOffice address: 1 High Street, Leeds"],
    ["a.md", "联系人：«NAME 王芳»\n地址：上海市黄浦区人民大道200号"],
    ["a.md", "«NAME Jane Doe» may claim £40.\n\nName: «NAME Jane Doe»"],
    ["a.csv", "姓名,«NAME 张伟»,性别,男\n单位,某公司,电话,«PHONE 82345678»\n班级,三班,护照号,«PASSPORT E12345678»"],
    ["a.csv", "Name,«NAME Jane Doe»\nDepartment,Finance\nSort code,«BANK_ACCOUNT 12-34-56»\nBudget,12345678"],
    [
      "a.csv",
      "姓名,單位,聯絡電話,地址,金額\n«NAME 康健»,財務部,«PHONE 21234500»,«ADDRESS 香港彌敦道100號»,21234500\n" +
        "«NAME 陳大文»,人事部,«PHONE 61234500»,無,300\n合計,無,無,無,5",
    ],
    [
      "a.csv",
      "Staff,Staff,Pay\nName,Mobile,Sum\n«NAME Ann Lee»,«PHONE 61234500»,1\n«NAME Raj Patel»,«PHONE 61234600»,2",
    ],
    ["a.csv", "Name,Email\n«NAME Ann Lee»,none\n«NAME Summer Fields»,none\n«NAME Raj Patel»,none\nTotal,3"],
    ["a.md", "Name: «NAME Summer Rain»\nDepartment: Sales\nDate of birth: 2 June 1991"],
    ["a.md", "Employee ID: 4471\nName: «NAME Hunter Power»"],
    ["a.md", "Name: Grafana Loki\nPurpose: logs\nVersion: 3.0"],
    ["a.md", "Version: 3.0\nName: «NAME Chidi Okafor»\nJob title: Clerk"],
    ["a.md", "To: «NAME Rajesh Iyer»; «NAME Paul Young»\nSubject: Leave"],
    ["a.csv", "Name,«NAME Sky Church»\nGender,F"],
    ["a.csv", "Name,Version\nGrafana Loki,3\nRedis Sentinel,7\nRuby Gems,3"],
    ["a.csv", "Version,Author,Approved by\n1,«NAME Kwame Mensah»,«NAME Ingrid Solberg»\n2,Legal,Audit Committee"],
    ["a.csv", "Item,Buyer\n412-55-7810,«ID_NUMBER 536-22-8741»\n412-55-7811,none"],
    ["a.csv", "Name,Parcel\nWireless Mouse,4111111111111111\nLogitech Brio,2\nDesk Lamp,3\nOffice Chair,4"],
  ])("%s: %j", async (name, marked) => {
    const { text } = await read(name, asWritten(marked));
    const expected = asMasked(marked).replaceAll("**", "").replaceAll("\n\n", "\n");
    expect(text).toBe(name.endsWith(".csv") ? expected.replaceAll(",", " | ") : expected);
  });
});

test("the keeper is told what was masked, where, and how to allow it, but not the value", async () => {
  const { warnings } = await read("a.md", "# Help\n\nWrite to help@shop.example.\n\nTel: 2123 4567, or 2123 4568.");
  expect(warnings).toEqual([
    {
      code: "VALUES_MASKED",
      message:
        "Masked 1 e-mail address (line 3), 2 phone numbers (line 5). " +
        "To show a public one, add it to ingest.allowedContacts in bureau.config.ts, and run `bureau reindex`.",
    },
  ]);
  expect((await read("a.md", "# Help\n\nAsk at the desk.")).warnings).toEqual([]);
});

describe("a file's name", () => {
  test.each([
    ["Sam_07700_900456.pdf", "Sam_[PHONE]"],
    ["passport_E12345678.pdf", "passport_[PASSPORT]"],
    ["姓名_陳大文_A123456(3).pdf", "姓名_[NAME]_[ID_NUMBER]"],
  ])("%s is masked, once", async (name, stem) => {
    const shown = await publicName(name);
    expect([shown.slice(0, -9), await publicName(shown)]).toEqual([`${stem}~`, shown]);
    expect(await publicPath(`/u/13812345678/${name}`)).toBe(`/u/13812345678/${shown}`);
  });

  test.each(["Phone_20240301.xlsx", "Bank account 2024-03.csv", "Name policy.md", "姓名变更办法.docx"])(
    "%s stays",
    async (name) => {
      expect(await publicName(name)).toBe(name);
    },
  );
});
