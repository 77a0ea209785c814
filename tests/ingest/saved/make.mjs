// Makes the files in this folder: `node tests/ingest/saved/make.mjs`. It needs LibreOffice, and the tests do not.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { deck, policy, rates } from "./sources.mjs";

const here = fileURLToPath(new URL(".", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "bureau-saved-"));
const SAVED_AS = [
  ["policy.fodt", policy, ["docx", "doc", "rtf", "odt"]],
  ["rates.fods", rates, ["xlsx", "xls", "ods"]],
  ["deck.fodp", deck, ["pptx", "odp"]],
];
try {
  for (const [name, source, formats] of SAVED_AS) {
    writeFileSync(join(scratch, name), source);
    const profile = `-env:UserInstallation=${pathToFileURL(join(scratch, "profile"))}`;
    for (const format of formats)
      execFileSync("soffice", [profile, "--headless", "--convert-to", format, "--outdir", here, join(scratch, name)]);
  }
} finally {
  rmSync(scratch, { recursive: true });
}
