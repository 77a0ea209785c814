import type { FlagReason } from "../../../../contracts/api/pinned-answers.js";
import { hasKnowledge } from "../../../../contracts/team/manifest.js";
import { hashOf } from "../../../../contracts/values/json.js";
import { steadyNow } from "../../../../telemetry/steady-clock.js";
import type { Job } from "../../../runtime/jobs.js";
import type { PatrolParts } from "../patrol/patrol-parts.js";
import type { PinnedAnswers } from "./pinned-answers.js";

const LOOK_MS = 5000;

const HAPPENED: Record<FlagReason, string> = {
  changed: "has changed",
  amended: "has been amended",
  expired: "has expired",
  deprecated: "is deprecated",
  deleted: "is deleted",
};

/** Looks when the catalog or the day has changed. An alert's id names its flag, so all gateways raise the same one. */
export function flagAlerts(
  parts: Pick<PatrolParts, "catalog" | "control" | "raise"> & { pinnedAnswers: PinnedAnswers },
): Job {
  const { catalog, control, raise, pinnedAnswers } = parts;
  let [lookAt, seen, raised] = [0, "", new Set<string>()];
  return async () => {
    if (steadyNow() < lookAt || !hasKnowledge(control.team.manifest)) return;
    lookAt = steadyNow() + LOOK_MS;
    await catalog.refresh();
    const now = `${catalog.revision} ${pinnedAnswers.today}`;
    if (now === seen || !catalog.live().some(({ pinnedAnswer }) => pinnedAnswer?.restsOn.length)) return;
    const shelf = await pinnedAnswers.shelf();
    const standing = new Set<string>();
    for (const { entry } of shelf.all().filter(({ entry }) => entry.state === "active" && !shelf.lapseAt(entry.path)))
      for (const basis of entry.pinnedAnswer.restsOn) {
        const reason = await shelf.flagOf(basis);
        if (!reason) continue;
        const id = `pinned:${hashOf(entry.path, basis, reason).slice(0, 32)}`;
        const message = `The pinned answer ${entry.path} rests on ${basis.path}, which ${HAPPENED[reason]}. Confirm, edit or remove it.`;
        const kind = "pinned_answer_flagged";
        if (!raised.has(id))
          await raise({ format: 1, id, at: Date.now(), kind, cause: `${kind}:${basis.path}`, message });
        standing.add(id);
      }
    [seen, raised] = [now, standing];
  };
}
