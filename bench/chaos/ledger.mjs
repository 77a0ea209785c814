import { openSync, readSync } from "node:fs";

/** Follows the file in which the skills note their effects. */
export class Ledger {
  #counts = new Map();
  #buffer = Buffer.alloc(2 ** 20);
  #rest = "";
  #file;

  constructor(path) {
    this.#file = openSync(path, "r");
  }

  /** How often each line, such as "pay order-7", stands in it by now. */
  read() {
    for (let bytes = readSync(this.#file, this.#buffer); bytes > 0; bytes = readSync(this.#file, this.#buffer)) {
      const lines = (this.#rest + this.#buffer.toString("latin1", 0, bytes)).split("\n");
      this.#rest = lines.pop();
      for (const line of lines) this.#counts.set(line, (this.#counts.get(line) ?? 0) + 1);
    }
    return this.#counts;
  }
}
