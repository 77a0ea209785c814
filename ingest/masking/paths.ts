import { extname } from "node:path";
import type { Warning } from "../../contracts/knowledge/document.js";
import type { MaskingRule, NameRule } from "../../contracts/knowledge/masking.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import { nameTag, tagIn } from "../../contracts/values/paths.js";
import { formatOf } from "../formats/formats.js";

const revivals = new WeakMap<NameRule, MaskingRule>();

/** A rule as the manifest has it, made ready to run. */
export function revived(rule: NameRule): MaskingRule {
  const { pattern } = rule;
  return getOrInsert(revivals, rule, () => ({
    ...rule,
    pattern: pattern && new RegExp(pattern.source, pattern.flags),
  }));
}

/** Masks a line that no parser has read, such as a title that a person gives. */
export async function publicText(
  text: string,
  rules: readonly MaskingRule[] = [],
  allowedContacts: string[] = [],
): Promise<string> {
  return (await import("./masker.js")).createMasker(allowedContacts, rules).mask(text).text;
}

/**
 * A path is shown wherever its document is, so a personal value in a name is masked like the text. Only the team's
 * rules change the result, so that a file keeps its path, and a name that is already masked stays as it is.
 */
export async function publicName(name: string, rules: readonly NameRule[] = []): Promise<string> {
  const composed = name.normalize("NFC");
  const { createMasker } = await import("./masker.js");
  const extension = formatOf(composed) ? extname(composed) : "";
  const stem = composed.slice(0, composed.length - extension.length);
  const tag = tagIn(stem);
  const masker = createMasker([], rules.map(revived));
  let masked = masker.mask(tag ? stem.replace(`~${tag}`, "") : stem);
  if (masked.kinds.length === 0) return composed;
  // Masking one value can lay bare another, which the next reader of this path would then mask.
  for (let again = 0; again < 8 && masked.kinds.length > 0; again++) masked = masker.mask(masked.text);
  // Any other ending may be part of a value, as in an e-mail address. One that stands may be a team's own format's.
  const ending = extension || (/\.[\w-]{1,16}$/.exec(masked.text)?.[0] ?? "");
  const shown = extension ? masked.text : masked.text.slice(0, masked.text.length - ending.length);
  return `${shown}~${tag ?? nameTag(composed)}${ending}`;
}

/** Masks the file's name. The folder stays, since grants name it. */
export async function publicPath(path: string, rules?: readonly NameRule[]): Promise<string> {
  const [, folder = "", name = ""] = /^(.*\/)?([^/]+)\/*$/s.exec(path) ?? [];
  const shown = await publicName(name, rules);
  return shown === name.normalize("NFC") ? path : folder + shown;
}

/** Masks every name in a path, such as the one that says where a file came from. */
export async function publicSource(source: string, rules?: readonly NameRule[]): Promise<string> {
  return (await Promise.all(source.split("/").map((name) => publicName(name, rules)))).join("/");
}

export function nameWarnings(shown: string): Warning[] {
  const message = `The file's name holds a personal value, so it is shown as ${shown}. Rename the file to choose another.`;
  return tagIn(shown) ? [{ code: "NAME_MASKED", message }] : [];
}
