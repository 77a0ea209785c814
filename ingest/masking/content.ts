import type { Locator, MaskKind } from "../../contracts/knowledge/document.js";
import type { MaskingRule } from "../../contracts/knowledge/masking.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import { type Content, linesOf, type ReadSettings } from "../content/model.js";
import { shorten } from "../text/clean.js";
import { maskBlocks } from "./blocks.js";
import { fieldKey } from "./fields.js";
import { fold } from "./fold.js";
import { createMasker, labelOf, type Masker } from "./masker.js";
import { findNames } from "./names.js";
import { RECORD_LINES, subjectOf } from "./records.js";
import { Tally } from "./tally.js";

/** Masks every text that a parser returned. It counts the values masked in the body, and warns of them. */
export async function maskContent(
  raw: Content,
  { allowedContacts, nerModelFolder }: ReadSettings,
  { masking, onProgress }: { masking?: readonly MaskingRule[]; onProgress?: () => void } = {},
): Promise<{ content: Content; masked: Record<MaskKind, number> }> {
  const names = nerModelFolder ? await findNames(textsOf(raw), nerModelFolder, onProgress) : [];
  const known = new Map(names.map((name) => [name, "NAME"]));
  const masker = createMasker(allowedContacts, masking, known);
  const first = maskWith(masker, raw);
  // A name or code that has a label in one place is the same person's wherever else it stands.
  const { content, tally } =
    masker.labelled.size > 0
      ? maskWith(createMasker(allowedContacts, masking, new Map([...known, ...masker.labelled])), raw)
      : first;
  return {
    content: { ...content, warnings: [...(content.warnings ?? []), ...tally.warnings()] },
    masked: tally.counts,
  };
}

function maskWith(masker: Masker, raw: Content): { content: Content; tally: Tally } {
  const tally = new Tally();
  const mask = (text: string): string => masker.mask(text).text;
  const names = new Map<string, string>();
  const place = <Item extends { locator?: Locator }>(item: Item): Item => {
    if (!item.locator?.sheet && !item.locator?.attachment) return item;
    const locator = { ...item.locator };
    for (const key of ["sheet", "attachment"] as const) {
      const name = locator[key];
      if (name) locator[key] = getOrInsert(names, name, () => mask(name));
    }
    return { ...item, locator };
  };
  const placed = raw.blocks.map((block) =>
    block.kind === "table" ? { ...block, rows: block.rows.map(place) } : place(block),
  );
  // The title may be the first line, and must be judged as that line is.
  const opening = raw.blocks.slice(0, RECORD_LINES).flatMap(linesOf).slice(0, RECORD_LINES);
  const subject = subjectOf([...(raw.fields ?? []).map(({ name }) => name), ...opening].map(fold));
  // The origin repeats a field, whose label must hide it there too.
  const fieldsHolding = (text: string): string[] =>
    (raw.fields ?? []).flatMap(({ name, value }) => (value.trim() === text ? fieldKey(name) : []));
  const content: Content = {
    blocks: maskBlocks(placed, masker, tally),
    title: raw.title && shorten(masker.mask(raw.title, { subject, fields: fieldsHolding(raw.title) }).text, 160),
    address: raw.address && masker.mask(raw.address, { fields: fieldsHolding(raw.address) }).text,
    author: raw.author && masker.mask(raw.author, { fields: fieldsHolding(raw.author) }).text,
    modified: raw.modified,
    requiredRoles: raw.requiredRoles,
    fields: raw.fields?.map(({ name, value }) => ({
      name: mask(name),
      // The file's own author is part of its origin, and is masked only where the text labels that name too.
      value: masker.mask(value, {
        label: value.trim() === raw.author ? undefined : labelOf(name),
        subject,
        fields: [fieldKey(name)],
      }).text,
    })),
    warnings: raw.warnings?.map((warning) => place({ ...warning, message: mask(warning.message) })),
    dropped: raw.dropped?.map((entry) => place({ ...entry, sample: mask(entry.sample) })),
  };
  return { content, tally };
}

function textsOf({ title, author, fields = [], dropped = [], blocks }: Content): string[] {
  const around = [
    title,
    author,
    ...fields.map(({ value }) => value),
    ...dropped.map(({ sample }) => sample.slice(0, 400)),
  ];
  return [...around.flatMap((text) => text || []), ...blocks.flatMap(linesOf)];
}
