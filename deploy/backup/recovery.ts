import type { NatsConnection } from "@nats-io/transport-node";
import { Streams } from "../../bus/connection/streams.js";
import type { ControlEvent } from "../../contracts/events/control-events.js";
import { servedVersions } from "../../engine/registry.js";
import { recordRecovery } from "../../gateway/health/recovery.js";
import { Deployer } from "../apply.js";

const BY = "bureau restore";

/**
 * Puts all that the backup had accepted in doubt, and pauses the roles that serve `once` skills, which it returns.
 * It must end before any gateway or worker starts.
 */
export async function recover(nc: NatsConnection): Promise<string[]> {
  const { control } = await Deployer.open(nc);
  await recordRecovery(await Streams.open(nc), control, { by: BY, cause: "restore", vanished: [] });
  const served = servedVersions(control.team.manifest, "*").filter(({ skill }) => skill.effect === "once");
  const roles = [...new Set(served.map(({ role }) => role))];
  const payload = { reason: "Restored from a backup. Check what happened after it, then resume." };
  await control.change(() =>
    roles.map((role): ControlEvent => ({ type: "role.paused", data: { by: BY, role }, payload })),
  );
  return roles;
}
