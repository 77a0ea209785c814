/*
 * A skill may give up its slot only while its code can do nothing but wait. Having made a wait does not show that: the
 * wait may have lost a race, or be kept for later. So these promises note how they are used, by what the language
 * specifies. `await` reads a promise's `constructor`. A combinator such as `Promise.race` reads it too, and then calls
 * `then` with native functions, of which those that settle the whole group are the same for all its members.
 */

type Handler = ((value: never) => unknown) | null | undefined;

/** The functions that have settled a group. */
const spent = new WeakSet<object>();

function isNative(handler: Handler): handler is NonNullable<Handler> {
  return typeof handler === "function" && Function.prototype.toString.call(handler).includes("[native code]");
}

/** What code has done with one promise, and with those that it chained to it. */
export class Watch {
  awaits = 0;
  groups: object[][] = [];
  isChained = false;

  constructor(readonly onUse: () => void) {}

  /** Some code goes on only when it settles. */
  get isBlocking(): boolean {
    return this.awaits > 0 || this.groups.some((group) => !group.some((settle) => spent.has(settle)));
  }

  /** Every race that it was in is over. */
  get isLeft(): boolean {
    return this.groups.length > 0 && !this.isBlocking;
  }
}

interface Watching {
  watch: Watch;
  /** Its `constructor` was just read, by an `await` unless `then` comes next. */
  wasRead: boolean;
}

const watchings = new WeakMap<object, Watching>();

function spending<Value>(settle: (value: never) => unknown): (value: Value) => unknown {
  return (value) => {
    spent.add(settle);
    return settle(value as never);
  };
}

const WATCHED: object = Object.create(Promise.prototype, {
  constructor: {
    get(this: object): PromiseConstructor {
      const watching = watchings.get(this);
      if (!watching) return Promise;
      watching.wasRead = true;
      watching.watch.awaits += 1;
      watching.watch.onUse();
      return Promise;
    },
  },
  then: {
    value(this: Promise<never>, onValue: Handler, onError: Handler): Promise<unknown> {
      const watching = watchings.get(this) as Watching;
      const { watch } = watching;
      const isMember = isNative(onValue) && isNative(onError);
      const awaits = watch.awaits - Number(isMember && watching.wasRead);
      const handlers = isMember ? [spending(onValue), spending(onError)] : [onValue, onError as never];
      const chained = Promise.prototype.then.apply(this, handlers as never);
      watching.wasRead = false;
      watch.awaits = awaits;
      if (isMember) watch.groups = [...(watch.isLeft ? [] : watch.groups), [onValue, onError]];
      else watch.isChained = true;
      return watched(chained, watch);
    },
  },
});

/** Its failure is never unhandled, since code that awaits several in turn never looks at the rest once one has failed. */
export function watched<Value>(promise: Promise<Value>, watch: Watch): Promise<Value> {
  promise.catch(() => {});
  watchings.set(promise, { watch, wasRead: false });
  return Object.setPrototypeOf(promise, WATCHED);
}
