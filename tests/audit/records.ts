import { randomBytes, randomUUID } from "node:crypto";
import { EMPTY_CHAIN, seal } from "../../audit/chain.js";
import { parseLine, statementLine } from "../../audit/lines.js";
import { PartWriter } from "../../audit/part.js";
import { checkpointOf, Signer, signedEvent } from "../../audit/signer.js";
import { leafOf } from "../../audit/tree.js";
import { Verifier } from "../../audit/verify/verifier.js";
import { linesOfSystem } from "../../cli/audit/lines.js";
import { BureauClient } from "../../client/client.js";
import { eventHash } from "../../contracts/events/links.js";
import { hashOf } from "../../contracts/values/json.js";

export const newSigner = () => new Signer(randomBytes(32));

export const runId = (name: string) => hashOf(name).slice(0, 32);

export function verified(lines: string[], trust = {}) {
  const verifier = new Verifier(trust);
  for (const line of lines) verifier.add(line);
  return verifier.finish();
}

export function clientOf(system, name = "auditor", url = system.dev().url) {
  return new BureauClient({ url, token: system.dev().clients[name].token });
}

export async function exported(system, query = {}) {
  const all: string[] = [];
  for await (const lines of linesOfSystem(clientOf(system), query)) all.push(...lines);
  return all;
}

export function chainsIn(lines: string[]) {
  return new Set(lines.flatMap((line) => JSON.parse(line).subject ?? []));
}

export const runsIn = (lines: string[]) => [...chainsIn(lines)].filter((chain) => chain.length === 32).sort();

export function edit(line: string, change) {
  const value = JSON.parse(line);
  change(value);
  return JSON.stringify(value);
}

/** A stand-in for the event stream, in the hands of someone who can sign whatever they like. */
export class Ledger {
  entries = [];
  private seq = 0;
  private through = 0;
  private readonly heads = new Map();

  constructor(public signer = newSigner()) {}

  sealing(chain: string) {
    return { chain, head: this.heads.get(chain) ?? EMPTY_CHAIN, at: 1_750_000_000_000 + this.seq, salt: randomUUID };
  }

  push(events) {
    const { chain } = events[0];
    this.heads.set(chain, events.at(-1));
    this.entries.push({ seq: ++this.seq, chain, events });
    return events[0];
  }

  decide(chain: string, ...texts: string[]) {
    const events = texts.map((text) => ({ type: "run.rated", data: { by: "shop" }, payload: { comment: text } }));
    this.push(seal(events, this.sealing(chain)));
  }

  checkpoint(signer = this.signer) {
    const [after, through] = [this.through, this.seq];
    const leaves = this.entries.filter(({ seq, chain }) => seq > after && chain !== "checkpoints").map(leafOf);
    this.through = through;
    return this.push([checkpointOf({ after, through, leaves }, this.sealing("checkpoints"), signer)]);
  }

  rotate(next: Signer, endorser: Signer | null = this.signer) {
    const rotation = { type: "key.rotated", data: { by: "admin", previous: this.signer.key } };
    this.push([signedEvent(rotation, this.sealing("checkpoints"), next, endorser ?? undefined)]);
    this.signer = next;
  }

  remove(chain: string, { signer = this.signer, ...changes } = {}) {
    const seqs = this.entries.filter((entry) => entry.chain === chain).map(({ seq }) => seq);
    const summary = { client: "shop", workflow: "order", status: "succeeded", startedAt: 0, bodyHash: "" };
    const data = { ...summary, reason: "erasure", by: "admin", seqs, ...changes };
    this.entries = this.entries.filter((entry) => entry.chain !== chain);
    this.push([signedEvent({ type: "run.removed", data }, this.sealing(chain), signer)]);
  }

  /** In two parts. `only` names the runs of a filtered export. */
  export({
    only = undefined,
    redacted = false,
    isShown = ([, chain]) => !only || only.includes(chain),
    attached = [],
    format = 1,
  } = {}) {
    const issuer = { source: "urn:bureau:test", signer: this.signer, at: 1_760_000_000_000 };
    const opening = { format, asOf: this.seq, redacted, filter: only && { run: only } };
    const part = (after: number, through: number) => {
      const writer = new PartWriter(issuer.source, opening, after);
      for (const entry of this.entries.filter(({ seq }) => after < seq && seq <= through))
        if (!only || ["checkpoints", ...only].includes(entry.chain)) writer.add(entry, isShown);
      return writer.seal(issuer, through, through === this.seq);
    };
    const middle = Math.floor(this.seq / 2);
    const definitions = attached.map((body) => statementLine(issuer, "export.definition", body));
    return [
      statementLine(issuer, "export.opened", opening),
      ...definitions,
      ...part(0, middle),
      ...part(middle, this.seq),
    ];
  }
}

/** What an operator who holds the key could do: change a run's events, and make every hash and signature fit. */
export function resigned(lines: string[], change) {
  const parsed = lines.map(parseLine);
  const ledger = new Ledger();
  const ofRuns = parsed.filter(({ event }) => event?.chain.length === 32);
  for (const seq of new Set(ofRuns.map((line) => line.seq))) {
    const events = ofRuns.filter((line) => line.seq === seq).map(({ event }) => event);
    let { hash: prev } = ledger.sealing(events[0].chain).head;
    for (const event of events) {
      change(event);
      Object.assign(event, { prev, sealedHash: event.sealed && hashOf(event.sealed) });
      prev = eventHash(event);
      event.hash = prev;
    }
    ledger.push(events);
  }
  ledger.checkpoint();
  const attached = parsed.filter(({ type }) => type === "export.definition").map(({ body }) => body);
  return { lines: ledger.export({ attached }), key: ledger.signer.key };
}
