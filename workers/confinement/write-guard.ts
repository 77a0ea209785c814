import { AsyncResource } from "node:async_hooks";
import fs from "node:fs";
import { isFenced, lapseOfCaller, pastFence } from "./fence.js";
import type { Refusal } from "./terms.js";
import { refuse, wrap } from "./wrap.js";

/** Removing is left free, so that a stopped skill gives its locks back and clears its scratch files. */
const WRITES = [
  ...["open", "write", "writev", "writeFile", "appendFile", "truncate", "ftruncate"],
  ...["copyFile", "cp", "rename", "link", "symlink"],
];
const { O_WRONLY, O_RDWR } = fs.constants;

function isEffect(name: string, [target, flags]: unknown[]): boolean {
  // Standard output and error hold only logs.
  if (name !== "open") return name.endsWith("truncate") || (target !== 1 && target !== 2);
  return typeof flags === "number"
    ? (flags & (O_WRONLY | O_RDWR)) !== 0
    : /[wa+]/.test(typeof flags === "string" ? flags : "");
}

/** Keeps a task whose lease has lapsed from starting to write a file. A write that has begun ends, lest it tear one. */
export function guardWrites(onRefusal: (refusal: Refusal) => void): void {
  function guard<Self>(
    owner: object,
    method: string,
    fail: (lapse: Refusal, args: unknown[], self: Self) => unknown,
  ): void {
    wrap<Self>(owner, [method], (proceed, args, self) => {
      if (!isFenced() || !isEffect(method.replace("Sync", ""), args)) return proceed(args);
      const lapse = lapseOfCaller();
      if (lapse) {
        onRefusal(lapse);
        return fail(lapse, args, self);
      }
      const bound = args.map((arg) => (typeof arg === "function" ? AsyncResource.bind(arg as () => void) : arg));
      return pastFence(() => proceed(bound));
    });
  }
  const reject = (lapse: Refusal): Promise<never> => Promise.reject(lapse);
  for (const name of WRITES) {
    guard(fs, name, refuse);
    guard(fs, `${name}Sync`, refuse);
    guard(fs.promises, name, reject);
  }
  // Other tasks may share a stream, so it stays sound. Only a pipe has no caller to throw to.
  guard<fs.WriteStream>(fs.WriteStream.prototype, "write", (lapse, args, stream) => {
    if (stream.listenerCount("unpipe") > 0) stream.destroy(lapse);
    else refuse(lapse, args);
    return false;
  });
  // Node does not export the class of file handles.
  let handles: object | undefined;
  wrap(fs.promises, ["open"], async (proceed, args) => {
    const handle = await proceed(args);
    if (!handles) {
      handles = Object.getPrototypeOf(handle) as object;
      for (const name of WRITES) guard(handles, name, reject);
    }
    return handle;
  });
}
