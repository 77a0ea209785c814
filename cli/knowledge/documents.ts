import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { type Command, Option } from "commander";
import type { BureauClient } from "../../client/client.js";
import type { Contract } from "../../client/types.js";
import { codedError } from "../../contracts/errors/errors.js";
import type { DocumentState, Trust } from "../../contracts/knowledge/catalog.js";
import { eraseInPages } from "../audit/erase-in-pages.js";
import { day, examples, knowledgePath } from "../base/arguments.js";
import { chosen, forEachOf } from "../base/bulk.js";
import { connect, outputOf } from "../base/connection.js";
import { print } from "../base/output.js";
import { type CorrectOptions, correctionOf, describeCorrected, withCorrections } from "./correct.js";
import { type Filters, LIVE, listing, withFilters } from "./document-filters.js";
import { describeDocument, describeDocuments } from "./document-report.js";

interface Options extends Filters, CorrectOptions {
  trust?: Trust;
  at?: string;
  out?: string;
}

type Update = Contract<never, "knowledge.update">["input"];
type Target = { path: string; version?: string };
type BulkAction = (named: string[], options: Options, command: Command) => Promise<void>;

const TRUSTS = ["internal", "crawled", "uploaded"];

/** An action on the documents named, or with `--all` on those in `usualStates` that match the filters. */
function inBulk<Result extends object>(
  usualStates: DocumentState[],
  act: (client: BureauClient, target: Target, options: Options) => Promise<Result>,
  describe: (result: Result) => string,
): BulkAction {
  return async (named: string[], options: Options, command: Command): Promise<void> => {
    const { all, folder, state, status, region, year } = options;
    if (!all && (folder ?? state ?? status ?? region ?? year)) throw codedError("USAGE", "Filters go with --all.");
    if (options.at && named.length !== 1) throw codedError("USAGE", "--at goes with one document.");
    const client = connect(command);
    // A change in bulk is of the versions that matched, not of whatever replaces them meanwhile.
    const versions = new Map<string, string>();
    const paths = await chosen(named.map(knowledgePath), all, async () => {
      for (const { source, version } of (await listing(client, options, usualStates)).documents)
        versions.set(source, version);
      return [...versions.keys()];
    });
    const actOn = (path: string): Promise<Result> =>
      act(client, { path, version: options.at ?? versions.get(path) }, options);
    await forEachOf(command, paths, actOn, describe);
  };
}

function updating(
  action: Update["action"],
  usualStates: DocumentState[],
  fieldsOf: (options: Options) => Partial<Update>,
): BulkAction {
  return inBulk(
    usualStates,
    (client, target, options) => outputOf(client, "knowledge.update@1", { ...target, action, ...fieldsOf(options) }),
    (result) => (action === "correct" ? describeCorrected(result) : `${result.state}, ${result.trust}`),
  );
}

async function remove(client: BureauClient, { path }: Target): Promise<{ status: string }> {
  const removed = await outputOf(client, "knowledge.delete@1", { path });
  if (removed.status === "deleted") return removed;
  throw codedError("DOCUMENT_NOT_FOUND", `There is no document at ${path}. For a folder, give --all --folder.`);
}

async function download(client: BureauClient, target: Target, { all, out = "." }: Options): Promise<{ file: string }> {
  const bytes = await client.call("documents.original", target);
  // A backslash divides a path on Windows, and a document's name must not lead out of the folder.
  const file = join(out, (all ? target.path : posix.basename(target.path)).replaceAll("\\", "_"));
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, bytes, { flag: "wx", mode: 0o600 });
    return { file };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const cause = code === "EEXIST" ? "it exists already" : code;
    throw codedError("FILE_NOT_WRITTEN", `${file} cannot be written (${cause}). Name another folder with --out.`);
  }
}

async function list(options: Options, command: Command): Promise<void> {
  const found = await listing(connect(command), options, LIVE);
  const documents = found.documents
    .filter(({ trust }) => trust === (options.trust ?? trust))
    .map((document) => ({ path: document.source, ...document }));
  print(command, { ...found, documents }, () => describeDocuments(documents));
}

async function show(path: string, { asOf }: Options, command: Command): Promise<void> {
  const client = connect(command);
  const { document } = await outputOf(client, "knowledge.get@1", {
    path,
    asOf,
    limit: 0,
  });
  if (!document) throw codedError("DOCUMENT_NOT_FOUND", `There is no document at ${path}.`);
  const { keeping } = await client.call("documents.keeping", { path: document.source });
  const parsed = keeping && (await client.call("documents.warnings", { path: document.source }));
  const shown = { path: document.source, ...document, ...keeping, ...parsed };
  print(command, shown, () => describeDocument(shown));
}

export function registerDocuments(program: Command): void {
  const documents = program
    .command("documents")
    .description("List, show, confirm, deprecate, correct, download, delete and erase documents")
    .addHelpText(
      "after",
      examples(
        "bureau documents --folder /policy/ --status expired",
        "bureau documents confirm /uploads/notice.pdf --trust internal",
        "bureau documents correct /policy/leave.docx --last-valid-day 2026-12-31",
        "bureau documents correct /policy/leave.docx --clause 第五条 --notice /policy/notice.pdf --notice-clause 二",
        "bureau documents deprecate --all --year 2019",
      ),
    );
  const bulk = (name: string, description: string): Command =>
    withFilters(
      documents.command(`${name} [path...]`).description(description).option("--all", "every one that matches"),
    );
  const withReason = ({ reason }: Options): Partial<Update> => ({ reason });

  withFilters(documents.command("list", { isDefault: true }).description("List the documents that are not deleted"))
    .addOption(new Option("--trust <level>", "with this trust").choices(TRUSTS))
    .action(list);
  documents
    .command("show")
    .description("Show a document's validity with its evidence, and its versions")
    .argument("<path>", "its knowledge path", knowledgePath)
    .option("--as-of <day>", "the day by which validity is judged (default: today)", day)
    .action(show);
  bulk("confirm", "Make uploads searchable")
    .addOption(new Option("--trust <level>", "give them this trust").choices(TRUSTS))
    .option("--at <version>", "only if it is still the version that you read")
    .action(updating("confirm", ["awaiting_confirmation"], ({ trust }) => ({ trust })));
  bulk("deprecate", "Take documents out of search, also when their files are changed or renamed")
    .option("--reason <text>", "why")
    .action(updating("deprecate", ["active", "awaiting_confirmation"], withReason));
  bulk("restore", "Undo a deprecation or a quarantine").action(updating("restore", ["deprecated"], () => ({})));
  withCorrections(
    bulk(
      "correct",
      'Set dates, region or title, or say what another document does to a clause. "as-read" drops a correction',
    ),
  ).action(updating("correct", LIVE, correctionOf));
  bulk("download", "Save unmasked originals. It needs read-originals, and is recorded")
    .option("--at <version>", "an earlier version, as `show` lists them")
    .option("--out <dir>", "the folder to save in (default: this one)")
    .action(inBulk(LIVE, download, ({ file }) => `saved as ${file}`));
  bulk("delete", "Remove documents from the index. Their versions stay for audit, until erased").action(
    inBulk(LIVE, remove, ({ status }) => status),
  );
  documents
    .command("erase")
    .description("Destroy every version of a document for good, deleted or not, and the runs that quote it")
    .argument("<path>", "its knowledge path", knowledgePath)
    .option("--dry-run", "only list the runs")
    .action((path: string, { dryRun }: { dryRun?: boolean }, command: Command) =>
      eraseInPages(command, { path }, dryRun),
    );
}
