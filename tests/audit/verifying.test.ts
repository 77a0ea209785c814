import { createHash, createPublicKey, verify } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { seal } from "../../audit/chain.js";
import { eventLine, parseLine } from "../../audit/lines.js";
import { checkpointOf } from "../../audit/signer.js";
import { leafOf } from "../../audit/tree.js";
import { linesOfFile } from "../../cli/audit/lines.js";
import { readHeld, readKey } from "../../cli/audit/trust.js";
import { verifyLines } from "../../cli/audit/verify.js";
import { eventHash } from "../../contracts/events/links.js";
import { hashOf } from "../../contracts/values/json.js";
import { edit, Ledger, newSigner, runId, verified } from "./records.js";

const [A, B, C] = ["a", "b", "c"].map(runId);

function history(ledger = new Ledger(), secondOfB = "退款 120 元") {
  ledger.decide("control", "deploy");
  ledger.decide(A, "a1", "a2");
  ledger.decide(B, "b1", secondOfB, "b3");
  ledger.decide(A, "a3");
  const first = ledger.checkpoint();
  ledger.decide(C, "c1");
  ledger.decide(B, "b4", "b5");
  ledger.decide(C, "c2");
  const last = ledger.checkpoint();
  return { ledger, first, last, keys: [ledger.signer.key] };
}

const { ledger, first, last, keys } = history();
const whole = ledger.export();
const indexOf = (chain: string, n: number, lines = whole) =>
  lines.findIndex((line) => JSON.parse(line).id === `${chain}.${n}`);
const findingsIn = (lines: string[], trust = {}) => verified(lines, { keys, ...trust }).findings;
const without = (lines: string[], ...ids: string[]) =>
  lines.filter((line) => !ids.some((id) => JSON.parse(line).id.startsWith(id)));

const kinds = {
  whole,
  redacted: ledger.export({ redacted: true }),
  filtered: ledger.export({ only: [A, B] }),
};

describe.each(Object.entries(kinds))("a %s export", (_name, lines) => {
  test("verifies as it is", () => {
    expect(verified(lines, { keys })).toMatchObject({ ok: true, checkpoints: 2, findings: [] });
  });

  test("fails with any line removed, repeated or swapped with the next, or cut at any line", () => {
    for (const [at, line] of lines.entries()) {
      const changed = {
        removed: lines.toSpliced(at, 1),
        repeated: lines.toSpliced(at, 0, line),
        swapped: at > 0 ? lines.toSpliced(at - 1, 2, line, lines[at - 1]) : [],
        cut: lines.slice(0, at),
        torn: [...lines.slice(0, at), line.slice(0, -9)],
      };
      for (const [how, each] of Object.entries(changed))
        expect(verified(each, { keys }).ok, `${how} ${at}`).toBe(false);
    }
  });

  test("names the line when any value on it is changed, dropped or added", () => {
    const changesOf = (value) =>
      typeof value !== "object"
        ? [typeof value === "string" ? `${value.slice(0, -1)}${value.endsWith("1") ? 2 : 1}` : value + 1]
        : Object.entries(value).flatMap(([name, inner]) =>
            changesOf(inner).map((change) => Object.assign(structuredClone(value), { [name]: change })),
          );
    // One line of each kind.
    for (const at of [0, indexOf(B, 2, lines), indexOf("checkpoints", 1, lines), lines.length - 1]) {
      const given = JSON.parse(lines[at]);
      const dropped = Object.keys(given).map((name) => ({ ...given, [name]: undefined }));
      const added = [
        { ...given, note: "x" },
        ...["note", "data", "covers"].map((name) => ({ ...given, data: { ...given.data, [name]: "x" } })),
      ];
      for (const changed of [...changesOf(given), ...dropped, ...added].map((each) => JSON.stringify(each))) {
        const findings = findingsIn(lines.with(at, changed));
        // Only the seal covers a checkpoint's own place in the stream.
        const isMoved = given.subject === "checkpoints" && JSON.parse(changed).data?.seq === given.data.seq + 1;
        const near = isMoved ? findings : findings.filter(({ line }) => Math.abs(line - at - 1) <= 1);
        expect(near, changed).not.toEqual([]);
      }
    }
  });
});

describe("each kind of tampering is located", () => {
  test("an edited payload", () => {
    const at = indexOf(B, 2);
    expect(findingsIn(whole.with(at, whole[at].replace("120", "920")))).toEqual([
      { kind: "edited", message: "Its payload was changed.", line: at + 1, seq: 3, chain: B, n: 2 },
    ]);
  });

  test("a payload dropped from a full export", () => {
    const at = indexOf(B, 2);
    const dropped = edit(whole[at], ({ data }) => delete data.sealed);
    expect(findingsIn(whole.with(at, dropped))).toMatchObject([{ kind: "edited", chain: B, n: 2 }]);
  });

  test.each([
    [2, 3],
    [5, 5],
  ])("event %i edited, with its own hash made to fit", (n, foundAt) => {
    const at = indexOf(B, n);
    const { seq, event, source } = parseLine(whole[at]);
    event.sealed.payload.comment = "other";
    event.sealedHash = hashOf(event.sealed);
    event.hash = eventHash(event);
    expect(findingsIn(whole.with(at, eventLine(source, { seq, event })))).toMatchObject([
      { kind: "edited", chain: B, n: foundAt },
    ]);
  });

  test.each([1, 2, 3, 5])("event %i removed", (n) => {
    const findings = findingsIn(without(whole, `${B}.${n}`));
    expect(findings).not.toEqual([]);
    for (const finding of findings) expect(finding).toMatchObject({ kind: "removed", chain: B, n });
  });

  test("a run's last decision removed", () => {
    expect(findingsIn(without(whole, `${C}.2`))).toMatchObject([{ kind: "removed", chain: C, n: 2, seq: 8 }]);
  });

  test.each(Object.keys(kinds))("a whole run removed from a %s export", (name) => {
    expect(findingsIn(without(kinds[name], A))).toMatchObject([
      { kind: "removed", chain: A, seq: 2, message: expect.stringContaining("whole run") },
    ]);
  });

  test("a well-formed event inserted at a run's end, and a well-formed run inserted", () => {
    const at = indexOf(A, 3) + 1;
    const forged = (chain, head) => {
      const [event] = seal([{ type: "run.rated", data: {} }], { chain, head, at: 1, salt: String });
      return whole.toSpliced(at, 0, eventLine("urn:bureau:test", { seq: 4, event }));
    };
    expect(findingsIn(forged(A, parseLine(whole[at - 1]).event))).toMatchObject([
      { kind: "inserted", line: at + 1, chain: A, n: 4 },
    ]);
    expect(findingsIn(forged(runId("new"), { n: 0, hash: "" }))).toMatchObject([
      { kind: "inserted", line: at + 1, chain: runId("new") },
    ]);
  });

  test("two events of one run swapped, and two of different runs", () => {
    const swapped = (at) => whole.toSpliced(at, 2, whole[at + 1], whole[at]);
    expect(findingsIn(swapped(indexOf(B, 1)))).toMatchObject([{ kind: "reordered", chain: B, n: 1 }]);
    expect(findingsIn(swapped(indexOf(B, 3)))).toMatchObject([{ kind: "reordered", chain: B, n: 3 }]);
  });

  test("a decision deleted from the stream before any checkpoint listed it", () => {
    const { ledger: damaged, keys } = history();
    damaged.decide(runId("short-lived"), "x");
    const { seq } = damaged.entries.pop();
    damaged.checkpoint();
    expect(findingsIn(damaged.export(), { keys })).toMatchObject([{ kind: "removed", seq }]);
  });

  test("a whole export whose checkpoints hide a run", () => {
    expect(findingsIn(ledger.export({ isShown: ([, chain]) => chain !== C }))).toContainEqual(
      expect.objectContaining({ kind: "edited", chain: "checkpoints", n: 2 }),
    );
  });

  test("a run removed from a filtered export together with its proof", () => {
    const narrower = ledger.export({ only: [B] });
    const spliced = without(kinds.filtered, A).map((line) => {
      const { id, subject } = JSON.parse(line);
      return subject === "checkpoints" ? narrower.find((other) => JSON.parse(other).id === id) : line;
    });
    expect(findingsIn(spliced)).toMatchObject([{ kind: "edited", message: expect.stringContaining("sealed") }]);
  });
});

describe("against an operator who holds the key", () => {
  test("a rewrite verifies by itself, and not against a held checkpoint", () => {
    const rewritten = history(new Ledger(ledger.signer), "退款 1 元").ledger.export();
    expect(findingsIn(rewritten)).toEqual([]);
    expect(findingsIn(rewritten, { held: first })).toMatchObject([{ kind: "cut", chain: "checkpoints", n: 1 }]);
    expect(findingsIn(whole, { held: first })).toEqual([]);
  });

  test.each([false, true])("a run written anew under later checkpoints is found (with a stub: %s)", (hasStub) => {
    const { ledger, keys, last } = history();
    const seqs = ledger.entries.filter(({ chain }) => chain === A).map(({ seq }) => seq);
    ledger.entries = ledger.entries.filter(({ chain }) => chain !== A);
    const events = [1, 2, 3, 4].map(() => ({ type: "run.rated", data: { by: "forger" } }));
    ledger.push(seal(events, { ...ledger.sealing(A), head: { n: 0, hash: "" } }));
    const forged = ledger.entries.at(-1);
    if (hasStub) ledger.remove(A, { seqs: [...seqs, forged.seq] });
    if (hasStub) ledger.entries.splice(-1, 0, forged);
    ledger.checkpoint();
    expect(findingsIn(ledger.export(), { keys, held: last })).toMatchObject([{ kind: "edited", chain: A }]);
  });

  test("a run slipped in among places that are signed already is found", () => {
    const { ledger, keys, last } = history();
    const chain = runId("backdated");
    const entry = { seq: 4, chain, events: seal([{ type: "run.rated", data: {} }], ledger.sealing(chain)) };
    ledger.entries.splice(4, 0, entry);
    const covered = { after: 8, through: 9, leaves: [leafOf(entry)] };
    ledger.push([checkpointOf(covered, ledger.sealing("checkpoints"), ledger.signer)]);
    expect(findingsIn(ledger.export(), { keys, held: last })).toMatchObject([{ kind: "inserted", chain }]);
  });

  test("a tail that was cut off before a held checkpoint is found", () => {
    const shorter = new Ledger(ledger.signer);
    for (const { events } of ledger.entries.slice(0, 5)) shorter.push(events);
    expect(findingsIn(shorter.export(), { held: first })).toEqual([]);
    expect(findingsIn(shorter.export(), { held: last })).toMatchObject([{ kind: "cut", n: 2, seq: 8 }]);
  });
});

describe("keys", () => {
  const rotated = (endorser?) => {
    const {
      ledger,
      keys: [old],
    } = history();
    ledger.rotate(newSigner(), endorser);
    ledger.decide(A, "a4");
    ledger.checkpoint();
    return { lines: ledger.export(), old, current: ledger.signer.key };
  };

  test("a record that another key signed is not trusted", () => {
    expect(findingsIn(history().ledger.export())).toMatchObject([{ kind: "untrusted" }]);
  });

  test("after a rotation, the old key and the new one each verify all of it", () => {
    const { lines, old, current } = rotated();
    for (const key of [old, current]) expect(findingsIn(lines, { keys: [key] })).toEqual([]);
  });

  test("a rotation that the old key did not sign carries no trust", () => {
    const forged = rotated(newSigner());
    expect(findingsIn(forged.lines, { keys: [forged.old] })[0]).toMatchObject({ kind: "untrusted", n: 3 });
    const lost = rotated(null);
    expect(findingsIn(lost.lines, { keys: [lost.old] })).toMatchObject([{ kind: "untrusted" }]);
    expect(verified(lost.lines, { keys: [lost.current] })).toMatchObject({
      ok: true,
      notes: [expect.stringContaining("lost")],
    });
  });

  test("a retired key signs no more checkpoints", () => {
    const { ledger, keys } = history();
    const retired = ledger.signer;
    ledger.rotate(newSigner());
    ledger.checkpoint(retired);
    expect(findingsIn(ledger.export(), { keys })).toMatchObject([{ kind: "untrusted", n: 4 }]);
  });
});

describe("stubs", () => {
  const afterRemoving = (chain, changes?) => {
    const { ledger, keys, first } = history();
    ledger.remove(chain, changes);
    ledger.checkpoint();
    return verified(ledger.export(), { keys, held: first });
  };

  test("a signed stub stands for its run, even against a checkpoint from before", () => {
    expect(afterRemoving(B)).toMatchObject({ ok: true, runs: 3, removedRuns: 1 });
  });

  test("a stub counts for nothing under a stranger's key, for other places, or on the control chain", () => {
    expect(afterRemoving(B, { signer: newSigner() }).findings).toMatchObject([{ kind: "untrusted", chain: B }]);
    expect(afterRemoving(B, { seqs: [3] }).findings).toMatchObject([{ kind: "edited", chain: B }]);
    expect(afterRemoving("control").findings[0]).toMatchObject({ kind: "removed", chain: "control" });
  });
});

test("the documented formulas give an export's hashes and signatures", () => {
  const sha = (text) => createHash("sha256").update(text).digest("hex");
  const sorted = (_name, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const H = (...parts) => sha(JSON.stringify(parts, sorted));
  const x = Buffer.from(keys[0], "hex").toString("base64url");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  const signs = (signature, text) => verify(null, Buffer.from(text), key, Buffer.from(signature, "hex"));
  const root = (tree) => sha(tree.length === 2 ? `node ${tree.map(root).join(" ")}` : `leaf ${JSON.stringify(tree)}`);
  let part = "";
  for (const { source, subject, time, data, ...line } of whole.map((text) => JSON.parse(text))) {
    const [type, at] = [line.type.slice("bureau.".length), Date.parse(time)];
    if (data.body) {
      expect(signs(data.signature, H("bureau.statement", source, type, at, data.body))).toBe(true);
      if (type === "export.sealed") expect(sha(part)).toBe(data.body.digest);
      part = "";
      continue;
    }
    const { seq, n, open, sealed, sealedHash = null, prev, hash, covers } = data;
    part += `${seq} ${hash}\n`;
    expect(H(prev, subject, n, at, type, open, sealedHash)).toBe(hash);
    expect(covers ? root(covers) : H(sealed)).toBe(covers ? open.root : sealedHash);
    const { signature, ...said } = open;
    if (covers) expect(signs(signature, H("bureau.event", prev, subject, n, at, type, said, sealedHash))).toBe(true);
  }
});

describe("files as people save them", () => {
  const dir = mkdtempSync(join(tmpdir(), "bureau-audit-"));
  afterAll(() => rmSync(dir, { recursive: true }));
  const saved = (content) => {
    writeFileSync(join(dir, "file"), content);
    return join(dir, "file");
  };
  const sortedKeys = (line) =>
    JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(line)).sort()), null, 1).replaceAll("\n", "");

  test.each([
    ["no last line break", whole.join("\n")],
    ["a mark, CRLF and blank lines", `\ufeff${whole.join("\r\n\r\n")}\r\n`],
    ["UTF-16", Buffer.from(`\ufeff${whole.join("\r\n")}`, "utf16le")],
    ["other spacing and order of keys", whole.map(sortedKeys).join("\n")],
  ])("an export with %s verifies, and gives its last checkpoint", async (_name, content) => {
    expect(await verifyLines(linesOfFile(saved(content)), { keys })).toMatchObject({ ok: true, events: 13 });
    expect(await readHeld(saved(content))).toMatchObject({ n: 2, hash: last.hash });
  });

  test("what is no export fails, and a later format says so", async () => {
    for (const content of ["", "hello\n", "null\n[]\n", '{"data":{}}'])
      expect((await verifyLines(linesOfFile(saved(content)), { keys })).ok).toBe(false);
    await expect(verifyLines(linesOfFile(join(dir, "absent")), {})).rejects.toMatchObject({ code: "FILE_UNREADABLE" });
    await expect(
      readHeld(saved(whole.join("\n").replace('"through":8,"root"', '"through":9,"root"'))),
    ).rejects.toMatchObject({ code: "CHECKPOINT_INVALID" });
    expect(() => verified(ledger.export({ format: 2 }))).toThrow("Upgrade Bureau");
  });

  test("a key may be text, or a file of text, JSON or PEM", () => {
    const [key] = keys;
    const x = Buffer.from(key, "hex").toString("base64url");
    const pem = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } }).export({
      format: "pem",
      type: "spki",
    });
    expect(readKey(` ${key.toUpperCase()}\n`)).toBe(key);
    for (const content of [`\ufeff${key}\r\n`, JSON.stringify({ key }), pem]) expect(readKey(saved(content))).toBe(key);
    expect(() => readKey(key.slice(1))).toThrow("public key");
  });
});
