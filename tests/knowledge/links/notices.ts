import { IngestSettings } from "../../../contracts/knowledge/document.js";
import { readDocument } from "../../../ingest/pipeline.js";
import { indexedEntry } from "../../../knowledge/catalog/changes.js";
import { MemoryCatalog } from "../../../knowledge/catalog/memory.js";
import { viewOf } from "../../../knowledge/catalog/view.js";
import { Links } from "../../../knowledge/links/links.js";
import { TreeCache } from "../../../knowledge/tree/tree-cache.js";

/** Reads an invented document. Each line is a paragraph, but for a table's rows. */
export function parsed(text) {
  const bytes = Buffer.from(text.trim().replace(/(?<!\|)\n|\n(?!\|)/g, "\n\n"));
  return readDocument({ name: "document.md", bytes }, IngestSettings.parse({}));
}

/** Documents by path, each a text or `{ text, ...fields of its catalog entry }`, in stand-ins for the catalog and store. */
export async function libraryOf(documents) {
  const catalog = new MemoryCatalog();
  const chunks = new Map();
  for (const [path, given] of Object.entries(documents)) {
    const { text, ...fields } = typeof given === "string" ? { text: given } : given;
    const document = await parsed(text);
    const blob = { $blob: path, bytes: 1 };
    const request = { path, original: blob, parsed: blob, trust: "internal" };
    const written = { version: path, edition: path, model: null };
    await catalog.commit({ ...indexedEntry(undefined, request, document, written, "2030-01-01", {}), ...fields }, 0);
    chunks.set(path, document.chunks);
  }
  const view = await viewOf(catalog);
  const trees = new TreeCache({ get: async (edition) => chunks.get(edition) });
  const on = (day = "2031-06-01", readable = ["/"]) => new Links(trees, view, readable, day);
  return {
    on,
    at: (path) => view.byPath.get(path),
    /** Each change as "action start-of-node old>new (state)". */
    async changes(path, ...asked) {
      return (await on(...asked).changesTo(view.byPath.get(path))).map(({ action, node, words, state }) =>
        [action, node ? nameOf(node) : "?", words && `${words.old}>${words.new}`, state !== "in_force" && `(${state})`]
          .filter(Boolean)
          .join(" "),
      );
    },
    async relations(path, words, ...asked) {
      const document = view.byPath.get(path);
      const node = (await trees.treeOf(document.entry)).nodes.find(({ text }) => text.includes(words));
      return (await on(...asked).relationsOf(document, node)).map((relation) =>
        [
          relation.kind,
          relation.document !== document && relation.document.entry.path,
          relation.node && nameOf(relation.node),
        ]
          .filter(Boolean)
          .join(" "),
      );
    },
  };
}

/** Each change, with its month where that is given and is not December 2030. */
export async function datedChanges(rules, text) {
  const library = await libraryOf({ "/notice": text, "/rules": rules });
  const changes = await library.on("2031-12-31").changesTo(library.at("/rules"));
  const names = await library.changes("/rules", "2031-12-31");
  return names.map((name, at) => `${name} @${changes[at].from?.slice(0, 7)}`.replace(/ @(?:2030-12|undefined)/, ""));
}

function nameOf({ label, text }) {
  return label?.trim() ?? text.slice(0, 8).trim();
}

export const CANTEEN = `# 食堂管理办法
青松行〔2030〕2号
第一条 本办法适用于全体员工。
第二条 午餐补贴为每天20元，晚餐补贴为每天15元。
夜班员工另发夜宵券，每张折合120元。
第三条 下列人员可以免费就餐：
（一）值班人员；
（二）实习学生；
（三）来访客户。
第四条 饭卡遗失的，应在三日内挂失。
第五条 包间须提前2天预订。
第六条 加餐价格如下：
| 品种 | 价格 |
| --- | --- |
| 面条 | 8元 |
| 水饺 | 12元 |
第七条 本办法自2030年3月1日起施行。
青松机械有限公司
2030年2月10日`;

export const LIBRARY = `# Staff Library Policy
Effective date: 1 March 2030.
## 1. Loans
Staff may borrow 4 books for 21 days.
## 2. Fines
The late fine is £2 a week.
## 3. Rooms
3.1 A study room may be booked for 2 hours.
3.2 Rooms are closed to:
(a) visitors;
(b) contractors.
## 4. Printing
| Paper | Price |
| --- | --- |
| Plain | 5p |
| Glossy | 30p |`;

export const notice = (body, { title = "关于食堂事项的通知", day = "2031年1月1日", signed = "2030年12月10日" } = {}) =>
  `# ${title}\n${body}\n本通知自${day}起施行。\n青松机械有限公司\n${signed}`;
export const memo = (body, { title = "Library News", day = "1 January 2031" } = {}) =>
  `# ${title}\nEffective date: ${day}.\n${body}`;
