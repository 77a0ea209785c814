import type { Command } from "commander";
import ms from "ms";
import type { BureauClient } from "../../client/client.js";
import type { SourceView, SyncState } from "../../contracts/api/sources.js";
import { codedError } from "../../contracts/errors/errors.js";
import type { SyncNote, SyncReport } from "../../contracts/knowledge/sync.js";
import { examples } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { describeFailure, print, progress, table } from "../base/output.js";

const WAIT_S = 10;
/** Of each kind. `--json` gives the rest. */
const NOTES_SHOWN = 20;

function describeCounts({ counts }: SyncReport): string {
  const parts = Object.entries(counts).flatMap(([kind, count]) =>
    count ? `${count} ${kind.replace("Out", " out")}` : [],
  );
  return parts.join(", ") || "no documents";
}

function describeNotes(label: string, notes: SyncNote[], count: number): string[] {
  const lines = notes
    .slice(0, NOTES_SHOWN)
    .map(({ path, address, reason }) => `${label.padEnd(10)}${address ?? path}: ${reason}`);
  return count > lines.length ? [...lines, `${label.padEnd(10)}${count - lines.length} more`] : lines;
}

function describeTrouble({ report, reviewId }: SyncState): string[] {
  if (!report) return [];
  const { source, held, error } = report;
  const way = reviewId ? `To delete them, run \`bureau reviews approve ${reviewId}\`.` : "A person chose to keep them.";
  return [
    ...(held
      ? [`${source} no longer lists ${held.count} of its ${held.of} documents, so none of them was deleted. ${way}`]
      : []),
    ...(error ? [`${source} failed. ${describeFailure(error)}`] : []),
  ];
}

function describeSync(state: SyncState): string[] {
  const { report } = state;
  if (!report) return [];
  return [
    ...describeNotes("left out", report.leftOut, report.counts.leftOut),
    ...describeNotes("failed", report.failed, report.counts.failed),
    // One that broke off has not found the source to be empty.
    ...(report.error && !Object.values(report.counts).some(Boolean)
      ? []
      : [`${report.source}: ${describeCounts(report)}.`]),
    ...describeTrouble(state),
  ];
}

export async function syncOne(client: BureauClient, source: string, full?: boolean): Promise<SyncState> {
  let state = await client.call("sources.sync", { source, full, wait: WAIT_S });
  for (let said = ""; !state.isDone; ) {
    const { runId, report, waitingFor } = state;
    const news = `${source}: ${report ? `${describeCounts(report)} so far.` : waitingFor.join(" ")}`;
    if (news !== said) progress(news, true);
    said = news;
    state = await client.call("sources.follow", { source, runId, wait: WAIT_S });
  }
  return state;
}

async function sync(named: string[], { full }: { full?: boolean }, command: Command): Promise<void> {
  const client = connect(command);
  const names =
    named.length > 0 ? [...new Set(named)] : (await client.call("sources.list", {})).sources.map(({ name }) => name);
  if (names.length === 0)
    throw codedError(
      "SOURCE_NOT_FOUND",
      "The team has no source whose folders you may write. Add one under `sources`.",
    );
  const states = await Promise.all(names.map((name) => syncOne(client, name, full)));
  const sources = states.map(({ report, runId, reviewId }) => ({ ...report, runId, reviewId }));
  print(command, { ok: sources.every(({ ok }) => ok), sources }, () => states.flatMap(describeSync).join("\n"));
}

function rowOf({ name, description, folders, everyMs, documents, isSyncing, last }: SourceView): unknown[] {
  const report = last?.report;
  const result = report && `${report.startedAt.slice(0, 19)}Z ${report.ok ? "ok" : report.held ? "held" : "failed"}`;
  return [
    name,
    description,
    folders.join(" "),
    everyMs ? ms(everyMs) : "never",
    documents,
    [result, isSyncing && "syncing"].filter(Boolean).join(", "),
  ];
}

async function list(_options: object, command: Command): Promise<void> {
  const { sources, strays } = await connect(command).call("sources.list", {});
  const remarks = [
    ...sources.flatMap(({ last }) => (last ? describeTrouble(last) : [])),
    ...strays.map(
      ({ source, folder, documents }) =>
        `${documents} documents in ${folder} came from ${source}, and no source follows them now.`,
    ),
  ];
  const head = ["SOURCE", "FROM", "TO", "EVERY", "DOCUMENTS", "LAST SYNC"];
  print(command, { sources, strays }, () =>
    [table(head, sources.map(rowOf), "There are no sources."), ...remarks].join("\n"),
  );
}

export function registerSources(program: Command): void {
  program
    .command("sync [source...]")
    .description("Sync the team's sources now, and return when the changes are searchable")
    .option("--full", "fetch every document, whatever the source says of it")
    .addHelpText("after", examples("bureau sync", "bureau sync help --full"))
    .action(sync);
  program
    .command("sources")
    .description("See each source, and how its last sync went")
    .addHelpText("after", examples("bureau sources", "bureau sources --json"))
    .action(list);
}
