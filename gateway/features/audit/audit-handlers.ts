import { JetStreamApiError } from "@nats-io/jetstream";
import { RequestError, TimeoutError } from "@nats-io/transport-node";
import { z } from "zod";
import { redact } from "../../../audit/chain.js";
import { eventLine } from "../../../audit/lines.js";
import { unavailable } from "../../../bus/connection/requester.js";
import { ExportRequest } from "../../../contracts/audit/audit.js";
import { messageOf } from "../../../contracts/errors/errors.js";
import { PublicKey } from "../../../contracts/events/signed-events.js";
import { canonicalPath, KnowledgePath } from "../../../contracts/values/paths.js";
import { Hash } from "../../../contracts/values/primitives.js";
import { Count, Flag, LabelFilter } from "../../../contracts/values/query.js";
import { operation } from "../../operations/call.js";
import { eraseDocument } from "./erasure/erase-document.js";
import { erase } from "./erasure/eraser.js";
import { definitionLine, documentLine } from "./export/attachments.js";
import { exportPart } from "./export/export-part.js";

function jsonLines(lines: string[]): Uint8Array {
  return Buffer.from(`${lines.join("\n")}\n`);
}

/** An erasure makes many of the client library's own calls, which fail without a code while a broker is lost. */
function explainOutage(error: unknown): never {
  const isOutage = [TimeoutError, RequestError, JetStreamApiError].some((kind) => error instanceof kind);
  throw isOutage ? unavailable(`The erasure is not finished, since the broker failed: ${messageOf(error)}.`) : error;
}

const Erasing = z.strictObject({ after: Count.default(0), dryRun: Flag.default(false) });

export const auditOperations = [
  operation({
    name: "audit.export",
    route: "GET /v1/audit/export",
    summary: "Gives one part of an export, as CloudEvents JSON Lines. Its last line says where the next begins",
    needs: ["audit"],
    input: ExportRequest.extend({
      asOf: Count.optional().describe("From the export's first line"),
      after: Count.default(0).describe("The `through` of the last part's seal"),
    }),
    run: async (request, { services }) => jsonLines(await exportPart(services, request)),
  }),
  operation({
    name: "audit.definition",
    route: "GET /v1/audit/definitions/:hash",
    summary: "Gives the export's line for a team that a seal names",
    needs: ["audit"],
    input: z.strictObject({ hash: Hash }),
    run: async ({ hash }, { services }) => jsonLines([await definitionLine(services, hash)]),
  }),
  operation({
    name: "audit.document",
    route: "GET /v1/audit/documents/:version",
    summary: "Gives the export's line for a document version that a seal names, with its masked text",
    needs: ["audit"],
    input: z.strictObject({ version: z.string().regex(/^[0-9a-f]{1,64}$/) }),
    run: async ({ version }, { services }) => jsonLines([await documentLine(services, version)]),
  }),
  operation({
    name: "audit.checkpoint",
    route: "GET /v1/audit/checkpoint",
    summary: "Gives a signed checkpoint that covers the whole stream so far, for the auditor to keep",
    needs: ["audit"],
    input: z.strictObject({}),
    async run(_input, { services: { checkpointer } }) {
      const { seq, event } = await checkpointer.checkpoint();
      return JSON.parse(eventLine(checkpointer.source, { seq, event: redact(event) }));
    },
  }),
  operation({
    name: "audit.keys",
    route: "GET /v1/audit/keys",
    summary: "Gives the public key in force, and those before it",
    needs: ["audit"],
    input: z.strictObject({}),
    run: (_input, { services }) => services.checkpointer.keys(),
  }),
  operation({
    name: "audit.rotate",
    route: "POST /v1/audit/keys/rotate",
    summary: "Hands the signing of the record over to another key that the gateways hold",
    needs: ["operate"],
    input: z.strictObject({
      to: PublicKey,
      lost: Flag.default(false).describe("The old key cannot sign the handover"),
    }),
    async run({ to, lost }, { services: { checkpointer }, caller }) {
      await checkpointer.rotate(to, caller.name, lost);
      return checkpointer.keys();
    },
  }),
  operation({
    name: "audit.erase",
    route: "POST /v1/audit/erase",
    summary: "Replaces finished runs that carry the labels by signed stubs, and destroys their data and chats",
    needs: ["erase"],
    input: Erasing.extend({ label: LabelFilter }).refine(({ label }) => label.length > 0, {
      path: ["label"],
      error: "give at least one, as name=value",
    }),
    run: (request, { services, caller }) => erase(services, request, caller.name).catch(explainOutage),
  }),
  operation({
    name: "documents.erase",
    route: "POST /v1/documents/erase",
    summary: "Destroys every version of a document, and replaces the runs that hold some of it by signed stubs",
    needs: ["erase"],
    input: Erasing.extend({ path: KnowledgePath.transform(canonicalPath) }),
    run: (request, { services, caller }) => eraseDocument(services, request, caller.name).catch(explainOutage),
  }),
];
