import { setTimeout as sleep } from "node:timers/promises";
import { isBureauError } from "../../contracts/errors/errors.js";

const PAUSE_MS = 300;

/** What the client library throws, without a code, while a broker is lost or a cluster elects a leader. */
export function isOutage(error: unknown): boolean {
  return error instanceof Error && /^(Timeout|Request|NoResponders|JetStream)/.test(error.name);
}

export async function outlastOutage<T>(step: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await step();
    } catch (error) {
      const mayPass = isBureauError(error) ? error.retryable : isOutage(error);
      if (!mayPass) throw error;
      await sleep(PAUSE_MS);
    }
  }
}
