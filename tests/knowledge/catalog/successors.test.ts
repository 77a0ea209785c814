import { describe, expect, test } from "vitest";
import { standingOf } from "../../../knowledge/catalog/standing.js";
import { libraryOf } from "../links/notices.js";

async function ended(documents) {
  const library = await libraryOf(documents);
  return Object.keys(documents).filter((path) => standingOf(library.at(path), "2031-06-01") === "expired");
}

const OLD = "# Locker Hire Terms (2029 edition)\nRef: L-209\nIssued 4 March 2029.\nA locker costs £2.";
const VISITORS = "# Visitor Locker Hire Terms\nIssued 4 March 2029.\nA locker is free.";
const 旧 = "# 青松机械班车管理办法（2029年版）\n文件编号 QS-XZ-07　2029年3月4日实施\n班车每次2元。";
const 分厂 = "# 分厂班车管理办法\n2029年3月4日起施行\n班车免费。";
const english = (words, title = "Locker Hire Terms (2031 edition)") =>
  ended({ "/old": OLD, "/other": VISITORS, "/new": `# ${title}\nIssued 2 January 2031.\n${words}` });
const chinese = (words, title = "青松机械班车管理办法（2031年版）") =>
  ended({ "/old": 旧, "/other": 分厂, "/new": `# ${title}\n本办法自2031年1月2日起施行。\n${words}` });

describe("a later edition ends the earlier", () => {
  test.each([
    "From 1 February 2031 this edition replaces the Locker Hire Terms (2029 edition) in its entirety.",
    "L-209 is withdrawn and replaced in full by these terms, which apply to all lockers.",
    "These terms supersede all previous versions.",
    "This replaces the 2029 edition.",
    "It replaces the terms issued on 4 March 2029, and should be read with the Visitor Locker Hire Terms.",
    "These terms replace the old locker terms; the Visitor Locker Hire Terms remain in force.",
    "The 2029 terms no longer apply.",
    "The March 2029 edition should no longer be used.",
    "Earlier editions are now obsolete.",
    "Supersedes: 2029 edition",
    "| Field | Entry |\n| --- | --- |\n| Replaces | L-209 |",
    "Following the Visitor Locker Hire Terms, the 2029 Locker Hire Terms are withdrawn.",
  ])("%s", async (words) => {
    expect(await english(words)).toEqual(["/old"]);
  });

  test.each([
    "原办法同时废止。",
    "2029年版同时作废。",
    "本办法取代2029年版。",
    "旧版班车办法即日起停止使用。",
    "2029年3月4日发布的办法同时废止。",
    "此前各版本一律作废。",
    "QS-XZ-07同时废止。",
    "《班车管理办法》（2029年版）由本办法替代。",
    "舊版辦法自即日起停止適用。",
  ])("%s", async (words) => {
    expect(await chinese(words)).toEqual(["/old"]);
  });
});

test.each([
  [english, "We are retiring the 2029 locker terms on 1 March 2031.", "Office news"],
  [english, "The Storage Policy replaces the 2029 edition of the Locker Hire Terms.", "Storage Policy"],
  [english, "The Locker Hire Terms were withdrawn on 1 December 2030.", "Office news"],
  [chinese, "《青松机械班车管理办法》已于2030年12月31日废止。", "通勤补贴办法"],
  [chinese, "《青松机械班车管理办法》已被《分厂班车管理办法》取代。", "通勤补贴办法"],
  [chinese, "「青松機械班車管理辦法」同時廢止。", "通勤补贴办法"],
])("a document of another title ends it: %# %s", async (read, words, title) => {
  expect(await read(words, title)).toEqual(["/old"]);
});

test.each([
  [english, "These terms replace the 2027 edition."],
  [english, "These terms do not replace the 2029 edition."],
  [english, "These terms replace the 2029 edition for staff in Leeds."],
  [english, "These terms replace the 2029 edition, except for deposits."],
  [english, "These terms replace section 2 of the 2029 edition."],
  [english, "If the Locker Hire Terms are withdrawn, keys go back."],
  [english, "The Locker Hire Terms are replaced every two years."],
  [english, "The smart lock replaces the 2029 version."],
  [english, "The previous version of the app is withdrawn."],
  [english, "The L-209 is discontinued."],
  [english, "These terms supersede all previous versions.", "Bicycle Hire Terms"],
  [english, "These terms supersede all previous versions.", "Locker Hire Guide"],
  [chinese, "2027年版同时废止。"],
  [chinese, "原办法第三条同时废止。"],
  [chinese, "原办法与本办法不一致的，停止执行。"],
  [chinese, "原乘车卡同时作废。"],
  [chinese, "新车票取代旧版。"],
  [chinese, "原办法废止前购买的车票仍可使用。"],
  [chinese, "原办法同时废止。", "青松机械宿舍管理办法"],
  [chinese, "《青松机械班车管理办法》（2027年版）同时废止。", "通勤补贴办法"],
])("nothing is ended: %# %s", async (read, words, title) => {
  expect(await read(words, title)).toEqual([]);
});

test("of editions that all say the same, the latest stands, and so does another office's", async () => {
  const edition = (version) => `# Locker Guide v${version}\nThis guide supersedes all earlier versions.`;
  const documents = { "/uk/10": edition(10), "/uk/archive/9": edition(9), "/uk/2": edition(2), "/de/1": edition(1) };
  expect(await ended({ ...documents, "/uk/copy": edition(10) })).toEqual(["/uk/archive/9", "/uk/2"]);
});

test("editions that share a code are told apart by their days", async () => {
  const edition = (year, words) => `# Locker Guide\nDocument No: FM-12\nEffective date: 1 May ${year}\n${words}`;
  const documents = { "/1": edition(2029, "Hire is £2."), "/2": edition(2030, "This guide replaces FM-12 issue 1.") };
  expect(await ended(documents)).toEqual(["/1"]);
});

test("a title may be named without its subtitle", async () => {
  const documents = {
    "/guide": "# Acorn Club: a guide for the desk\nPoints last a year.",
    "/menu": "# Acorn Club: menu\nSoup is £4.",
    "/new": "# Oak Circle\nOak Circle replaces the Acorn Club guide.",
  };
  expect(await ended(documents)).toEqual(["/guide"]);
});

test("the successor is the document that made the repeal, and not one that tells of it", async () => {
  const library = await libraryOf({
    "/old": 旧,
    "/faq": "# 通勤问答\n《青松机械班车管理办法》已于2031年1月1日废止。",
    "/new": "# 通勤补贴办法\n本办法自2031年1月2日起施行，《青松机械班车管理办法》同时废止。",
  });
  expect(library.on().successorOf(library.at("/old")).entry.path).toBe("/new");
});
