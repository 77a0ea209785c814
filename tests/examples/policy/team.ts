import { join } from "node:path";
import { importTeamModule } from "../../../team/source/modules.js";
import { ROOT } from "../../support/system.js";

export const TEAM = "examples/policy";

/** A module of the team, loaded as Bureau loads it. */
export const teamModule = (name) => importTeamModule(join(ROOT, TEAM, name));
