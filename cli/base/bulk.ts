import type { Command } from "commander";
import { codedError, type Failure, toFailure } from "../../contracts/errors/errors.js";
import { describeFailure, print } from "./output.js";

/** The things named, or with `--all` those that `list` finds. */
export async function chosen(
  named: string[],
  all: boolean | undefined,
  list: () => Promise<string[]>,
): Promise<string[]> {
  if (Boolean(all) === named.length > 0) throw codedError("USAGE", "Name what to act on, or give --all, but not both.");
  return all ? list() : named;
}

/** Acts on each thing, goes on past a failure, and reports them all. */
export async function forEachOf<T extends object>(
  command: Command,
  ids: string[],
  act: (id: string) => Promise<T>,
  describe: (result: T) => string,
): Promise<void> {
  type Done = { id: string; ok: true; result: T } | { id: string; ok: false; error: Failure };
  const { default: map } = await import("p-map");
  const attempt = (id: string): Promise<Done> =>
    act(id).then(
      (result) => ({ id, ok: true, result }),
      (error: unknown) => ({ id, ok: false, error: toFailure(error) }),
    );
  const results = await map(ids, attempt, { concurrency: 8 });
  const error = results.find((done) => !done.ok)?.error;
  const lines = results.map((done) => `${done.id}  ${done.ok ? describe(done.result) : describeFailure(done.error)}`);
  print(command, { ok: !error, error, results }, () => lines.join("\n") || "Nothing matched.");
}
