import PQueue from "p-queue";
import type { z } from "zod";
import { codedError, parseOrRefuse } from "../contracts/errors/errors.js";
import { IngestSettings, type ParsedDocument } from "../contracts/knowledge/document.js";
import type { InputFile } from "./content/model.js";
import { admit } from "./formats/admit.js";
import { ParserProcess } from "./parser-process.js";
import type { TeamReference } from "./team-code.js";

type ReaderOptions = z.input<typeof IngestSettings> & {
  /** The local folder, with ONNX weights, of the model that `nerModel` names. */
  nerModelFolder?: string;
  team?: TeamReference;
};

export interface ReadOptions {
  /** Stops after this many pages, with a warning. */
  pdfPagesMax?: number;
  signal?: AbortSignal;
}

export interface Reader {
  read(file: InputFile, options?: ReadOptions): Promise<ParsedDocument>;
  close(): Promise<void>;
}

/** Reads files in turn, in a child process that starts on first use and is replaced when it breaks a cap. */
export function createReader({ nerModelFolder, team, ...given }: ReaderOptions = {}): Reader {
  const settings = { ...parseOrRefuse(IngestSettings, given, "SETTINGS_INVALID", "An ingest setting"), nerModelFolder };
  if (settings.nerModel && !nerModelFolder) {
    throw codedError("NER_UNAVAILABLE", `Names cannot be masked: ${settings.nerModel} has no local folder.`);
  }
  const closing = new AbortController();
  let parser: ParserProcess | undefined;
  const queue = new PQueue({ concurrency: 1 });

  return {
    async read(file, { pdfPagesMax, signal } = {}) {
      admit(file, settings, team?.formats);
      const stop = AbortSignal.any([closing.signal, ...(signal ? [signal] : [])]);
      const readInTurn = (): Promise<ParsedDocument> => {
        if (!parser?.usable) parser = new ParserProcess(settings.parseMemoryMb);
        return parser.read({ file: { name: file.name, bytes: file.bytes }, settings, team, pdfPagesMax }, stop);
      };
      return queue.add(readInTurn, { signal: stop });
    },
    async close() {
      closing.abort(codedError("READER_CLOSED", "The reader was closed."));

      await parser?.stop();
    },
  };
}
