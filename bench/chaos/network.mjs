import { once } from "node:events";
import { connect, createServer } from "node:net";

const HOST = "127.0.0.1";

/**
 * Loopback proxies between named processes. A cut is silent, as when packets are dropped: nothing arrives, not even
 * a close, and no new connection opens. As under TCP, what was sent meanwhile arrives late, once the cut has healed.
 */
export class Network {
  #servers = [];
  #connections = new Set();
  #held = [];
  #isCut = () => false;
  /** Connections that are turned away at once, which steers a client to another broker. */
  refuses = () => false;

  /** How many writes, closes and new connections wait behind the cut. */
  get held() {
    return this.#held.length;
  }

  /** Gives the port by which `from` reaches `to`, which listens on `port`. */
  async link(from, to, port) {
    const server = createServer({ noDelay: true }, (near) => this.#accept({ from, to, near }, port));
    this.#servers.push(server);
    await once(server.listen(0, HOST), "listening");
    return server.address().port;
  }

  /** `isCut(sender, receiver)` replaces the cut in force. */
  cut(isCut) {
    this.#isCut = isCut;
  }

  heal() {
    this.#isCut = () => false;
    for (const deliver of this.#held.splice(0)) deliver();
  }

  /** Whom `name` has a connection to. */
  peersOf(name) {
    return [...this.#connections].filter(({ from, far }) => from === name && far).map(({ to }) => to);
  }

  /** Ends the connections of `name` at both ends, with all that they hold, as a machine that has restarted does. */
  reset(name) {
    for (const { from, to, near, far } of this.#connections)
      if (from === name || to === name) for (const socket of [near, far]) socket?.destroy();
  }

  close() {
    for (const { from } of this.#connections) this.reset(from);
    for (const server of this.#servers) server.close();
  }

  #accept(connection, port) {
    const { from, to, near } = connection;
    near.on("error", () => {});
    if (this.refuses(from, to)) return near.destroy();
    this.#connections.add(connection);
    near.on("close", () => connection.far || this.#connections.delete(connection));
    const open = () => {
      if (near.destroyed) return;
      const far = connect({ host: HOST, port, noDelay: true }).on("error", () => {});
      connection.far = far;
      this.#forward(near, far, () => this.#isCut(from, to));
      this.#forward(far, near, () => this.#isCut(to, from));
      for (const socket of [near, far])
        socket.on("close", () => near.closed && far.closed && this.#connections.delete(connection));
    };
    if (this.#isCut(from, to) || this.#isCut(to, from)) this.#held.push(open);
    else open();
  }

  #forward(source, target, isCut) {
    const pass = (deliver) => (isCut() ? this.#held.push(deliver) : deliver());
    source.on("data", (bytes) => pass(() => target.writable && target.write(bytes)));
    source.on("close", () => pass(() => target.destroySoon()));
  }
}
