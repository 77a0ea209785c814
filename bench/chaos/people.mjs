import { setTimeout as sleep } from "node:timers/promises";
import { jetstream } from "@nats-io/jetstream";
import { headers } from "@nats-io/transport-node";

const PAUSE_MS = 250;
const PUBLISH_MS = 2000;
/** A reviewer looks in the ledger only when a worker that is still alive has had time to write to it: a lease's length. */
const REVIEW_AFTER_MS = 6000;

const hasEnded = ({ status }) => ["succeeded", "failed", "cancelled"].includes(status);

/** An upstream system. It repeats a submission only until it is accepted, so a lost run stays lost. */
export class Shop {
  accepted = new Set();
  deadLetters = new Set();
  /** The runs that HTTP has accepted, in order. */
  runIds = [];
  #waiting = new Map();
  #answeredAt = performance.now();

  constructor(nc, http, signal) {
    this.nc = nc;
    this.js = jetstream(nc, { timeout: PUBLISH_MS });
    this.http = http;
    this.signal = signal;
    nc.subscribe("bureau.done.shop", { queue: "bureau", callback: (error, message) => error || this.#hear(message) });
  }

  #hear(message) {
    const outcome = message.json();
    message.respond();
    if (outcome.error?.code === "DEAD_LETTER") this.#retry(outcome).catch(() => {});
    else if (hasEnded(outcome)) this.#waiting.get(outcome.key)?.(outcome);
  }

  #retry({ runId }) {
    this.deadLetters.add(runId);
    return this.http("POST", `/v1/runs/${runId}/retry`, {});
  }

  async overNats(key, submission) {
    const outcome = new Promise((resolve) => this.#waiting.set(key, resolve)).finally(() => this.#waiting.delete(key));
    const sent = headers();
    sent.set("Idempotency-Key", key);
    const publish = () => this.js.publish("bureau.submit.shop", JSON.stringify(submission), { headers: sent });
    while (!(await publish().catch(() => false))) {
      this.#tryAnotherServer();
      await sleep(PAUSE_MS, undefined, { signal: this.signal });
    }
    this.#answeredAt = performance.now();
    this.accepted.add(key);
    return outcome;
  }

  /** A server that is cut off from its cluster keeps its clients, and stores nothing for them. */
  #tryAnotherServer() {
    if (!this.nc.info?.cluster || performance.now() - this.#answeredAt < PUBLISH_MS) return;
    this.#answeredAt = performance.now();
    this.nc.reconnect().catch(() => {});
  }

  async overHttp(key, submission) {
    let run = await this.http("POST", "/v1/runs", { ...submission, key });
    if (!run.ok) throw new Error(`${key} was refused: ${run.detail}`);
    this.accepted.add(key);
    this.runIds.push(run.runId);
    while (run.ok && (!hasEnded(run) || run.error?.code === "DEAD_LETTER")) {
      if (run.status === "needs_human_review") await sleep(1000, undefined, { signal: this.signal });
      run = await (hasEnded(run) ? this.#retry(run) : this.http("GET", `/v1/runs/${run.runId}?wait=20`));
    }
    if (!run.ok) console.error(`${key} was accepted, and now gives ${run.code}`);
    return run.ok ? run : undefined;
  }
}

/** Says from the ledger whether a doubtful effect happened, and has everything else tried again. */
export async function review(http, ledger, verdicts, signal) {
  for (; ; await sleep(1000, undefined, { signal })) {
    const { reviews } = await http("GET", "/v1/reviews?limit=1000");
    const ripe = reviews.filter(({ requestedAt }) => Date.now() - Date.parse(requestedAt) > REVIEW_AFTER_MS);
    const counts = ledger.read();
    const decide = async ({ id, reason, source, input }) => {
      const hasHappened = reason === "unknown_outcome" && counts.has(`${source.skill.split("@")[0]} ${input.order}`);
      const action = hasHappened ? "approve" : "retry";
      const verdict = `${reason}: ${action}`;
      if ((await http("POST", `/v1/reviews/${id}`, { action })).ok) verdicts[verdict] = (verdicts[verdict] ?? 0) + 1;
    };
    await Promise.all(ripe.map(decide));
  }
}
