import { codedError } from "../../contracts/errors/errors.js";
import type { DocumentState } from "../../contracts/knowledge/catalog.js";
import type { NodeChange } from "../../contracts/knowledge/links.js";
import type { DocumentRecord, SourcedChunk } from "../../contracts/knowledge/records.js";
import { type Tree, treeOf } from "../../knowledge/tree/tree.js";
import { DIVISIONS } from "../../language/gazetteer/codes.js";
import { invoke } from "../base/api.js";
import { t } from "../base/language.js";

const CHUNKS_AT_ONCE = 200;

export const DATE_FIELDS = ["issued", "amended", "effective", "lastValidDay"] as const;

export interface WholeDocument {
  document: DocumentRecord;
  tree: Tree;
  changes: NodeChange[];
}

export async function listDocuments(states: DocumentState[] = ["active"]): Promise<DocumentRecord[]> {
  return (await invoke("knowledge.list", { states })).documents;
}

export async function readDocument(path: string): Promise<WholeDocument> {
  const chunks: SourcedChunk[] = [];
  for (let version: string | undefined; ; ) {
    const input = { path, offset: chunks.length, limit: CHUNKS_AT_ONCE };
    const { document, chunks: page, changes = [] } = await invoke("knowledge.get", input);
    if (!document) throw codedError("DOCUMENT_NOT_FOUND", t(`There is no document at ${path}.`, `没有文档 ${path}。`));
    if ((version ?? document.version) !== document.version) return readDocument(path);
    version = document.version;
    chunks.push(...page);
    if (!page.length || chunks.length >= document.chunks) return { document, tree: treeOf(chunks), changes };
  }
}

export function regionName(code: string | null): string {
  if (code === "CN") return t("China", "全国");
  if (code === "US") return t("United States", "美国");
  return DIVISIONS[code ?? ""] ?? code ?? "";
}

/** Its standing, then whatever else a reader should know. */
export function badgesOf({ state, standing, labels }: DocumentRecord): string[] {
  return [...new Set([...(state === "active" ? [] : [state]), standing, ...labels])];
}
