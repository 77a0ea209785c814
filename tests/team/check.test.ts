import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { z } from "zod";
import { loadTeam } from "../../team/load.js";
import { runPolicyTests } from "../../team/policy-tests.js";
import { checkRelease } from "../../team/release.js";
import { skill, teamOf } from "../engine/harness.js";
import { bureau } from "../support/system.js";
import { brief, copyOfShop, edited, mistakesIn, original, SHOP, shopWith } from "./folders.js";

const [ROLES, CLIENTS, POLICIES, TESTS] = [
  "roles.yaml",
  "clients.yaml",
  "policies/shop.yaml",
  "policies/shop.test.yaml",
];
const each = (save) => Object.fromEntries([ROLES, CLIENTS, POLICIES].map((file) => [file, save(original(file))]));
const [tiers, charging] = parse(original(POLICIES));

describe("YAML as authors write it", () => {
  test.each([
    ["with CRLF and a byte order mark", each((text) => `\ufeff${text.replaceAll("\n", "\r\n")}`)],
    ["as UTF-16", each((text) => Buffer.from(`\ufeff${text}`, "utf16le"))],
    [
      "as GBK",
      {
        [ROLES]: Buffer.from(
          original(ROLES)
            .replace(/^#.*\n/m, "")
            .replace("客服", "\xbf\xcd\xb7\xfe"),
          "latin1",
        ),
      },
    ],
    ["between document marks", each((text) => `---\n${text}---\n# the end\n`)],
    [
      "under a heading",
      { [ROLES]: stringify({ roles: parse(original(ROLES)) }), [POLICIES]: stringify({ policies: [tiers, charging] }) },
    ],
    ["as several documents", { [POLICIES]: `${stringify(tiers)}---\n${stringify(charging)}` }],
    ["beside the config", { [POLICIES]: null, "policies.yml": original(POLICIES) }],
    [
      "in a subfolder, named by its file",
      { [POLICIES]: stringify(tiers), "policies/x/charging.YML": stringify({ ...charging, name: undefined }) },
    ],
    [
      "with one entry in place of a list",
      { ...edited(ROLES, "[desk.*]", "desk.*"), ...edited(POLICIES, "[support]", "support") },
    ],
    ["with keys left empty", edited(ROLES, "finance:\n", "finance:\n  serves:\n  knowledge:\n  # read: [/]\n")],
    [
      "with days and times in other words",
      edited(
        POLICIES,
        '[mon-fri], from: "09:00", to: "18:00"',
        "[周一至周三, Thurs, Friday], from: 9：00, to: 18:00:00",
      ),
    ],
  ])("gives the same team %s", async (_, files) => {
    expect((await shopWith(files)).hash).toBe((await shopWith()).hash);
  });

  test("ids stay as they were typed", async () => {
    const { manifest } = await shopWith(edited(CLIENTS, "u1, u2", "00123, +8613800000000, 1234567890123456789, 42"));
    expect(manifest.clients.helpdesk.attributes.users).toEqual(["00123", "+8613800000000", "1234567890123456789", 42]);
  });

  test.each([
    [
      ROLES,
      "  calls: [enquiry, cards",
      "  call: [enquiry, cards",
      /^roles.yaml:18 .*finance.call: is not a known key. There is: .*calls/,
    ],
    [
      ROLES,
      "cards.charge@1]\n  data:\n    read: [customers.tier",
      "cards.charge@2]\n  data:\n    read: [customers.tier",
      /^roles.yaml:18 SKILL_MISSING .*only cards.charge@1.0.0/,
    ],
    [ROLES, "[enquiry, cards.charge@1]", "enquiry, cards.charge@1", /^roles.yaml:18 .*use one name/],
    [ROLES, "[enquiry, cards.charge@1]", "[*]", /^roles.yaml:18 .*needs quotes/],
    [ROLES, "[enquiry, cards", "[enquiry，cards", /^roles.yaml:18 .*comma is full-width/],
    [ROLES, "finance:", "finance：", /^roles.yaml:17 .*full-width colon/],
    [ROLES, "  description", "\u3000description", /^roles.yaml:11 .*full-width space/],
    [ROLES, "  description", "\tdescription", /^roles.yaml:11 .*Tabs/],
    [ROLES, "finance:\n", "finance:\n  callsPerSecond: 5\n", /^roles.yaml:18 DEFINITION_INVALID .*use rateLimit/],
    [ROLES, "finance:", "support:", /^roles.yaml:17 .*unique/],
    [ROLES, "field: userId", "field: userID", /^roles.yaml:16 FIELD_UNKNOWN .*no skill has the input userID/],
    [ROLES, "finance:\n", "finance:\n  knowledge: { read: /policy/*.md }\n", /^roles.yaml:18 .*without a pattern/],
    [CLIENTS, original(CLIENTS), `\`\`\`yaml\n${original(CLIENTS)}\`\`\`\n`, /^clients.yaml:1 .*code fence/],
    [POLICIES, original(POLICIES), "\n", /^shop.yaml FILE_EMPTY/],
    [POLICIES, "production", "production.", /^shop.yaml:12 .*closing punctuation/],
    [CLIENTS, "role: finance", "role: finanse", /^clients.yaml:6 ROLE_MISSING/],
    [CLIENTS, original(CLIENTS), "- name: a\n  role: finance", /^clients.yaml:1 .*one map/],
    [POLICIES, "[cards.charge]", "[card.charge]", /^shop.yaml:10 SKILL_MISSING/],
    [POLICIES, "[cards.charge]", "", /^shop.yaml:10 .*list at least one/],
    [POLICIES, "output.tier", "output.teir", /^shop.yaml:6 FIELD_UNKNOWN .*There is: tier/],
    [POLICIES, "  reads: [customers.get]\n", "", /^shop.yaml:5 FIELD_UNKNOWN .*customers.get/],
    [POLICIES, "[basic, silver]", "[“basic”, silver]", /^shop.yaml:7 .*curly quotes/],
    [POLICIES, "[basic, silver]", "basic, silver", /^shop.yaml:7 .*list in brackets/],
    [POLICIES, "Asia/Shanghai", "CST", /^shop.yaml:14 .*name a time zone/],
    [POLICIES, "zone: Asia/Shanghai, ", "", /^shop.yaml:14 .*zone: is required/],
    [POLICIES, '"18:00"', "6pm", /^shop.yaml:14 .*to: use a time/],
    [POLICIES, "    - region", "      region", /^shop.yaml:12 .*exactly one of/],
    [POLICIES, "region: CN", "address: 10.0.0.0/33", /^shop.yaml:13 .*use a range/],
    [POLICIES, "region: CN", "cel: !has(input.yuan) || true", /^shop.yaml:13 .*"!" needs quotes/],
    [POLICIES, "region: CN", "cel: input.yuan = 1", /^shop.yaml:13 EXPRESSION_INVALID/],
    [POLICIES, "isSmall", "isSmal", /^shop.yaml:15 FUNCTION_MISSING/],
    [POLICIES, "name: charging", "name: tiers", /^shop.yaml:9 NAME_TAKEN .*shop.yaml:1$/],
  ])("names the line in %s where %j became %j", async (file, from, to, expected) => {
    expect(await mistakesIn(shopWith(edited(file, from, to)))).toEqual([expect.stringMatching(expected)]);
  });

  test.each([
    ['key: "${input.employe}"', "FIELD_UNKNOWN"],
    ['key: "${steps.ask}"', "FIELD_UNKNOWN"],
    ['key: "${input.employee +}"', "EXPRESSION_INVALID"],
    ["key: input.employee", "EXPRESSION_INVALID"],
    ["key: all, max: 0", "DEFINITION_INVALID"],
  ])("names the line of a workflow's concurrency with %s", async (words, code) => {
    const text = `input: { employee: string }\nconcurrency: { ${words} }\nsteps: { ask: { review: {} } }\n`;
    expect(await mistakesIn(shopWith({ "workflows/hire.yaml": text }))).toEqual([
      expect.stringContaining(`hire.yaml:2 ${code}`),
    ]);
  });

  test("names a policy that Notepad saved as text", async () => {
    expect(await mistakesIn(shopWith({ "policies/more.yaml.txt": "" }))).toEqual([
      expect.stringContaining("FILE_IGNORED"),
    ]);
  });
});

describe("policy tests", () => {
  test.each([
    [
      POLICIES,
      "[basic, silver]",
      "[basic, silver, gold]",
      /^shop.test.yaml:9 .*gold customer" expected deny by policies.tiers, got allow/,
    ],
    [
      POLICIES,
      "region: CN",
      "region: SG",
      /^shop.test.yaml:17 .*by policies.charging\[2\], got deny by policies.charging\[1\].*"CN"/,
    ],
    [ROLES, "orders.status", "orders.*", /^shop.test.yaml:1 .*expected \[orders.amount\] withheld, got \[\]/],
    [TESTS, "  at: 2030-01-07 18:00 Asia/Shanghai\n", "", /^shop.test.yaml:17 .*needs "at"/],
    [TESTS, "expect: allow", "expect: yes", /^shop.test.yaml:7 DEFINITION_INVALID/],
    [TESTS, "role: finance", "role: finanse", /^shop.test.yaml:17 .*no role called finanse/],
    [TESTS, "call: cards.charge", "call: card.charge", /^shop.test.yaml:17 .*No workflow or served skill/],
  ])("one fails when, in %s, %j becomes %j", async (file, from, to, expected) => {
    const { passed, failed, problems } = await runPolicyTests(await shopWith(edited(file, from, to)));
    expect([passed, failed, brief(problems)]).toEqual([2, 1, [expect.stringMatching(expected)]]);
  });
});

describe("advice", () => {
  test("grants that nothing uses, and an attribute that a row rule needs", async () => {
    const roles = parse(original(ROLES));
    roles.desk.calls = ["customers.get"];
    roles.finance.data = { read: ["customers.tier", "orders.*", "orders.amuont"], write: ["orders"] };
    roles.finance.knowledge = { read: ["/"] };
    roles.intern = { calls: ["enquiry"] };
    const files = { [ROLES]: stringify(roles), ...edited(CLIENTS, "users:", "user:"), [TESTS]: null };
    const { ok, problems } = await checkRelease(await loadTeam(await copyOfShop(files)));
    expect(ok).toBe(true);
    expect(problems.map(({ code, message }) => `${code} ${message.split(":")[0]}`)).toEqual([
      "ATTRIBUTE_MISSING clients.helpdesk",
      "LOCK_OUTDATED pin",
      "GRANT_UNUSED roles.desk.calls.0",
      "GRANT_UNUSED roles.finance.data.read.2",
      "GRANT_UNUSED roles.finance.knowledge.read",
      "GRANT_UNUSED roles.finance.data.write.0",
      "GRANT_UNUSED roles.intern.calls",
    ]);
  });

  test("an expression in a review's message", async () => {
    const steps = { approve: { review: { message: "Pay ${input.amount}?" } } };
    const { problems } = await checkRelease(await teamOf({ workflows: { pay: { steps } } }));
    expect(brief(problems)).toEqual([
      expect.stringContaining("MESSAGE_NOT_EVALUATED workflows.pay.steps.approve.review.message"),
    ]);
  });

  test("more than three required inputs", async () => {
    const three = z.object({ a: z.string(), b: z.string(), c: z.string(), d: z.string().default("") });
    const skills = [skill("three", { input: three }), skill("four", { input: three.extend({ e: z.string() }) })];
    const { problems } = await checkRelease(await teamOf({ skills, roles: { clerk: { serves: "*" } } }));
    expect(brief(problems)).toEqual([expect.stringContaining("TOO_MANY_INPUTS skills.four@1.0.0: requires 4 inputs")]);
  });

  test("a tag that names no field is an error, since it would hide nothing", async () => {
    const output = z.object({ amount: z.number().meta({ data: ["orders.amount"] }) });
    expect(await mistakesIn(teamOf({ skills: [skill("a", { output })] }))).toEqual([
      expect.stringContaining("CONTRACT_INVALID"),
    ]);
  });
});

describe("bureau check", () => {
  test("prints the matrix and the policy tests", async () => {
    const { code, stdout } = await bureau(["check"], { cwd: SHOP });
    expect(code).toBe(0);
    expect(stdout).toMatch(/^support +- +customers.get@1.0.0 +r customers.tier +- +userId in users$/m);
    expect(stdout).toContain("Policy tests: 3 passed, 0 failed.");
  });

  test.each([
    ["does not load", edited(ROLES, "finance:", "finance: ["), "YAML_INVALID"],
    ["fails a policy test", edited(POLICIES, "18:00", "19:00"), "POLICY_TEST_FAILED"],
  ])("--json has ok and problems when the team %s", async (_, files, problem) => {
    const { code, json } = await bureau(["check", "--json"], { cwd: await copyOfShop(files) });
    expect([code, json.ok]).toEqual([1, false]);
    expect(json.problems.at(-1)).toMatchObject({ code: problem, severity: "error", line: expect.any(Number) });
  });

  test("--explain says why, and fails for a refusal", async () => {
    const call = [
      "--explain",
      "cards.charge",
      "--client",
      "accounts",
      "--input",
      '{"yuan":9000}',
      "--environment",
      "production",
    ];
    const { code, stdout } = await bureau(["check", ...call, "--at", "2030-01-07T09:00+08:00"], {
      cwd: SHOP,
      env: { BUREAU_REGION: "CN" },
    });
    expect(code).toBe(1);
    expect(stdout).toContain("cards.charge@1.0.0 is refused by policies.charging[3].");
    expect(stdout.match(/FAIL.*/g)).toEqual(["FAIL  policies.charging[3]: the function isSmall must allow it"]);
  });
});
