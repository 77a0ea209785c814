import type { IngestSettings } from "../../contracts/knowledge/document.js";
import type { FormatSpec } from "../../contracts/knowledge/format.js";
import type { InputFile } from "../content/model.js";
import { empty, tooLarge, unsupported } from "../content/refusals.js";
import { extensionsOf, formatOf } from "./formats.js";

/** The checks that need no parser. */
export function admit<Own extends FormatSpec>(
  { name, bytes }: InputFile,
  { fileBytesMax }: Pick<IngestSettings, "fileBytesMax">,
  own?: readonly Own[],
): NonNullable<ReturnType<typeof formatOf<Own>>> {
  const format = formatOf(name, own);
  if (!format) throw unsupported(`save it as one of ${extensionsOf(own).join(", ")}.`);
  if (bytes.length === 0) throw empty("it has no bytes.");
  if (bytes.length > fileBytesMax) throw tooLarge(`it has ${bytes.length} bytes, and the limit is ${fileBytesMax}.`);
  return format;
}
