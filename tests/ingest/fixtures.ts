// Builders of small files in each format, so that every test shows the input that it is about.
import ExcelJS from "exceljs";
import { strToU8, unzipSync, zipSync } from "fflate";
import { IngestSettings } from "../../contracts/knowledge/document.js";
import { readDocument } from "../../ingest/pipeline.js";

/** Reads in this process, which is quicker than a reader's child. */
export function read(name, content, settings = {}, options = {}) {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  return readDocument({ name, bytes }, { ...IngestSettings.parse({}), ...settings }, options);
}

export async function linesRead(name, content) {
  return (await read(name, content)).text.split("\n");
}

const OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';

export function relationships(targets) {
  const entries = Object.entries(targets).map(
    ([type, path]) => `<Relationship Id="${type}" Type="${OFFICE}/${type}" Target="${path}"/>`,
  );
  return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${entries.join("")}</Relationships>`;
}

export function zip(parts) {
  return zipSync(
    Object.fromEntries(
      Object.entries(parts).map(([name, part]) => [name, typeof part === "string" ? strToU8(part) : part]),
    ),
  );
}

/** Each of `parts` is related to the document, with its name's stem as the id and the type. */
export function docx(body, { styles = "", numbering = "", core = "", header = "", parts = {} } = {}) {
  const kinds = { document: "document.main", styles: "styles", numbering: "numbering" };
  const overrides = Object.entries(kinds).map(
    ([part, kind]) =>
      `<Override PartName="/word/${part}.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.${kind}+xml"/>`,
  );
  return zip({
    "[Content_Types].xml": `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>${overrides.join("")}</Types>`,
    "_rels/.rels": relationships({ officeDocument: "word/document.xml" }),
    "word/_rels/document.xml.rels": relationships({
      styles: "styles.xml",
      numbering: "numbering.xml",
      header: "header1.xml",
      ...Object.fromEntries(Object.keys(parts).map((name) => [name.split(".")[0], name])),
    }),
    "word/document.xml": `<w:document ${WORD}><w:body>${body}</w:body></w:document>`,
    "word/styles.xml": `<w:styles ${WORD}>${styles}</w:styles>`,
    "word/numbering.xml": `<w:numbering ${WORD}>${numbering}</w:numbering>`,
    "word/header1.xml": `<w:hdr ${WORD}>${header}</w:hdr>`,
    ...Object.fromEntries(Object.entries(parts).map(([name, part]) => [`word/${name}`, part])),
    ...(core && { "docProps/core.xml": core }),
  });
}

export const word = {
  paragraph: (text, properties = "") =>
    `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t xml:space="preserve">${text}</w:t></w:r></w:p>`,
  inList: (list, level = 0) => `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${list}"/></w:numPr>`,
  styled: (id) => `<w:pStyle w:val="${id}"/>`,
  style: (id, name, inner = "") =>
    `<w:style w:type="paragraph" w:styleId="${id}"><w:name w:val="${name}"/>${inner}</w:style>`,
  definition: (id, levels) =>
    `<w:abstractNum w:abstractNumId="${id}">${levels
      .map(
        ([format, text, extra = ""], level) =>
          `<w:lvl w:ilvl="${level}"><w:start w:val="1"/><w:numFmt w:val="${format}"/>${extra}<w:lvlText w:val="${text}"/></w:lvl>`,
      )
      .join("")}</w:abstractNum>`,
  list: (id, definition, extra = "") =>
    `<w:num w:numId="${id}"><w:abstractNumId w:val="${definition}"/>${extra}</w:num>`,
  /** A cell is its text, or its text and properties. */
  table: (rows) =>
    `<w:tbl><w:tblPr/><w:tblGrid>${'<w:gridCol w:w="2400"/>'.repeat(rows[0].length)}</w:tblGrid>${rows
      .map((cells) =>
        cells
          .map((cell) => [cell].flat())
          .map(([text, properties = ""]) => `<w:tc><w:tcPr>${properties}</w:tcPr>${word.paragraph(text)}</w:tc>`),
      )
      .map((cells) => `<w:tr>${cells.join("")}</w:tr>`)
      .join("")}</w:tbl>`,
};

/** `sheets` maps a name to rows. `adjust` gets the workbook, and `rewrite` each part's XML. */
export async function xlsx(sheets, adjust = () => {}, rewrite = (xml) => xml) {
  const workbook = new ExcelJS.Workbook();
  for (const [name, rows] of Object.entries(sheets)) workbook.addWorksheet(name).addRows(rows);
  adjust(workbook, workbook.worksheets[0]);
  const parts = Object.entries(unzipSync(new Uint8Array(await workbook.xlsx.writeBuffer()))).filter(
    ([name]) => !name.endsWith("/"),
  );
  return zip(Object.fromEntries(parts.map(([name, data]) => [name, rewrite(Buffer.from(data).toString(), name)])));
}

const PAGE_HEIGHT = 842;

/** Drawing commands, in points from the top left of an A4 page. No font is embedded. */
export const draw = {
  text(text, x, y, size = 11, font = /[^ -~]/.test(text) ? "Song" : "Sans") {
    const codes = font === "Song" ? Buffer.from(text, "utf16le").swap16() : Buffer.from(text);
    return `BT /${font} ${size} Tf ${x} ${PAGE_HEIGHT - y} Td <${codes.toString("hex")}> Tj ET`;
  },
  lines: (texts, x, y, size = 11) =>
    texts.map((text, index) => draw.text(text, x, y + index * size * 1.4, size)).join("\n"),
  rule: (x1, y1, x2, y2) => `${x1} ${PAGE_HEIGHT - y1} m ${x2} ${PAGE_HEIGHT - y2} l S`,
  cells: (rows, xs, y) =>
    rows
      .flatMap((cells, row) => cells.map((text, column) => draw.text(text, xs[column] + 5, y + row * 20 + 14)))
      .join("\n"),
  table(rows, xs, y) {
    const across = [...rows, []].map((_, row) => draw.rule(xs[0], y + row * 20, xs.at(-1), y + row * 20));
    return [...across, ...xs.map((x) => draw.rule(x, y, x, y + rows.length * 20)), draw.cells(rows, xs, y)].join("\n");
  },
};

const FONTS =
  "/Font << /Sans << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> " +
  "/Bold << /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold /Encoding /WinAnsiEncoding >> " +
  "/Song << /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UTF16-H /DescendantFonts [<< /Type /Font " +
  "/Subtype /CIDFontType0 /BaseFont /STSong-Light /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 4 >> " +
  "/FontDescriptor << /Type /FontDescriptor /FontName /STSong-Light /Flags 6 >> >>] >> >>";

/** A page is a list of drawing commands. A canvas among them covers the page as a picture. */
export function pdf(pages, { info = "", trailer = "", annotations = "" } = {}) {
  const objects = ["<< /Type /Catalog /Pages 2 0 R >>", "", `<< ${info} >>`];
  const add = (object) => `${objects.push(object)} 0 R`;
  const stream = (entries, data) => add(`<< ${entries} /Length ${data.length} >>\nstream\n${data}\nendstream`);
  const kids = pages.map((parts) => {
    const canvas = parts.find((part) => typeof part !== "string");
    const picture =
      canvas &&
      stream(
        `/Subtype /Image /Width ${canvas.width} /Height ${canvas.height} /ColorSpace /DeviceRGB /BitsPerComponent 8 /Filter /DCTDecode`,
        canvas.toBuffer("image/jpeg").toString("latin1"),
      );
    const commands = parts.map((part) => (part === canvas ? `q 595 0 0 ${PAGE_HEIGHT} 0 0 cm /Picture Do Q` : part));
    const resources = `${FONTS} ${picture ? `/XObject << /Picture ${picture} >>` : ""}`;
    return add(
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 ${PAGE_HEIGHT}] /Annots [${annotations}] /Resources << ${resources} >> /Contents ${stream("", commands.join("\n"))} >>`,
    );
  });
  objects[1] = `<< /Type /Pages /Count ${kids.length} /Kids [${kids.join(" ")}] >>`;
  let file = "%PDF-1.4\n%\xe2\xe3\xcf\xd3\n";
  const offsets = objects.map((object, index) => {
    const offset = file.length;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return `${String(offset).padStart(10, "0")} 00000 n \n`;
  });
  const size = objects.length + 1;
  const end = `trailer\n<< /Size ${size} /Root 1 0 R /Info 3 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(`${file}xref\n0 ${size}\n0000000000 65535 f \n${offsets.join("")}${end}`, "latin1");
}
