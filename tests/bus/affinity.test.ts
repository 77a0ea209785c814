import { expect, test } from "vitest";
import { renderAccounts } from "../../bus/connection/accounts.js";
import { Requester } from "../../bus/connection/requester.js";
import { serve } from "../../bus/connection/serve.js";
import { codedError, toFailure } from "../../contracts/errors/errors.js";
import { roleClientOn } from "../../workers/role-client.js";
import { createIdentities, natsBinary } from "../support/broker.js";
import { eventually } from "../support/system.js";
import { startConfigured } from "./configured.js";

const PATIENT_MS = 30_000;

/** A real broker and a worker's client, with two stand-in gateways that answer with their own name and the sender's. */
async function office(edit = (accounts: string) => accounts) {
  await natsBinary();
  const { identities, seeds } = createIdentities({ roles: ["clerk"] });
  const broker = await startConfigured(edit(renderAccounts(identities)));
  const gatewayOf = async (gatewayId: string) => {
    const nc = await broker.connect(seeds.gateway);
    const state = { mood: "well", asked: 0 };
    const handle = async ({ sender, body }) => {
      if (body.op === "task") state.asked++;
      if (state.mood === "silent") await new Promise(() => {});
      if (state.mood === "busy") throw codedError("BROKER_UNAVAILABLE", "Try again.");
      return `${gatewayId} for ${sender}`;
    };
    const service = await serve({ nc, subject: "bureau.work.*", gatewayId, handle, explain: toFailure });
    await nc.flush();
    const stop = () => {
      service.unsubscribe();
      return nc.flush();
    };
    return Object.assign(state, { stop });
  };
  const [a, b] = await Promise.all([gatewayOf("a"), gatewayOf("b")]);
  const nc = await broker.connect(seeds.roles.clerk);
  const { gateway } = roleClientOn(nc, "clerk");
  const ask = (wanted: string, timeoutMs = PATIENT_MS) => gateway.ask({ op: "task" }, timeoutMs, wanted);
  const answersTo = async (wanted: string) =>
    [...new Set(await Promise.all(Array.from({ length: 40 }, () => ask(wanted))))].sort();
  return { a, b, nc, ask, answersTo };
}

test("a request goes to the gateway that it names, and to another at once when that has stopped", async () => {
  const { a, nc, answersTo } = await office();
  expect([await answersTo("a"), await answersTo("b")]).toEqual([["a for clerk"], ["b for clerk"]]);
  await a.stop();
  expect(await answersTo("a")).toEqual(["b for clerk"]);
  await expect(new Requester(nc).request("bureau.work.other.b", "{}", PATIENT_MS)).rejects.toThrow("Nothing listens");
});

test.each(["silent", "busy"])("a %s gateway fails one request, and is used again when it heals", async (mood) => {
  const { a, ask, answersTo } = await office();
  await ask("b");
  a.mood = mood;
  await expect(ask("a", mood === "silent" ? 100 : PATIENT_MS)).rejects.toMatchObject({ retryable: true });
  expect(await answersTo("a")).toEqual(["b for clerk"]);
  await eventually(() => a.asked > 0);
  expect(a.asked).toBe(1);
  a.mood = "well";
  await eventually(async () => (await ask("a")) === "a for clerk");
});

test("under accounts without a gateway's own subject, the queue group serves, at one message a request", async () => {
  const { nc, answersTo } = await office((accounts) => accounts.replace(/^.*"bureau\.work\.[^.]+\.\*".*\n/gm, ""));
  expect(await answersTo("a")).toEqual(["a for clerk", "b for clerk"]);
  await answersTo("b");
  const before = nc.stats().outMsgs;
  await answersTo("a");
  // A probe of each gateway may be due.
  expect(nc.stats().outMsgs - before).toBeLessThan(50);
});
