import type { Keeping, ShownLink } from "../../contracts/api/documents.js";
import type { Warning } from "../../contracts/knowledge/document.js";
import type { DocumentRecord } from "../../contracts/knowledge/records.js";
import { factLines, table } from "../base/output.js";

export function describeDocuments(documents: DocumentRecord[]): string {
  const rows = documents.map(({ source, state, standing, trust, region, dates, chunks }) => [
    ...[source, state, standing, trust, region],
    ...[dates.effective ?? dates.issued, dates.lastValidDay, chunks],
  ]);
  return table(["PATH", "STATE", "STANDING", "TRUST", "REGION", "FROM", "THROUGH", "CHUNKS"], rows, "No documents.");
}

function describeLink({ notice, noticeClause, action, clause, from }: ShownLink): string {
  const subject = [notice ?? "a document that is gone or hidden", noticeClause];
  const words = [
    ...subject,
    action === "wrong" ? "does not change" : action,
    clause ?? "this document",
    from && `from ${from}`,
  ];
  return words.filter(Boolean).join(" ");
}

function describeCorrection(what: string, { by, on, reason }: Pick<ShownLink, "by" | "on" | "reason">): string {
  return `Corrected: ${what}, by ${by} on ${on}${reason ? `: ${reason}` : ""}`;
}

export function describeDocument(document: DocumentRecord & Partial<Keeping> & { warnings?: Warning[] }): string {
  const { validity, origin, versions, corrections = {}, linkCorrections = [], warnings = [] } = document;
  const facts = {
    Title: document.title,
    Number: validity.number,
    State: [document.state, document.stateReason].filter(Boolean).join(": "),
    Standing: [...new Set([document.standing, ...document.labels])].join(", "),
    Trust: document.trust,
    Version: document.version,
    Chunks: `${document.chunks} (${document.mode})`,
    "Repealed by": document.repealedBy,
    Repeals: validity.repeals.map(({ title, number }) => [title, number].filter(Boolean).join(" ")).join("; "),
    "Required roles": document.requiredRoles.join(", "),
    Address: origin.address,
    Author: origin.author,
    Modified: origin.modified,
    "Ingested from": document.ingestedFrom,
    Pinned: document.isPinned && "by the lock",
  };
  const evidence = (["issued", "amended", "effective", "lastValidDay", "region", "status"] as const).map((field) => {
    const { confidence, validated, quote } = validity.evidence[field] ?? {};
    return [field, validity[field], confidence, validated === undefined ? null : validated ? "yes" : "no", quote];
  });
  const history = versions?.map(({ version, indexedOn, replacedOn, bytes }) => [version, indexedOn, replacedOn, bytes]);
  return [
    document.source,
    ...factLines(facts),
    "",
    table(["FIELD", "VALUE", "CONFIDENCE", "VALIDATED", "EVIDENCE"], evidence),
    ...validity.conflicts.map((conflict) => `Conflict: ${conflict}`),
    ...warnings.flatMap(({ code, message }) =>
      validity.conflicts.includes(message) ? [] : `Warning ${code}: ${message}`,
    ),
    ...Object.entries(corrections).map(([field, made]) => describeCorrection(field, made)),
    ...linkCorrections.map((link) => describeCorrection(describeLink(link), link)),
    ...(history ? ["", table(["VERSION", "INDEXED", "REPLACED", "BYTES"], history)] : []),
  ].join("\n");
}
