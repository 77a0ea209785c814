// The entry of the parser process. Its arguments are the parent's id and the memory cap in MB.
import { Worker } from "node:worker_threads";
import { toFailure } from "../contracts/errors/errors.js";
import type { ParsedDocument } from "../contracts/knowledge/document.js";
import { readDocument } from "./pipeline.js";
import type { ReadReply, ReadRequest } from "./protocol.js";
import { loadReadingCode, type ReadingCode } from "./team-code.js";

const [parentPid, memoryMb] = process.argv.slice(2).map(Number);
new Worker(new URL("./watchdog.js", import.meta.url), { workerData: { parentPid, memoryMb } }).unref();

function reply(message: ReadReply): void {
  process.send?.(message);
}

function residentMb(): number {
  return process.memoryUsage.rss() / 2 ** 20;
}

let code: ReadingCode | undefined;

async function read({ file, settings, team, pdfPagesMax }: ReadRequest): Promise<ParsedDocument> {
  code ??= team ? await loadReadingCode(team) : {};
  const onProgress = (): void => reply({ type: "progress" });
  return readDocument(file, settings, { formats: code.formats, masking: code.masking, pdfPagesMax, onProgress });
}

process.on("message", (request: ReadRequest) => {
  read(request).then(
    (document) => reply({ type: "done", document, residentMb: residentMb() }),
    (error) => reply({ type: "refused", failure: toFailure(error), residentMb: residentMb() }),
  );
});
process.on("disconnect", () => process.exit());
// A signal to the whole process group must not cut short a file that a draining parent still waits for.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
