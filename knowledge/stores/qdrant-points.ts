import type { Schemas } from "@qdrant/js-client-rest";
import type { IndexedChunk, SparseVector, StoreFilter } from "../../contracts/knowledge/store.js";
import { digest } from "../chunks/digest.js";

export const KEYWORDS = "keywords";
export const DENSE = "dense";

export const PAYLOAD_INDEXES = {
  path: "keyword",
  folders: "keyword",
  edition: "keyword",
  textHash: "keyword",
  basedOn: "integer",
} as const;

export function pointId(edition: string, ordinal: number): string {
  return digest([edition, ordinal]).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** "/a/b.md" gives "/", "/a" and "/a/b.md", so that a folder filter is an exact match on whole segments. */
function ancestorsOf(path: string): string[] {
  const parts = path.split("/").filter(Boolean);
  return ["/", ...parts.map((_, at) => `/${parts.slice(0, at + 1).join("/")}`)];
}

export function sparseOf({ indices, values }: SparseVector): Schemas["SparseVector"] {
  return { indices: [...indices], values: [...values] };
}

function placeOf({ chunk, basedOn }: IndexedChunk): Record<string, unknown> {
  return { format: chunk.format, path: chunk.path, folders: ancestorsOf(chunk.path), edition: chunk.edition, basedOn };
}

export function chunkPoint(indexed: IndexedChunk): Schemas["PointStruct"] {
  const { chunk, terms } = indexed;
  const payload = { ...placeOf(indexed), chunk };
  return { id: pointId(chunk.edition, chunk.ordinal), vector: { [KEYWORDS]: sparseOf(terms) }, payload };
}

export function vectorPoint(indexed: IndexedChunk): Schemas["PointStruct"] {
  const { chunk, embedding } = indexed;
  const vector = { [DENSE]: embedding?.vectors.map((window) => [...window]) };
  return {
    id: pointId(chunk.edition, chunk.ordinal),
    vector,
    payload: { ...placeOf(indexed), textHash: embedding?.textHash },
  };
}

/** Says that its collection's files hold an erased document. It has no vector and no folder, so no search finds it. */
export const STAIN = { id: pointId("erased", 0), vector: {}, payload: { edition: "erased" } };

export function anyOf(key: keyof typeof PAYLOAD_INDEXES, values: readonly string[]): Schemas["FieldCondition"] {
  return { key, match: { any: [...values] } };
}

/** Never `should`: an empty one matches everything, while an empty `any` matches nothing. */
export function filterOf({ folders, only, except = [] }: StoreFilter): Schemas["Filter"] {
  const inScope = anyOf(
    "folders",
    folders.map((folder) => ancestorsOf(folder).at(-1) as string),
  );
  return { must: [inScope, ...(only ? [anyOf("edition", only)] : [])], must_not: [anyOf("edition", except)] };
}
