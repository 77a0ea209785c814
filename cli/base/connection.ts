import { existsSync, readFileSync } from "node:fs";
import type { Command } from "commander";
import { BureauClient } from "../../client/client.js";
import type { Contract } from "../../client/types.js";
import { BureauError, codedError } from "../../contracts/errors/errors.js";
import { own } from "../../contracts/values/json.js";
import { type DevFile, devFileIn } from "../../deploy/dev/dev-file.js";
import { dataDirOf, requiredVariable, variable } from "./environment.js";
import { type GlobalOptions, globalsOf } from "./output.js";

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** `--data` and `--as` ask for a local system, even where the environment names another. */
export function isRemote({ data, as }: GlobalOptions): boolean {
  return variable("BUREAU_URL") !== undefined && data === undefined && as === undefined;
}

export function readDevFile(options: GlobalOptions): DevFile {
  const dataDir = dataDirOf(options);
  const file = devFileIn(dataDir);
  const dev: DevFile | undefined = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
  if (dev && isAlive(dev.pid)) return dev;
  const advice = "Start it with `bureau dev`, name its folder with --data, or set BUREAU_URL and BUREAU_TOKEN.";
  throw codedError("NOT_RUNNING", `Bureau is not running on ${dataDir}. ${advice}`);
}

export function clientNamed({ url, clients }: DevFile, name: string, patienceMs?: number): BureauClient {
  const token = own(clients, name)?.token;
  if (token) return new BureauClient({ url, token, patienceMs });
  throw codedError(
    "CLIENT_NOT_FOUND",
    `There is no token for ${name} here, only for ${Object.keys(clients).join(", ")}.`,
  );
}

export function connect(command: Command, patienceMs?: number): BureauClient {
  const options = globalsOf(command);
  if (isRemote(options)) {
    return new BureauClient({
      url: variable("BUREAU_URL") ?? "",
      token: requiredVariable("BUREAU_TOKEN", "a client's token"),
      patienceMs,
    });
  }
  return clientNamed(readDevFile(options), options.as ?? "admin", patienceMs);
}

/** Runs a skill or workflow for its output, and throws its error if it has none. */
export async function outputOf<Target extends string>(
  client: BureauClient,
  target: Target,
  input: Contract<never, Target>["input"],
): Promise<Contract<never, Target>["output"]> {
  const { runId, status, output, error, waitingFor } = await client.run(target, input);
  if (status === "succeeded") return output;
  if (error) throw BureauError.from({ ...error, details: { ...error.details, runId } });
  throw codedError("NEEDS_REVIEW", waitingFor.map(({ message }) => message).join(" "), { details: { runId } });
}
