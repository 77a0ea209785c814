import type { Block, Row } from "../content/model.js";
import { fieldKey, fieldsOfCells } from "./fields.js";
import { fold } from "./fold.js";
import { continuesAddress } from "./homes.js";
import type { ValueLabel } from "./labels.js";
import { labelOf, type Masked, type Masker } from "./masker.js";
import { findPeople } from "./people.js";
import { RECORD_LINES, spreadSubjects, subjectOf } from "./records.js";
import type { Tally } from "./tally.js";

const HEADER_ROWS = 4;
const SAMPLE_ROWS = 40;
const ADDRESS_LINES_MAX = 4;
const PERSONAL_COLUMN = /性别|性別|出生|\b(?:birth|dob|gender|salary)\b/i;

/** Masks the body, and gives each line and cell the label that stands before or above it. */
export function maskBlocks(blocks: Block[], masker: Masker, tally: Tally): Block[] {
  let label: ValueLabel | undefined;
  let recordLines = 0;
  let addressLines = 0;
  let fields: string[] = [];
  const folded = blocks.map((block) => (block.kind === "paragraph" ? fold(block.text) : undefined));
  const subjects = spreadSubjects(folded.map((text) => (text === undefined ? null : subjectOf([text]))));
  return blocks.map((block, at) => {
    if (block.kind === "table") {
      [label, recordLines, addressLines] = [undefined, 0, 0];
      const header = headerOf(block.rows);
      const parts = [block.rows.slice(0, header), block.rows.slice(header)];
      const cells = block.rows.map((row) => row.cells);
      const fieldsAt = fieldsOfCells(cells, masker.fieldKeys, (cell) =>
        /^\P{L}*$/u.test(labelOf(cell)?.lead ?? "none"),
      );
      fields = [];
      const masked = parts.map((rows, part) =>
        maskRows(rows, masker, tally, (row, column) => fieldsAt(row + part * header, column)),
      );
      return { kind: "table", rows: masked.flat() };
    }
    if (block.kind === "heading") [label, recordLines, addressLines] = [undefined, 0, 0];
    if (addressLines > 0 && continuesAddress(folded[at] ?? "", folded[at + 1] ?? "")) {
      addressLines--;
      return { ...block, text: "[ADDRESS]" };
    }
    const [marker = ""] = ((label || fields.length > 0) && /^(?:[-*•] |\d{1,2}[.)] )/.exec(block.text)) || [];
    const masked = masker.mask(block.text.slice(marker.length), {
      label,
      isOfPerson: recordLines > 0,
      subject: subjects[at],
      captions: [folded[at - 1] ?? ""],
      fields: block.kind === "heading" ? [] : fields,
    });
    const key = masker.fieldKeys.size > 0 ? fieldKey(block.text) : "";
    fields = masker.fieldKeys.has(key) ? [key] : marker ? fields : [];
    tally.add(masked.kinds, block.locator);
    // A label above a list holds for each of its items.
    label = masked.closing ?? (marker && masked.kinds.length > 0 ? label : undefined);
    recordLines = masked.showsPerson ? RECORD_LINES : recordLines - 1;
    addressLines = /\[ADDRESS\],?$/.test(masked.text.slice(-10)) ? ADDRESS_LINES_MAX : 0;
    return { ...block, text: marker + masked.text };
  });
}

/** The columns' labels may stand under rows of titles or groups. A row of one label and one value is a form's. */
function headerOf(rows: Row[]): number {
  const labels = rows.slice(0, HEADER_ROWS).map(({ cells }) => cells.filter((cell) => labelOf(cell)).length);
  const at = labels.findIndex((count) => count > 0);
  return at > 0 && (labels[at] !== 1 || new Set(rows[at]?.cells.filter(Boolean)).size > 2) ? at : 0;
}

function maskRows(
  rows: Row[],
  masker: Masker,
  tally: Tally,
  fieldsAt: (row: number, column: number) => string[],
): Row[] {
  const titles = rows[0]?.cells ?? [];
  const headers = titles.map(labelOf);
  const folded = rows.map(({ cells }) => cells.map(fold));
  const subjects = spreadSubjects(folded.map(subjectOf));
  const isOfPeople =
    titles.some((title) => PERSONAL_COLUMN.test(title)) ||
    headers.some((header) => header && ["person", "id", "passport", "home"].includes(header.topic));
  for (const [column, header] of headers.entries()) {
    if (!header || !["name", "person", "holder"].includes(header.topic)) continue;
    // Cell by cell, "Bender" is a word and "Las Palmas" a person. The column as a whole says which it holds.
    const sample = folded.slice(1, SAMPLE_ROWS).flatMap((cells) => cells[column] || []);
    const names = sample.filter(
      (cell) => findPeople(cell, [header], { isOfPerson: isOfPeople, subject: subjects[0] }).length > 0,
    );
    const share = names.length / sample.length;
    if (header.topic === "person") header.isProven = share >= 1 / 3;
    if (header.topic === "name") header.isProven = names.length > 1 && share >= 1 / 2;
    if (header.topic === "name" && sample.length > 2 && share <= 1 / 3) headers[column] = undefined;
  }
  let above: Masked[] = [];
  let recordLines = 0;
  return rows.map((row, at) => {
    const cells: Masked[] = [];
    let left: ValueLabel | undefined;
    for (const [column, cell] of row.cells.entries()) {
      const setting = {
        isOfPerson: isOfPeople || recordLines > 0,
        subject: subjects[at] ?? subjects[0],
        captions: [folded[at]?.[column - 1] ?? "", folded[0]?.[column] ?? ""],
        fields: fieldsAt(at, column),
      };
      // A form has its label to the left or above, and a list has it in its header. The first that fits is right.
      const labels = [left, at > 1 ? above[column]?.closing : undefined, at > 0 ? headers[column] : undefined].filter(
        (each) => each !== undefined,
      );
      const [nearest, ...others] = labels;
      let masked = masker.mask(cell, { ...setting, label: nearest });
      if (left && masked.kinds.length > 0) {
        // The label is spent on this cell, so it heads no column.
        const spent = cells.findLast(({ closing }) => closing === left);
        if (spent) spent.closing = undefined;
        if (at === 0) headers[column - 1] = undefined;
      }
      for (const label of others) {
        if (masked.kinds.length === 0 && label.topic !== nearest?.topic && nearest?.topic !== "reference")
          masked = masker.mask(cell, { ...setting, label });
      }
      // A merged cell is repeated, and a form may leave a cell empty between a label and its value.
      const isRepeat = column > 0 && cell === row.cells[column - 1];
      if (isRepeat && cells[column - 1]?.kinds.length) masked = cells[column - 1] as Masked;
      if (cell !== "") left = masked.closing;
      if (masked.showsPerson) recordLines = RECORD_LINES;
      tally.add(masked.kinds, row.locator);
      cells.push(masked);
    }
    above = cells;
    recordLines--;
    return { ...row, cells: cells.map(({ text }) => text) };
  });
}
