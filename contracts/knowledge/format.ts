import { z } from "zod";
import { withOrigin } from "../values/call-site.js";
import { Name } from "../values/primitives.js";
import type { Content } from "./content.js";
import { Locator, Warning } from "./document.js";

/** A format without its code, as manifests and clients know it. */
export const FormatSpec = z.object({
  name: Name,
  /** Raise it whenever the same file would be read differently. Stored documents are then read again. */
  version: z.string().regex(/^(0|[1-9]\d{0,8})(\.(0|[1-9]\d{0,8})){2}$/, 'use a version such as "1.0.0"'),
  /** The first is given to a file that comes with only a media type. */
  extensions: z.array(z.string().regex(/^\.[a-z0-9_-]{1,16}$/, 'use a dot and lower case, as in ".faq"')).min(1),
  mediaTypes: z.array(z.string().regex(/^[a-z]+\/[a-z0-9.+_-]+$/, 'use lower case, as in "text/x-faq"')).optional(),
});
export type FormatSpec = z.infer<typeof FormatSpec>;

const locator = Locator.prefault({});
const Cells = z.array(z.string());

const GivenBlock = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("heading"), level: z.number().int().min(1).max(11), text: z.string(), locator }),
  z.object({
    kind: z.literal("paragraph"),
    text: z.string(),
    depth: z.number().int().min(0).max(50).optional(),
    isBold: z.boolean().optional(),
    locator,
  }),
  z.object({ kind: z.literal("table"), rows: z.array(z.union([Cells, z.object({ cells: Cells, locator })])) }),
]);

/** What a format makes of a file: one of `blocks`, `markdown` and `html`, and what the file says of itself. */
export const FormatOutput = z
  .object({
    blocks: z.array(GivenBlock).optional(),
    markdown: z.string().optional(),
    html: z.string().optional(),
    title: z.string().optional(),
    address: z.string().optional(),
    author: z.string().optional(),
    modified: z.string().optional(),
    /** Labelled values, such as an effective date, which count as front matter does. */
    fields: z.array(z.object({ name: z.string(), value: z.string() })).optional(),
    /** The kind of each part that was not read, such as "charts". */
    unread: z.array(z.string()).optional(),
    warnings: z.array(Warning).optional(),
    requiredRoles: z.array(z.string()).optional(),
    isWithdrawn: z.boolean().optional(),
  })
  .refine(
    ({ blocks, markdown, html }) => [blocks, markdown, html].filter((body) => body !== undefined).length === 1,
    "give one of blocks, markdown and html",
  );

/** Text alone is Markdown. */
export type FormatResult = string | Array<z.input<typeof GivenBlock>> | z.input<typeof FormatOutput>;

export interface FormatContext {
  /** The file's name, without its folder. */
  name: string;
  /** How many pages the caller's role may have read. */
  pagesMax?: number;
  ocrModelFolder?: string | null;
  /** Starts `parseTimeout` afresh. Call it after each page of slow work. */
  progress(): void;
  /** Reads a file inside this one, by the format that its name says. */
  read(name: string, bytes: Uint8Array): Promise<Content>;
}

export interface Format<Result extends FormatResult = FormatResult> extends FormatSpec {
  read(bytes: Buffer, context: FormatContext): Result | Promise<Result>;
}

export function defineFormat<Result extends FormatResult>(format: Format<Result>): Format<Result> {
  return withOrigin(format);
}

export function specOfFormat({ name, version, extensions, mediaTypes }: FormatSpec): FormatSpec {
  return { name, version, extensions, ...(mediaTypes && { mediaTypes }) };
}

export function versionsOf(formats: readonly FormatSpec[] = []): Record<string, string> {
  return Object.fromEntries(formats.map(({ name, version }) => [name, version]));
}
