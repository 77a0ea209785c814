import fc from "fast-check";

export const HOUR = 3_600_000;
const hours = fc.integer({ min: 1, max: 6 });
const signal = fc.constantFrom("a", "b");
const kind = fc.constantFrom(1, 2);
const node = (op, fields = {}) => fc.record({ op: fc.constant(op), ...fields }, { noNullPrototype: true });

const waitFor = node("waitFor", {
  signal,
  kind: fc.option(kind, { freq: 2 }),
  hours,
  onTimeout: fc.constantFrom("continue", "fail"),
});
const leaf = fc.oneof(
  waitFor,
  waitFor,
  node("sleep", { hours }),
  node("call", { skill: fc.constantFrom("pay", "save", "refuse") }),
  node("review", { hours }),
  node("again"),
);

function tree(depth) {
  if (depth === 0) return leaf;
  const part = tree(depth - 1);
  const parts = fc.array(part, { minLength: 2, maxLength: 3 });
  return fc.oneof(
    { withCrossShrink: true },
    leaf,
    node("sequence", { parts }),
    node("loop", { part, times: fc.integer({ min: 2, max: 3 }) }),
    node("try", { part }),
    node("race", { parts: fc.array(leaf, { minLength: 2, maxLength: 3 }) }),
    node("race", { parts }),
    fc.constantFrom("all", "any", "allSettled").chain((op) => node(op, { parts })),
  );
}

export const programs = fc.array(tree(2), { minLength: 1, maxLength: 4 });

export const timelines = fc.array(
  fc.oneof(
    node("signal", { signal, kind }),
    node("signal", { signal, kind }),
    node("advance", { hours }),
    node("answer"),
    node("review", { action: fc.constantFrom("approve", "reject") }),
  ),
  { maxLength: 14 },
);

/** Runs a program as a skill's code. `trace` gets all that the code learns, and `waits` what it has asked for. */
export async function interpret(program, ctx, { trace, waits }) {
  const losers = [];
  const note = (path, value) => {
    trace.push({ path, value, now: ctx.now(), dice: ctx.random() });
    return value;
  };
  const noted = (path, promise) =>
    promise.then(
      (value) => note(path, value ?? null),
      (error) => {
        note(path, error.code);
        throw error;
      },
    );
  const caught = async (part, path) => {
    try {
      return await start(part, path);
    } catch (error) {
      return error.code ?? error.name;
    }
  };
  const inTurn = async (parts, path, run = start) => {
    const values = [];
    for (const [n, part] of parts.entries()) values.push(await run(part, `${path}.${n}`));
    return values;
  };
  const combine = async ({ op, parts }, path) => {
    const members = parts.map((part, n) => start(part, `${path}.${n}`));
    try {
      return await Promise[op](members);
    } finally {
      for (const wait of waits) if (members.includes(wait.promise)) wait.isAwaited = false;
      if (op === "race") losers.push(...members);
    }
  };
  const again = async () => {
    const promise = losers.shift();
    for (const wait of waits) if (wait.promise === promise) wait.isAwaited = true;
    return await promise;
  };

  function start(part, path) {
    const timeout = part.hours * HOUR;
    switch (part.op) {
      case "call":
        return noted(path, ctx.call(part.skill, { path, after: trace.length, now: ctx.now(), dice: ctx.random() }));
      case "sleep":
        return noted(path, ctx.sleep(timeout));
      case "review":
        return noted(
          path,
          ctx.review({ message: path, expiresAfter: timeout }).then(({ approved }) => approved),
        );
      case "waitFor": {
        const { signal, kind, onTimeout } = part;
        const promise = noted(path, ctx.waitFor(signal, { timeout, onTimeout, ...(kind && { match: { kind } }) }));
        waits.push({ path, signal, kind, promise, isAwaited: true });
        return promise;
      }
      case "again":
        return again();
      case "sequence":
        return inTurn(part.parts, path);
      case "loop":
        return inTurn(Array(part.times).fill(part.part), path);
      case "try":
        return caught(part.part, path);
      default:
        return combine(part, path);
    }
  }

  const values = await inTurn(program, "", caught);
  return JSON.parse(JSON.stringify(values, (key, value) => (key === "reason" ? (value.code ?? value.name) : value)));
}
