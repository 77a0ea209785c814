import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const PAUSE_MS = 250;
const CHECK_MS = { every: 500, timeout: 2000 };

/** A load balancer in front of the gateways. While one is ready, it sends nothing to one that is not. */
export class Balancer {
  #turn = 0;
  #backends;

  constructor(fleet, signal) {
    this.keyring = fleet.keyring;
    this.signal = signal;
    this.#backends = fleet.gateways.map((gateway) => ({
      gateway,
      agent: new Agent({ keepAlive: true }),
      isReady: true,
    }));
    for (const backend of this.#backends) this.#check(backend).catch(() => {});
  }

  /** Asks one gateway, once. Gives nothing if it does not answer. */
  ask(gateway, client, method, path, body, { agent = false, timeout = CHECK_MS.timeout } = {}) {
    const url = gateway.running?.url;
    const headers = client && { authorization: `Bearer ${this.keyring.client(client).token}` };
    return new Promise((resolve, reject) => {
      const sent = request(url + path, { method, headers, agent, timeout }, (response) =>
        json(response).then((answer) => resolve({ ...answer, ok: response.statusCode < 300 }), reject),
      );
      sent.on("error", reject).on("timeout", () => sent.destroy());
      sent.end(JSON.stringify(body));
    }).catch(() => undefined);
  }

  readiness(gateway) {
    return this.ask(gateway, undefined, "GET", "/ready");
  }

  /** Gives a function that asks until it has an answer that asking again would not change. */
  callerFor(client) {
    return async (method, path, body) => {
      for (; ; await sleep(PAUSE_MS, undefined, { signal: this.signal })) {
        const ready = this.#backends.filter(({ isReady }) => isReady);
        const choices = ready.length > 0 ? ready : this.#backends;
        const { gateway, agent } = choices[this.#turn++ % choices.length];
        const answer = await this.ask(gateway, client, method, path, body, { agent, timeout: 30_000 });
        if (answer && (answer.ok || !answer.retryable)) return answer;
      }
    };
  }

  async #check(backend) {
    for (; ; await sleep(CHECK_MS.every, undefined, { signal: this.signal })) {
      const wasReady = backend.isReady;
      backend.isReady = (await this.readiness(backend.gateway))?.ok === true;
      // After a second bad check, the requests that wait there go to another.
      if (!wasReady && !backend.isReady && this.#backends.some(({ isReady }) => isReady)) backend.agent.destroy();
    }
  }
}
