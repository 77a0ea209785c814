// Loaded before a gateway or a worker, as a stand-in for setting its machine's clock, which is also everyone else's.
// On SIGUSR2, the process's wall clock moves to the offset in the file CHAOS_CLOCK. Timers keep their pace, as they would.
import { readFileSync } from "node:fs";

let offsetMs = 0;
process.on("SIGUSR2", () => {
  offsetMs = Number(readFileSync(process.env.CHAOS_CLOCK, "utf8"));
});

const trueNow = Date.now;
Date.now = () => trueNow() + offsetMs;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], subclass),
});
