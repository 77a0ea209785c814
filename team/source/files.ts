import { isUtf8 } from "node:buffer";
import { existsSync, statSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { decodeBuffer } from "encoding-sniffer";
import { isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments, YAMLSeq } from "yaml";
import { messageOf } from "../../contracts/errors/errors.js";
import { isRecord } from "../../contracts/values/json.js";
import { type FilePlace, type TeamPath, teamError } from "./problems.js";
import { keepIdentifiers, mistakesIn, type YamlMistake } from "./yaml-mistakes.js";

export interface PlacedValue {
  value: unknown;
  /** The nearest line to a position in the value. */
  placeOf(path: TeamPath): FilePlace;
}

export interface YamlFile extends PlacedValue {
  /** As it is shown to the author. */
  file: string;
  /** The file's name without its ending. */
  name: string;
  /** Without even a comment, as a failed save or export leaves it. */
  isBlank: boolean;
}

function offsetOf(root: unknown, path: TeamPath): number {
  let node = root;
  let offset = (isNode(root) && root.range?.[0]) || 0;
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    const item = isSeq(node) ? node.items[Number(key)] : undefined;
    const marker = pair?.key ?? item;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair?.value ?? item;
  }
  return offset;
}

/** A key with nothing after it, as is left when its entries are commented out, is as good as absent. */
export function withoutBlanks(value: unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, inner]) => inner !== null));
}

/** A file of several documents reads as the list of them. */
async function readYaml(path: string, name: string): Promise<YamlFile> {
  const bytes = await readFile(path);
  const decoded = decodeBuffer(bytes, { defaultEncoding: isUtf8(bytes) ? "utf-8" : "gb18030" });
  const text = decoded.normalize("NFC").replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const file = relative(".", path);
  const placeAt = (offset: number): FilePlace => ({ file, line: lineCounter.linePos(offset).line });
  const refusal = (mistakes: YamlMistake[]): Error =>
    teamError(
      mistakes.map(({ offset, message }) => ({ severity: "error", code: "YAML_INVALID", ...placeAt(offset), message })),
    );

  const parsed = parseAllDocuments(text, { lineCounter, merge: true, prettyErrors: false });
  const mistakes = mistakesIn(text, parsed);
  if (mistakes.length > 0) throw refusal(mistakes);
  const documents = parsed.filter(({ contents }) => contents && !(isScalar(contents) && contents.value === null));
  const values = documents.map((document) => {
    try {
      return keepIdentifiers(document).toJS();
    } catch (error) {
      throw refusal([{ offset: offsetOf(document.contents, []), message: messageOf(error) }]);
    }
  });
  const roots = documents.map(({ contents }) => contents);
  const isSeveral = documents.length > 1;
  const root = isSeveral ? Object.assign(new YAMLSeq(), { items: roots }) : roots[0];
  return {
    file,
    name,
    isBlank: text.trim() === "",
    value: isSeveral ? values : (values[0] ?? null),
    placeOf: (at) => placeAt(offsetOf(root, at)),
  };
}

export function partOf({ value, placeOf }: PlacedValue, key: string | number): PlacedValue {
  return { value: (value as Record<string, unknown>)[key], placeOf: (path) => placeOf([key, ...path]) };
}

/** Without a lone heading that only repeats what the file is, such as `policies:`. */
export function withoutHeading(placed: PlacedValue, headings: string[]): PlacedValue {
  const [key = "", ...others] = isRecord(placed.value) ? Object.keys(placed.value) : [];
  return headings.includes(key) && others.length === 0 ? partOf(placed, key) : placed;
}

/** What a file holds, whether that is one entry, a list, or several documents of either. */
export function entriesOf(placed: PlacedValue, headings: string[]): PlacedValue[] {
  const body = withoutHeading(placed, headings);
  if (!Array.isArray(body.value)) return body.value === null || body.value === undefined ? [] : [body];
  return body.value.flatMap((_, position) => entriesOf(partOf(body, position), headings));
}

/** Leaves out hidden entries, which include editors' locks and a mounted ConfigMap's own folders. */
export async function filesIn(dir: string, deep: boolean): Promise<string[]> {
  const names = existsSync(dir) ? (await readdir(dir)).filter((name) => !/^(\.|node_modules$)/.test(name)).sort() : [];
  const found = names.map((name) => {
    const path = join(dir, name);
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
    return deep ? filesIn(path, deep) : [];
  });
  return (await Promise.all(found)).flat();
}

/** The YAML files in a folder whose names, without the ending, pass `wanted`. */
export async function readYamlFolder(
  dir: string,
  { wanted = () => true, deep = false }: { wanted?(name: string): boolean; deep?: boolean } = {},
): Promise<YamlFile[]> {
  const files = (await filesIn(dir, deep)).flatMap((path) => {
    const name = /^(.+)\.ya?ml$/i.exec(basename(path))?.[1];
    return name && wanted(name) ? readYaml(path, name) : [];
  });
  return Promise.all(files);
}

export function isPolicyTest(name: string): boolean {
  return /\.tests?$/i.test(name);
}
