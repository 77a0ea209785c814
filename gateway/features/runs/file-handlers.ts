import type { Blobs } from "../../../bus/blobs/blobs.js";
import type { FILE_OPERATIONS } from "../../../contracts/api/files.js";
import { BureauError, codedError } from "../../../contracts/errors/errors.js";
import { blobsIn } from "../../../contracts/values/json.js";
import { denial } from "../../../engine/permissions/interceptor.js";
import { outcomeOf } from "../../../engine/run/views.js";
import type { Storage } from "../../health/storage.js";
import type { Handlers } from "../../operations/call.js";
import type { VisibleRuns } from "../../operations/visible-runs.js";
import type { Admission } from "../../runtime/admission.js";
import type { ClientFiles } from "../../runtime/client-files.js";

interface FileParts {
  files: ClientFiles;
  blobs: Blobs;
  admission: Admission;
  storage: Storage;
  visible: VisibleRuns;
  /** Hook: an output may name a file that has a grant and a route of its own. */
  isWithheld(blob: string): Promise<boolean>;
}

export function fileHandlers(parts: FileParts): Handlers<typeof FILE_OPERATIONS> {
  const { files, blobs, admission, storage, visible, isWithheld } = parts;
  return {
    async "files.put"(_input, { caller, upload }) {
      const { calls } = caller.grants;
      if (calls.length === 0)
        throw BureauError.from(denial(`roles.${caller.role}.calls`, "an upload needs a grant to use it", { calls }));
      admission.checkRate(caller.name);
      storage.check();
      return files.put(caller.name, await upload());
    },
    async "files.get"({ runId, blob }, call) {
      const { output } = outcomeOf(await visible.get(call.caller, runId));
      if (blobsIn(output).has(blob) && !(await isWithheld(blob))) return blobs.get(blob);
      throw codedError("FILE_NOT_FOUND", "The run's output holds no such file.");
    },
  };
}
