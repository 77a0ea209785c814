import { extname } from "node:path";
import type { Content } from "../../contracts/knowledge/content.js";
import { defineFormat, type Format, type FormatSpec, versionsOf } from "../../contracts/knowledge/format.js";
import { hashOf } from "../../contracts/values/json.js";

type Read = Format<Content>["read"];

/** So that whatever only asks for a file's format loads no parser. */
function lazy(load: () => Promise<{ parse: Read }>): Read {
  return async (bytes, context) => (await load()).parse(bytes, context);
}

/** `doc` and `xls` hand some files on to other parsers, so raise their versions with those. */
export const BUILTIN_FORMATS: ReadonlyArray<Format<Content>> = [
  defineFormat({
    name: "markdown",
    version: "2.0.0",
    extensions: [".md", ".markdown"],
    mediaTypes: ["text/markdown", "text/x-markdown"],
    read: lazy(() => import("../parsers/markdown.js")),
  }),
  defineFormat({
    name: "text",
    version: "2.0.0",
    extensions: [".txt"],
    mediaTypes: ["text/plain"],
    read: lazy(() => import("../parsers/text.js")),
  }),
  defineFormat({
    name: "html",
    version: "2.0.0",
    extensions: [".html", ".htm", ".shtml", ".xhtml"],
    mediaTypes: ["text/html", "application/xhtml+xml"],
    read: lazy(() => import("../parsers/html.js")),
  }),
  defineFormat({
    name: "pdf",
    version: "2.0.0",
    extensions: [".pdf"],
    mediaTypes: ["application/pdf"],
    read: lazy(() => import("../parsers/pdf.js")),
  }),
  defineFormat({
    name: "docx",
    version: "2.0.0",
    extensions: [".docx"],
    mediaTypes: ["application/vnd.openxmlformats-officedocument.wordprocessingml.document"],
    read: lazy(() => import("../parsers/docx.js")),
  }),
  defineFormat({
    name: "xlsx",
    version: "2.0.0",
    extensions: [".xlsx", ".xlsm"],
    mediaTypes: [
      "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
      "application/vnd.ms-excel.sheet.macroenabled.12",
    ],
    read: lazy(() => import("../parsers/xlsx.js")),
  }),
  defineFormat({
    name: "csv",
    version: "2.0.0",
    extensions: [".csv", ".tsv"],
    mediaTypes: ["text/csv", "text/tab-separated-values"],
    read: lazy(() => import("../parsers/csv.js")),
  }),
  defineFormat({
    name: "doc",
    version: "1.0.0",
    extensions: [".doc", ".rtf"],
    mediaTypes: ["application/msword", "application/rtf", "text/rtf"],
    read: lazy(() => import("../parsers/doc.js")),
  }),
  defineFormat({
    name: "xls",
    version: "1.0.0",
    extensions: [".xls"],
    mediaTypes: ["application/vnd.ms-excel"],
    read: lazy(() => import("../parsers/xls.js")),
  }),
  defineFormat({
    name: "pptx",
    version: "1.0.0",
    extensions: [".pptx", ".pptm", ".ppsx"],
    mediaTypes: [
      "application/vnd.openxmlformats-officedocument.presentationml.presentation",
      "application/vnd.openxmlformats-officedocument.presentationml.slideshow",
    ],
    read: lazy(() => import("../parsers/pptx.js")),
  }),
  defineFormat({
    name: "opendocument",
    version: "1.0.0",
    extensions: [".odt", ".ods", ".odp"],
    mediaTypes: [
      "application/vnd.oasis.opendocument.text",
      "application/vnd.oasis.opendocument.spreadsheet",
      "application/vnd.oasis.opendocument.presentation",
    ],
    read: lazy(() => import("../parsers/opendocument.js")),
  }),
  defineFormat({
    name: "email",
    version: "1.0.0",
    extensions: [".eml", ".msg"],
    mediaTypes: ["message/rfc822", "application/vnd.ms-outlook"],
    read: lazy(() => import("../parsers/email.js")),
  }),
  defineFormat({
    name: "picture",
    version: "1.0.0",
    extensions: [".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp"],
    mediaTypes: ["image/png", "image/jpeg", "image/tiff", "image/webp", "image/bmp"],
    read: lazy(() => import("../parsers/picture.js")),
  }),
];

export const PARSER_VERSIONS = versionsOf(BUILTIN_FORMATS);

/** A team's own come first, so that one may take over an extension. */
export function allFormats<Own extends FormatSpec = never>(own: readonly Own[] = []): Array<Own | Format<Content>> {
  return [...own, ...BUILTIN_FORMATS];
}

/** Changes when any format comes, goes or gets a new version, since an attachment may be in any. */
export function formatsRevision(own?: readonly FormatSpec[]): string {
  return hashOf(versionsOf(allFormats(own))).slice(0, 16);
}

export function formatOf<Own extends FormatSpec = never>(
  fileName: string,
  own?: readonly Own[],
): Own | Format<Content> | undefined {
  const extension = extname(fileName).trim().toLowerCase();
  return allFormats(own).find(({ extensions }) => extensions.includes(extension));
}

/** Takes a Content-Type header as it comes. */
export function formatOfMediaType(contentType: string, own?: readonly FormatSpec[]): FormatSpec | undefined {
  const type = contentType.replace(/;.*/s, "").trim().toLowerCase();
  return allFormats(own).find(({ mediaTypes }) => mediaTypes?.includes(type));
}

export function extensionsOf(own?: readonly FormatSpec[]): string[] {
  return [...new Set(allFormats(own).flatMap(({ extensions }) => extensions))];
}

/** Takes a document's `parser`, and says whether a role's limit on pages bears on how it is read. */
export function countsPages(parser: string): boolean {
  return /^(pdf|picture|email)@/.test(parser);
}

export function isPicture(fileName: string, own?: readonly FormatSpec[]): boolean {
  return formatOf(fileName, own)?.name === "picture";
}

/** Most pictures in a folder are logos and photos, so one that is refused is skipped, and fails nothing. */
export function isPassedOver(fileName: string, { code }: { code: string }): boolean {
  return (
    isPicture(fileName) && /^(DOCUMENT_(EMPTY|CORRUPT|UNSUPPORTED|TOO_LARGE)|OCR_UNAVAILABLE|NAME_INVALID)$/.test(code)
  );
}

/** The format that reads a stored document today: the one that read it, unless a team's has come or gone. */
export function formatNow(
  { path, parser }: { path: string; parser: string },
  own: readonly FormatSpec[] = [],
): FormatSpec | undefined {
  const [name] = parser.split("@");
  const byPath = formatOf(path, own);
  return own.find((format) => format === byPath) ?? BUILTIN_FORMATS.find((format) => format.name === name) ?? byPath;
}
