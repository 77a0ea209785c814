type Method = (...args: never[]) => unknown;

/** Puts `around` in the place of each of these methods that exists. `proceed` calls the original. */
export function wrap<Self = unknown>(
  owner: object,
  names: string[],
  around: (proceed: (args: unknown[]) => unknown, args: unknown[], self: Self) => unknown,
): void {
  const methods = owner as Record<string, Method | undefined>;
  for (const name of names) {
    const original = methods[name];
    if (typeof original !== "function") continue;
    // A proxy keeps what hangs on the function, such as the form that `promisify` looks for.
    methods[name] = new Proxy(original, {
      apply: (target, self, args) => around((given) => Reflect.apply(target, self, given), args, self),
    });
  }
}

/** Fails as Node's own functions do: through the callback where there is one. */
export function refuse(error: Error, args: unknown[]): void {
  const callback = args.at(-1);
  if (typeof callback !== "function") throw error;
  process.nextTick(callback, error);
}
