import { createReadStream } from "node:fs";
import type { BureauClient } from "../../client/client.js";
import type { Input } from "../../contracts/api/operations.js";
import { Opening, Seal } from "../../contracts/audit/audit.js";
import { codedError, hasCode, messageOf } from "../../contracts/errors/errors.js";

/** An export's lines, a few at a time. */
export type Lines = AsyncIterable<string[]>;

export type ExportQuery = Input<"audit.export">;

/** Far above the largest event or document. */
const LINE_LENGTH_MAX = 256 * 1024 * 1024;

function statementIn(line: string | undefined): { body: unknown; key: string } {
  return JSON.parse(line ?? "").data;
}

/** Fetches the parts of an export, and puts before each what it refers to. */
export async function* linesOfSystem(client: BureauClient, query: ExportQuery): Lines {
  const linesOf = async (download: Promise<Uint8Array>): Promise<string[]> =>
    new TextDecoder()
      .decode(await download)
      .trimEnd()
      .split("\n");
  let lines = await linesOf(client.call("audit.export", query));
  const opened = lines.splice(0, 1);
  const { body, key } = statementIn(opened[0]);
  const { asOf } = Opening.parse(body);
  yield opened;
  const attached = new Set<string>();
  const isNew = (name: string): boolean => !attached.has(name) && Boolean(attached.add(name));
  for (;;) {
    const sealed = statementIn(lines.at(-1));
    const { through, last, definitions, documents } = Seal.parse(sealed.body);
    if (sealed.key !== key) throw codedError("SIGNING_KEY_ROTATED", "The key was rotated meanwhile. Try again.");
    // The gateway makes the next part while this one is checked.
    const next = last ? undefined : linesOf(client.call("audit.export", { ...query, asOf, after: through }));
    next?.catch(() => {});
    for (const hash of definitions.filter(isNew)) {
      // The verifier reports a definition that is missing.
      yield await linesOf(client.call("audit.definition", { hash })).catch((error: unknown) => {
        if (hasCode(error, "DEFINITION_NOT_FOUND")) return [];
        throw error;
      });
    }
    for (const version of documents.filter(isNew)) yield await linesOf(client.call("audit.document", { version }));
    yield lines;
    if (!next) return;
    lines = await next;
  }
}

/** PowerShell saves a copy as UTF-16, with its mark. */
function decoderFor(start: Buffer): InstanceType<typeof TextDecoder> {
  return new TextDecoder({ fffe: "utf-16le", feff: "utf-16be" }[start.toString("hex", 0, 2)] ?? "utf-8");
}

export async function* linesOfFile(file: string): Lines {
  let decoder: ReturnType<typeof decoderFor> | undefined;
  let rest = "";
  try {
    for await (const chunk of createReadStream(file, { highWaterMark: 256 * 1024 })) {
      decoder ??= decoderFor(chunk);
      const lines = decoder.decode(chunk, { stream: true }).split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      if (rest.length > LINE_LENGTH_MAX) throw new Error("it has a line that is longer than any export's");
      yield lines;
    }
  } catch (error) {
    throw codedError("FILE_UNREADABLE", `${file} cannot be read: ${messageOf(error)}.`);
  }
  if (rest) yield [rest];
}
