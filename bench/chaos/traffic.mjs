import { setTimeout as sleep } from "node:timers/promises";
import { median } from "../speed/workload.mjs";

const IN_FLIGHT = 200;
/** A run that takes longer, as one under review does, makes way for a new one, up to `OPEN_MAX` in all. */
const PATIENCE_MS = 3000;
const OPEN_MAX = 1500;
/** The load counts as carried once runs end at this share of their usual rate, for one window. */
const CARRIED = { share: 0.75, windowMs: 2000 };

/** Of 20 orders, 8 are purchases, 6 are bookings and 6 are errands. A purchase or a booking in 7 is doomed. */
function orderOf(at) {
  const turn = Math.floor(at / 2) % 20;
  const workflow = turn < 8 ? "purchase" : turn < 14 ? "booking" : "errand";
  return { workflow, input: { order: `order-${at}`, doomed: turn === 7 || turn === 8 } };
}

/** The shop's orders, half over NATS and half over HTTP, and the rate at which they end. */
export class Traffic {
  /** By key. An order gets its `outcome` when the shop hears it. */
  orders = new Map();
  #open = new Set();
  #endedAt = [];
  #calmRates = [];
  #inFlight = 0;
  #wake = () => {};

  constructor(shop, fail) {
    this.shop = shop;
    this.fail = fail;
  }

  get ended() {
    return this.#endedAt.length;
  }

  /** Runs a second between faults: the median of late, since a backlog that drains is faster. */
  get usualRate() {
    return median(this.#calmRates.slice(-5));
  }

  /** Resolves when the last has ended. */
  async sendWhile(goesOn) {
    while (goesOn()) {
      if (this.#inFlight < IN_FLIGHT && this.#open.size < OPEN_MAX) this.send(orderOf(this.orders.size));
      else
        await new Promise((resolve) => {
          this.#wake = resolve;
        });
    }
    await Promise.all(this.#open);
  }

  send(submission) {
    const key = submission.input.order;
    const order = { ...submission };
    const route = this.orders.set(key, order).size % 2 ? "overHttp" : "overNats";
    let timer;
    const makeWay = () => {
      if (timer) this.#inFlight--;
      timer = clearTimeout(timer);
      this.#wake();
    };
    timer = setTimeout(makeWay, PATIENCE_MS);
    this.#inFlight++;
    const flight = this.shop[route](key, submission)
      .then((outcome) => {
        order.outcome = outcome && { status: outcome.status, code: outcome.error?.code };
        this.#endedAt.push(performance.now());
      }, this.fail)
      .finally(() => {
        this.#open.delete(flight);
        makeWay();
      });
    this.#open.add(flight);
    return flight;
  }

  /** Lets a window pass with no fault, and notes its rate. */
  async measureCalm() {
    await sleep(CARRIED.windowMs);
    this.#calmRates.push(this.#rateFrom(performance.now() - CARRIED.windowMs));
  }

  /**
   * Seconds from `since` until the load is carried again, or nothing if that takes more than `limitMs`.
   * A fault may take a while to bite, so it watches for `watchMs` at least, and a relapse counts.
   */
  async recovery(since, watchMs, limitMs) {
    const { share, windowMs } = CARRIED;
    const isEnough = (from, ms) => this.#rateFrom(from, ms) >= Math.max(1, share * this.usualRate);
    for (let atMs = 0, carriedAtMs; atMs < watchMs + limitMs; atMs += 250) {
      const from = since + atMs;
      await sleep(Math.max(0, from + windowMs - performance.now()));
      if (!isEnough(from, windowMs)) carriedAtMs = undefined;
      // Each half must do, since one burst can fill a window.
      else if (isEnough(from, windowMs / 2) && isEnough(from + windowMs / 2, windowMs / 2)) carriedAtMs ??= atMs;
      if (carriedAtMs !== undefined && atMs + windowMs >= watchMs) return carriedAtMs / 1000;
    }
  }

  /** The runs that ended in each whole second since then. */
  ratesSince(since) {
    const length = Math.floor((performance.now() - since) / 1000);
    return Array.from({ length }, (_, second) => this.#rateFrom(since + second * 1000, 1000));
  }

  #rateFrom(from, ms = CARRIED.windowMs) {
    const lastBefore = (time) => this.#endedAt.findLastIndex((at) => at < time);
    return ((lastBefore(from + ms) - lastBefore(from)) * 1000) / ms;
  }
}
