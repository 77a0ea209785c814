// Reads a generated file of each format at two sizes, to show how time and memory grow.
// LibreOffice saves the Office 97-2003, RTF, OpenDocument and PowerPoint files.
// Usage: node bench/reading.mjs [FORMAT…]
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createJiti } from "jiti";
import { IngestSettings } from "../dist/contracts/knowledge/document.js";
import { readDocument } from "../dist/ingest/pipeline.js";
import { deck } from "../tests/ingest/saved/sources.mjs";

const [first, path] = process.argv.slice(2);
if (first === "--read") {
  const bytes = readFileSync(path);
  const { chunks } = await readDocument({ name: path, bytes }, IngestSettings.parse({}));
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const seconds = ((userCPUTime + systemCPUTime) / 1e6).toFixed(1);
  console.log(
    `${(bytes.length / 2 ** 20).toFixed(1)} MB, ${chunks.length} chunks, ${seconds} CPU s, ${Math.round(maxRSS / 1024)} MB peak`,
  );
  process.exit();
}

const { docx, draw, pdf, word, xlsx } = await createJiti(import.meta.url).import("../tests/ingest/fixtures.ts");
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const clause = (index) =>
  `第${index + 1}条 申请人应于2024年3月1日前提交材料${index}，咨询电话138${10_000_000 + index}。`;
const row = (index) => [`型号${index}`, index, "2024-03-01", `138${10_000_000 + index}`, "含税，含运费"];
const table = (count) => [["品名", "单价", "日期", "电话", "备注"], ...times(count, row)];
const folder = mkdtempSync(join(tmpdir(), "bureau-reading-"));

function savedAs(format, name, content) {
  writeFileSync(join(folder, name), content);
  const profile = `-env:UserInstallation=${pathToFileURL(join(folder, "profile"))}`;
  execFileSync("soffice", [profile, "--headless", "--convert-to", format, name], { cwd: folder, stdio: "ignore" });
  return readFileSync(join(folder, `source.${format}`));
}
const text = (format) => [
  "clauses",
  5000,
  (count) => savedAs(format, "source.txt", `\ufeff${times(count, clause).join("\n")}`),
];
const workbook = (format) => [
  "rows",
  10_000,
  async (count) => savedAs(format, "source.xlsx", await xlsx({ 价格: table(count) })),
];
const FORMATS = {
  doc: text("doc"),
  rtf: text("rtf"),
  odt: text("odt"),
  xls: workbook("xls"),
  ods: workbook("ods"),
  pptx: [
    "slides",
    60,
    (count) =>
      savedAs(
        "pptx",
        "source.fodp",
        deck.replace(/<draw:page .*<\/draw:page>/s, (six) => six.repeat(count / 6)),
      ),
  ],
  md: ["clauses", 20_000, (count) => times(count, clause).join("\n\n")],
  txt: ["clauses", 20_000, (count) => times(count, clause).join("\n")],
  html: ["clauses", 20_000, (count) => times(count, (index) => `<p>${clause(index)}</p>`).join("")],
  docx: ["clauses", 20_000, (count) => docx(times(count, (index) => word.paragraph(clause(index))).join(""))],
  csv: ["rows", 25_000, (count) => table(count).join("\n")],
  xlsx: ["rows", 25_000, (count) => xlsx({ 价格: table(count) })],
  pdf: [
    "pages",
    100,
    (count) =>
      pdf(
        times(count, (page) => [
          draw.lines(
            times(30, (line) => clause(page * 30 + line)),
            72,
            150,
          ),
        ]),
      ),
  ],
};

try {
  for (const format of first ? process.argv.slice(2) : Object.keys(FORMATS)) {
    const [unit, base, make] = FORMATS[format];
    for (const count of [base, base * 4]) {
      const file = join(folder, `large.${format}`);
      writeFileSync(file, await make(count));
      // A process for each file, so that the peak of memory is that file's own.
      process.stdout.write(
        `${format}, ${count} ${unit}: ${execFileSync(process.execPath, [process.argv[1], "--read", file])}`,
      );
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
