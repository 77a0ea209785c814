import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Cell } from "../base/csv.js";
import { NONE } from "../base/format.js";
import { t } from "../base/language.js";
import { term } from "../base/terms.js";
import { CsvButton } from "../components/download.js";
import { actionOf } from "./change-note.js";
import { compareDocuments, compareWords, type Part } from "./differences.js";
import { DATE_FIELDS, regionName, type WholeDocument } from "./library.js";
import { DocumentLink } from "./links.js";

function factsOf({ document }: WholeDocument): string[] {
  const dates = DATE_FIELDS.map((field) => [field, document.dates[field]]);
  const facts = [["region", regionName(document.region)], ["status", term(document.standing)], ...dates];
  return facts.map(([field, value]) => `${term(field ?? "")}${t(": ", "：")}${value || NONE}`);
}

/** The texts are compared as they were written, so what has changed them since is said above them. */
function changesOf({ tree, changes }: WholeDocument): string {
  const inForce = changes.filter(({ state }) => state === "in_force");
  const told = inForce.map((change) => {
    const node = tree.byId.get(change.node ?? "");
    return [actionOf(change), node?.label ?? node?.text.slice(0, 20), change.by && `(${change.by.title})`]
      .filter(Boolean)
      .join(" ");
  });
  return `${t("Changes in force: ", "现行修改：")}${told.join("; ") || NONE}`;
}

export function SideBySide({ left, right }: { left: WholeDocument; right: WholeDocument }): VNode {
  const [isBrief, setBrief] = useState(false);
  const pairs = useMemo(() => {
    const others = factsOf(right);
    const facts = factsOf(left).map((line, at) => compareWords(line, others[at] ?? ""));
    if (left.changes.length + right.changes.length > 0) facts.push(compareWords(changesOf(left), changesOf(right)));
    return [...facts, ...compareDocuments(left.tree, right.tree)];
  }, [left, right]);

  const differing = pairs.filter(({ status }) => status !== "same");
  const shown = isBrief ? differing : pairs;
  const plain = (parts: Part[]): string => parts.map(({ text }) => text).join("");
  const rows = (): Cell[][] => [
    [left.document.source, right.document.source, "differs"],
    ...shown.map((pair) => [plain(pair.left), plain(pair.right), String(pair.status !== "same")]),
  ];
  return (
    <>
      <div class="row spread">
        <label class="check">
          <input type="checkbox" checked={isBrief} onChange={() => setBrief(!isBrief)} />
          {t("Differences only", "仅显示差异")} ({differing.length})
        </label>
        <CsvButton name="comparison" rows={rows} />
      </div>
      <div class="scroll">
        <table class="sides">
          <thead>
            <tr>
              {[left, right].map(({ document: { source, title } }, side) => (
                <th key={side} scope="col">
                  <DocumentLink path={source}>{title}</DocumentLink>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((pair, row) => (
              <tr key={row} class={`${pair.status === "same" ? "muted" : pair.status}${pair.isHeading ? " head" : ""}`}>
                <td>{pair.left.map(({ text, differs }, at) => (differs ? <del key={at}>{text}</del> : text))}</td>
                <td>
                  {pair.right.map(({ text, differs }, at) => (differs ? <ins key={at}>{text}</ins> : text))}
                  {pair.status === "moved" && <span class="badge warn">{t("Moved", "位置调整")}</span>}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
