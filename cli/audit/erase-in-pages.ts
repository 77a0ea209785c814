import type { Command } from "commander";
import type { Erasure } from "../../contracts/api/audit.js";
import { connect } from "../base/connection.js";
import { print } from "../base/output.js";
import { counted } from "./verify.js";

/** Asks for a customer's or a document's erasure until it has reached the last run, and prints what came of it. */
export async function eraseInPages(
  command: Command,
  subject: { path: string } | { label: string[] },
  dryRun = false,
): Promise<void> {
  const client = connect(command);
  const name = "path" in subject ? "documents.erase" : "audit.erase";
  const pages: Erasure[] = [];
  do pages.push(await client.call(name, { ...subject, dryRun, after: pages.at(-1)?.next }));
  while (pages.at(-1)?.next !== undefined);
  const all = (list: Exclude<keyof Erasure, "ok" | "next">): string[] => [
    ...new Set(pages.flatMap((page) => page[list] ?? [])),
  ];
  const [erased, open, shared, unfinished] = [all("erased"), all("open"), all("shared"), all("unfinished")];
  const undelivered = all("undelivered");
  const ok = pages.every((page) => page.ok);
  const section = (heading: string, lines: string[]): string[] => (lines.length > 0 ? [heading, ...lines] : []);
  const words = [
    `${dryRun ? "Would erase" : "Erased"} ${"path" in subject ? `${subject.path} and ` : ""}${counted(erased.length, "run")}.`,
    ...section(
      `Of those, these still owed their outcome to a webhook, which ${dryRun ? "would" : "will"} not get it:`,
      undelivered,
    ),
    ...section(
      "These stay, since they, or runs with a copy from them, are open or damaged. Cancel them or let them finish, then erase again:",
      open,
    ),
    ...section("These asked the same for other customers, and keep the answer that they were given:", shared),
    ...section("The erasure is not finished. See to this, then erase again:", unfinished),
    ...(dryRun ? [] : ["Backups and exports made before now still hold the data. After a restore, erase again."]),
  ];
  print(
    command,
    {
      ok,
      dryRun,
      erased,
      ...(undelivered.length > 0 && { undelivered }),
      open,
      shared,
      archives: all("archives"),
      unfinished,
    },
    () => words.join("\n"),
  );
}
