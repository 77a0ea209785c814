import { parsed } from "../links/notices.js";
import { officeFor } from "../office.js";

/** An office on keywords, with invented Markdown documents by path. */
export async function deskOf(documents, settings = {}) {
  const office = await officeFor({ settings });
  for (const [path, text] of Object.entries(documents)) await office.index(path, await parsed(text));
  return office;
}

export function quotesOf({ citations }) {
  return citations.map(({ quote }) => quote).join("\n");
}

export function rolesOf({ citations }) {
  return citations.map(({ role, quote }) => `${role ?? "answer"}: ${quote}`);
}
