import { z } from "zod";
import { BureauError, codedError } from "../../../contracts/errors/errors.js";
import { RunId } from "../../../contracts/runtime/submission.js";
import { blobsIn } from "../../../contracts/values/json.js";
import { canonicalPath, isWithinAny, KnowledgePath } from "../../../contracts/values/paths.js";
import { BlobRef } from "../../../contracts/values/primitives.js";
import { denial } from "../../../engine/permissions/interceptor.js";
import { outcomeOf } from "../../../engine/run/views.js";
import { operation } from "../../operations/call.js";
import { visibleRun } from "../../operations/visible-runs.js";
import { clientAsOwner } from "../../runtime/client-files.js";

export const fileOperations = [
  operation({
    name: "files.put",
    output: BlobRef,
    route: "POST /v1/files",
    summary: "Stores the body's bytes, and returns the reference that a run's input gives in their place",
    takesFile: true,
    input: z.object({}),
    async run(_input, { services, caller, upload }) {
      const { calls } = caller.grants;
      if (calls.length === 0)
        throw BureauError.from(denial(`roles.${caller.role}.calls`, "an upload needs a grant to use it", { calls }));
      services.admission.checkRate(caller.name);
      services.storage.check();
      return services.blobs.put(await upload(), clientAsOwner(caller.name));
    },
  }),
  operation({
    name: "files.get",
    route: "GET /v1/runs/:runId/files/:blob",
    summary: "Downloads a file that a run's output refers to",
    input: z.strictObject({ runId: RunId, blob: BlobRef.shape.$blob }),
    async run({ runId, blob }, call) {
      const { output } = outcomeOf(await visibleRun(call, runId));
      // An output may name an unmasked original, which has a grant and a route of its own.
      await call.services.catalog.refresh();
      if (blobsIn(output).has(blob) && !call.services.catalog.isOriginal(blob)) return call.services.blobs.get(blob);
      throw codedError("FILE_NOT_FOUND", "The run's output holds no such file.");
    },
  }),
  operation({
    name: "documents.original",
    route: "GET /v1/documents/original",
    summary: "Downloads a document's unmasked file, or that of an earlier version. The read is recorded",
    needs: ["read-originals"],
    input: z.strictObject({ path: KnowledgePath, version: z.string().optional() }),
    async run({ path, version }, { services: { catalog, access, blobs }, caller }) {
      const scope = caller.grants.knowledge.read;
      if (!isWithinAny(path, scope)) {
        throw BureauError.from(denial(`roles.${caller.role}.knowledge.read`, `${path} must be in scope`, { scope }));
      }
      await catalog.refresh();
      const entry = catalog.entries.get(canonicalPath(path))?.entry;
      const found =
        entry && !entry.erased && [entry, ...entry.history].find((each) => each.version === (version ?? entry.version));
      if (!found) throw codedError("DOCUMENT_NOT_FOUND", `There is no such version of ${path}.`);
      if (!(await blobs.holds(found.original.$blob)))
        throw codedError("ORIGINAL_DAMAGED", `The stored original of ${path} is missing or damaged.`);
      const data = { client: caller.name, operation: "documents.original" };
      await access.record({ type: "access.granted", data, payload: { subject: { path, version: found.version } } });
      return blobs.get(found.original.$blob);
    },
  }),
];
