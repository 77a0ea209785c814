import { parseDocument } from "yaml";
import { codedError } from "../../contracts/errors/errors.js";
import type { Content, Field } from "../content/model.js";
import { fieldKey } from "../content/origin.js";
import { cleanText } from "./clean.js";

const FRONT_MATTER = /^\s*---[ \t]*\n((?:.*\n){0,500}?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const ROLES = /^(requiredroles?|requires?roles?|rolesrequired|必需角色|所需角色|必要角色)$/;

/** Splits off YAML front matter. The body keeps its line numbers. */
export function readFrontMatter(text: string): { body: string; stated: Omit<Content, "blocks"> } {
  const [whole, yaml] = FRONT_MATTER.exec(text) ?? [];
  // Two rules with prose between them are not front matter.
  if (!whole || !yaml || !/^\s*(?:#.*\n\s*)*["']?[\p{L}_][\p{L}\d_ .-]{0,40}["']?[:：]/u.test(yaml))
    return { body: text, stated: {} };
  const fields = fieldsOf(yaml);
  const valuesOf = (names: RegExp): string[] =>
    fields.filter(({ name }) => names.test(fieldKey(name))).map(({ value }) => value);
  const roles = valuesOf(ROLES).flatMap((value) =>
    value
      .toLowerCase()
      .split(/[\s,，、;；]+/)
      .filter(Boolean),
  );
  return {
    body: whole.replace(/[^\n]/g, "") + text.slice(whole.length),
    stated: { fields, title: valuesOf(/^(title|标题)$/)[0], requiredRoles: [...new Set(roles)] },
  };
}

function fieldsOf(yaml: string): Field[] {
  // People type a full-width colon, tabs, and a title with a colon of its own.
  const tidy = yaml
    .replace(/^\t+/gm, "  ")
    .replace(/^([\p{L}\d_-]+)(?:：|:(?=\S))/gmu, "$1: ")
    .replace(
      /^([\p{L}\d_-]+: +)([^\s"'[{|>].*: .*)$/gmu,
      (_, key: string, value: string) => key + JSON.stringify(value),
    );
  // The failsafe schema leaves dates and numbers as they were written.
  const parsed = parseDocument(tidy, { schema: "failsafe", uniqueKeys: false });
  const [error] = parsed.errors;
  if (error) {
    // Reading on could lose the roles that the document requires.
    const line = (error.linePos?.[0].line ?? 0) + 1;
    throw codedError("DOCUMENT_CORRUPT", `The front matter is not valid YAML near line ${line} (${error.code}).`);
  }
  return flatten("", parsed.toJS());
}

function flatten(name: string, value: unknown): Field[] {
  if (typeof value === "string")
    return value.trim() && !/^(null|~)$/.test(value) ? [{ name, value: cleanText(value) }] : [];
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return flatten(name, value.join(", "));
  if (Array.isArray(value)) return value.flatMap((item) => flatten(name, item));
  // A nested key is known by its own name, unless that says nothing without its parent's.
  return Object.entries(value ?? {}).flatMap(([key, inner]) =>
    flatten(
      name && /^(name|title|date|from|to|until|start|end)$/.test(key)
        ? key === "name"
          ? name
          : `${name} ${key}`
        : key,
      inner,
    ),
  );
}
