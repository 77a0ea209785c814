import { redact } from "../../../audit/chain.js";
import { eventLine } from "../../../audit/lines.js";
import type { AUDIT_OPERATIONS } from "../../../contracts/api/audit.js";
import type { Handlers } from "../../operations/call.js";
import { eraseLabelled } from "./erasure/erase-labelled.js";
import { type EraserParts, explainOutage } from "./erasure/eraser.js";
import { definitionLine, documentLine } from "./export/attachments.js";
import { exportPart } from "./export/export-part.js";

function jsonLines(lines: string[]): Uint8Array {
  return Buffer.from(`${lines.join("\n")}\n`);
}

export function auditHandlers(parts: EraserParts): Handlers<typeof AUDIT_OPERATIONS> {
  const { checkpointer } = parts;
  return {
    "audit.export": async (request) => jsonLines(await exportPart(parts, request)),
    "audit.definition": async ({ hash }) => jsonLines([await definitionLine(parts, hash)]),
    "audit.document": async ({ version }) => jsonLines([await documentLine(parts, version)]),
    async "audit.checkpoint"() {
      const { seq, event } = await checkpointer.checkpoint();
      return JSON.parse(eventLine(checkpointer.source, { seq, event: redact(event) }));
    },
    "audit.keys": () => checkpointer.keys(),
    async "audit.rotate"({ to, lost }, { caller }) {
      await checkpointer.rotate(to, caller.name, lost);
      return checkpointer.keys();
    },
    "audit.erase": (request, { caller }) => eraseLabelled(parts, request, caller.name).catch(explainOutage),
  };
}
