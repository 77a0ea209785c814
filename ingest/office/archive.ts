import { posix } from "node:path";
import { type AnyNode, type Element, isTag } from "domhandler";
import { textContent } from "domutils";
import { unzipSync, zipSync } from "fflate";
import type { Content } from "../content/model.js";
import { corrupt, encrypted, tooLarge, unsupported } from "../content/refusals.js";
import { elementsOf, parseMarkup } from "../html/dom.js";
import { cleanText } from "../text/clean.js";
import { decodeText } from "../text/decode.js";

const UNPACKED_BYTES_MAX = 256 * 2 ** 20;
const OLE_SIGNATURE = Buffer.from("d0cf11e0", "hex");
// Bytes, not a string: Node searches for UTF-16 for ever in a buffer that starts at an odd address.
const ENCRYPTED_STREAM = Buffer.from("EncryptedPackage", "utf16le");

/** The XML parts of an Office file, by path. */
export type OfficeParts = Map<string, string>;

/** Office 97-2003 files are such containers, and so are later ones that are encrypted. */
export function isCompound(bytes: Buffer): boolean {
  return bytes.subarray(0, 4).equals(OLE_SIGNATURE);
}

export function unpack(bytes: Buffer): OfficeParts {
  if (isCompound(bytes)) {
    if (bytes.includes(ENCRYPTED_STREAM)) throw encrypted();
    throw unsupported("it is an Office 97-2003 file under a newer name. Rename it to .doc or .xls, or save it again.");
  }
  const files = extract(bytes, (name) => /\.(xml|rels)$/i.test(name));
  return new Map([...files].map(([name, data]) => [name, decodeText(data).text]));
}

export function extract(archive: Buffer, isWanted: (path: string) => boolean): Map<string, Buffer> {
  const pathOf = (name: string): string => name.replaceAll("\\", "/");
  let total = 0;
  const files = unzipSync(archive, {
    filter: ({ name, originalSize }) => {
      if (!isWanted(pathOf(name))) return false;
      total += originalSize;
      if (total > UNPACKED_BYTES_MAX) throw tooLarge(`it unpacks to over ${UNPACKED_BYTES_MAX / 2 ** 20} MB.`);
      return true;
    },
  });
  return new Map(
    Object.entries(files).map(([name, data]) => [pathOf(name), Buffer.from(data.buffer, data.byteOffset, data.length)]),
  );
}

export function pack(parts: OfficeParts): Buffer {
  const files = Object.fromEntries([...parts].map(([name, xml]) => [name, Buffer.from(xml)]));
  return Buffer.from(zipSync(files, { level: 0 }));
}

/** Producers choose their own namespace prefixes, so names are compared without them. */
export function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

export function findAll(root: string | AnyNode | undefined, name: string): Element[] {
  const node = typeof root === "object" ? root : parseMarkup(root ?? "", { xmlMode: true });
  return elementsOf(node).filter((element) => localName(element.name) === name);
}

export function childOf(parent: Element | undefined, name: string): Element | undefined {
  return parent?.children.find((child): child is Element => isTag(child) && localName(child.name) === name);
}

export function childrenOf(parent: Element | undefined, name: string): Element[] {
  return parent?.children.filter((child): child is Element => isTag(child) && localName(child.name) === name) ?? [];
}

export function attributeOf(element: Element | undefined, name = "val"): string | undefined {
  return Object.entries(element?.attribs ?? {}).find(([key]) => localName(key) === name)?.[1];
}

/** A switch such as `<strike/>` is on unless its value says otherwise. */
export function isOn(element: Element | undefined): boolean {
  return element !== undefined && !/^(0|false|off)$/.test(attributeOf(element) ?? "");
}

interface Relationship {
  id: string;
  type: string;
  path: string;
}

export function relationsOf(parts: OfficeParts, path: string): Relationship[] {
  const folder = posix.dirname(path);
  return findAll(parts.get(posix.join(folder, "_rels", `${posix.basename(path)}.rels`)), "Relationship").map(
    ({ attribs: { Id = "", Type = "", Target = "" } }) => {
      const target = posix.resolve("/", folder, Target).slice(1);
      const stored = parts.has(target)
        ? target
        : [...parts.keys()].find((name) => name.toLowerCase() === target.toLowerCase());
      return { id: Id, type: posix.basename(Type), path: stored ?? target };
    },
  );
}

export function mainPartOf(parts: OfficeParts, rootName: "document" | "workbook" | "presentation"): string {
  const path = relationsOf(parts, "").find(({ type }) => type === "officeDocument")?.path ?? "";
  if (new RegExp(`<(\\w+:)?${rootName}[\\s>]`).test(parts.get(path) ?? "")) return path;
  throw corrupt(`the archive holds no ${rootName}.`);
}

export function propertiesOf(parts: OfficeParts): Pick<Content, "title" | "author" | "modified"> {
  const property = (name: string): string | undefined =>
    findAll(parts.get("docProps/core.xml"), name).map((element) => cleanText(textContent(element)))[0];
  return { title: property("title"), author: property("creator"), modified: property("modified") };
}
