import type { ParsedInput } from "../../../contracts/api/operations.js";
import type { SIGNAL_OPERATIONS, SignalReceipt } from "../../../contracts/api/signals.js";
import { codedError, hasCode } from "../../../contracts/errors/errors.js";
import { canTake, signalDenial, signalWithKey } from "../../../engine/decide/commands/signals.js";
import { type Run, runIdOf, targetOf } from "../../../engine/run/run.js";
import { maySignal, ownersGranted } from "../../../engine/signals.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Definitions } from "../../control/definitions.js";
import type { Caller, Handlers } from "../../operations/call.js";
import type { RunList } from "../../projections/run-list.js";
import type { Admission } from "../../runtime/admission.js";
import type { ClientFiles } from "../../runtime/client-files.js";
import type { RunHandler } from "../../runtime/run-handler.js";
import type { RunStore } from "../../runtime/run-store.js";

interface SignalParts {
  handler: RunHandler;
  store: RunStore;
  definitions: Definitions;
  control: ControlLog;
  admission: Admission;
  files: ClientFiles;
  runs: RunList;
}

type Address = ParsedInput<"signals.send">;

/** Of the open runs at an address, and of the finished ones, so many are looked at. */
const CANDIDATES_MAX = 50;

export function signalHandlers(parts: SignalParts): Handlers<typeof SIGNAL_OPERATIONS> {
  const { handler, store, definitions, control, admission, files, runs } = parts;

  /** Before any run is looked for, so that a client without the grant learns nothing of them. */
  function admit({ name: client, role, grants }: Caller, signal: string): void {
    if (ownersGranted(grants, signal).length === 0) throw signalDenial(role, signal, grants.signals);
    admission.checkRate(client);
  }

  async function send(
    caller: Caller,
    { runId, name, key, payload }: ParsedInput<"runs.signal">,
  ): Promise<SignalReceipt> {
    await files.check(caller.name, payload);
    const data = { name, by: caller.name };
    const { run, events } = await handler
      .execute(runId, { type: "signal", data, payload: { key, value: payload ?? {} } })
      .catch((error: unknown) => {
        // What is left of a removed run is for its own client.
        throw hasCode(error, "RUN_REMOVED")
          ? codedError("RUN_REMOVED", `Run ${runId} has ended, and was removed.`)
          : error;
      });
    const signal = signalWithKey(run, { ...data, key }) ?? run.signals.at(-1);
    return { runId, signal: name, taken: signal?.takenBy !== undefined, repeated: events.length === 0 };
  }

  /** The run or its latest retry, if that is still there. */
  async function latestOf(runId: string): Promise<Run | undefined> {
    try {
      const { run } = await store.refresh(runId);
      return run && (await handler.latestOf(run));
    } catch (error) {
      if (hasCode(error, "RUN_REMOVED", "RUN_QUARANTINED")) return undefined;
      throw error;
    }
  }

  async function find(caller: Caller, { name, key, runKey, label, client }: Address): Promise<string> {
    if (runKey === undefined && label.length === 0)
      throw codedError("REQUEST_INVALID", "Say which run, by `runKey` or `label`.");
    const clients = client ? [client] : [...control.state.clients.keys()];
    const ids = runKey === undefined ? undefined : clients.map((each) => runIdOf(each, runKey));
    const { open, finished } = await runs.at({ ids, label, client }, CANDIDATES_MAX + 1);
    const found = new Map<string, Run>();
    for (const run of await Promise.all([...open, ...finished].map(latestOf)))
      if (run && maySignal(caller.grants, await definitions.get(run.start.definition), targetOf(run), name))
        found.set(run.id, run);
    const matches = [...found.values()];
    // A repeat belongs to the run that had the first, though another may have its labels by now.
    const repeated = matches.find((run) => signalWithKey(run, { name, by: caller.name, key }));
    const takers = matches.filter((run) => canTake(run, name));
    if (!repeated && (takers.length > 1 || open.length > CANDIDATES_MAX))
      throw codedError(
        "SIGNAL_AMBIGUOUS",
        "More than one open run has this key or these labels, so none was signalled.",
      );
    const run = repeated ?? takers[0] ?? matches[0];
    if (run) return run.id;
    throw codedError("RUN_NOT_FOUND", `No run that this client may send ${name} has this key or these labels.`);
  }

  return {
    "runs.signal"(input, { caller }) {
      admit(caller, input.name);
      return send(caller, input);
    },
    async "signals.send"(input, { caller }) {
      admit(caller, input.name);
      return send(caller, { ...input, runId: await find(caller, input) });
    },
  };
}
