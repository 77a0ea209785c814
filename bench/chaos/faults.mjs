// Each fault checks that it took hold, undoes itself, and gives what it measured.
// `recovery` is the seconds until the load was carried again: from the fault's start where others could take over,
// and otherwise from its end.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const HOUR_MS = 3_600_000;
/** Far above what is usual, so that a busy machine fails nothing. */
const PATIENCE_MS = 60_000;

async function until(what, check) {
  for (const giveUpAt = performance.now() + PATIENCE_MS; performance.now() < giveUpAt; await sleep(100)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`Waited in vain until ${what}.`);
}

/** A rate that stays low is reported and is no failure, since a machine that is busy with other things gives one too. */
async function recovery({ traffic }, watchMs = 0) {
  const since = performance.now();
  const seconds = await traffic.recovery(since, watchMs, PATIENCE_MS);
  if (!traffic.ratesSince(since).slice(-10).some(Boolean)) throw new Error("Runs did not go on.");
  return { recovery: seconds ?? `over ${PATIENCE_MS / 1000}` };
}

/** The others must come to carry the load while the fault lasts, so it lasts until they do. */
async function takeOver(scene, ...checks) {
  const [measured] = await Promise.all([recovery(scene, scene.holdMs), ...checks]);
  return measured;
}

/** What a broker's loss costs: a cluster goes on without it, and a lone one must come back first. */
async function withoutBroker(scene, restore) {
  if (scene.fleet.brokers.length > 1) return takeOver(scene).finally(restore);
  await sleep(scene.holdMs);
  await restore();
  return recovery(scene);
}

function saysUnready({ balancer }, gateway, pattern) {
  const problems = async () => (await balancer.readiness(gateway))?.problems ?? [];
  return until(`${gateway.name} says ${pattern}`, async () => pattern.test((await problems()).join()));
}

/** Its readiness gives the cause, and then it refuses a new run with that cause's code. */
async function refuses(scene, gateway, pattern, code) {
  await saysUnready(scene, gateway, pattern);
  const order = { workflow: "errand", input: { order: "refused" } };
  await until(`${gateway.name} answers ${code}`, async () => {
    const answer = await scene.balancer.ask(gateway, "shop", "POST", "/v1/runs", order);
    if (answer?.ok) throw new Error(`${gateway.name} took a run.`);
    return answer?.code === code;
  });
}

/**
 * Strikes the worker that holds a `once` task, until a reviewer has had another take it. Then both go on to pay, and
 * only one may. `strike` gives what undoes it.
 */
async function overruleHolder(scene, strike) {
  const { fleet, traffic } = scene;
  const order = `held-${traffic.orders.size}`;
  const gate = join(fleet.dir, order);
  const holders = () => readFileSync(gate, "utf8").split("\n").slice(0, -1);
  writeFileSync(gate, "");
  const ended = traffic.send({ workflow: "errand", input: { order, gate } });
  const holder = await until("a worker holds the task", () => holders()[0]);
  const undo = await strike(fleet.cashiers.find(({ name }) => name === holder));
  const measured = await takeOver(
    scene,
    until("a second worker holds the task", () => holders().length > 1),
  );
  rmSync(gate);
  await ended;
  await undo();
  return measured;
}

/** One process of each kind, at about the same time. */
async function kill(scene) {
  const { fleet, pick, randomBelow } = scene;
  const crash = async (member, afterMs, downMs) => {
    await sleep(afterMs);
    await member.kill();
    await sleep(downMs);
    await member.start();
  };
  const kinds = [fleet.brokers, fleet.gateways, fleet.workers];
  const crashes = kinds.map((members) => crash(pick(members), randomBelow(1500), randomBelow(2000)));
  if (fleet.brokers.length > 1) return takeOver(scene, ...crashes);
  await Promise.all(crashes);
  return recovery(scene);
}

/** A lone broker stages an atomic batch in a folder of its own, until all of it is in the log. */
function isInsideBatch({ dir }) {
  const batches = join(dir, "jetstream/BUREAU/streams/EVENTS/batches");
  return existsSync(batches) && readdirSync(batches).length > 0;
}

/** Stops the machines' processes, if it can in the middle of a batch. `afterMs` picks the moment within that. */
async function halt({ fleet, randomBelow }, members) {
  const [broker] = fleet.brokers;
  const afterMs = randomBelow(20) / 10;
  for (let tries = fleet.brokers.length === 1 && members.includes(broker) ? 2000 : 0; tries > 0; tries--) {
    await sleep(1);
    if (!isInsideBatch(broker)) continue;
    for (const end = performance.now() + afterMs; performance.now() < end; );
    broker.signal("SIGSTOP");
    await sleep(5);
    if (isInsideBatch(broker)) break;
    broker.signal("SIGCONT");
  }
  for (const member of members) member.signal("SIGSTOP");
  return members.some(isInsideBatch);
}

/** The machines fall silent, and their disks keep only what was synced. Gives what starts them again. */
async function cutPower(scene, members) {
  const { fleet, shop, forgotten } = scene;
  const names = members.map(({ name }) => name);
  const insideBatch = await halt(scene, members);
  const accepted = shop.runIds.slice(-100);
  fleet.network.cut((from, to) => names.includes(from) || names.includes(to));
  await Promise.all(members.map(({ disk }) => disk?.cutPower()));
  await Promise.all(members.map((member) => member.kill()));
  const restore = async () => {
    for (const { name, disk } of members) {
      if (disk && !(await disk.restorePower())) throw new Error(`The cut of ${name} did not drop just the unsynced.`);
      fleet.network.reset(name);
    }
    fleet.network.heal();
    await Promise.all(members.map((member) => member.start()));
    const found = await Promise.all(accepted.map((runId) => shop.http("GET", `/v1/runs/${runId}`)));
    forgotten.push(...accepted.filter((_, at) => found[at].code === "RUN_NOT_FOUND"));
    if (forgotten.length > 0) throw new Error(`The power cut lost ${forgotten.length} of the last runs accepted.`);
  };
  return { restore, insideBatch };
}

async function powerOfAll(scene) {
  const { restore, insideBatch } = await cutPower(scene, scene.fleet.members);
  await restore();
  return { ...(await recovery(scene)), insideBatch };
}

async function powerOfBroker(scene) {
  const { restore, insideBatch } = await cutPower(scene, [await busiestBroker(scene)]);
  return { ...(await withoutBroker(scene, restore)), insideBatch };
}

async function powerOfGateway(scene) {
  const { restore } = await cutPower(scene, [scene.pick(scene.fleet.gateways)]);
  return takeOver(scene).finally(restore);
}

/** The one that leads the log, whose loss costs the most. */
function busiestBroker({ fleet }) {
  return until("the log has a leader", () => fleet.leaderOfLog());
}

/** Gives what heals the cut, which must have held something back. */
function partition({ fleet: { network } }, isCut) {
  network.cut(isCut);
  return () => {
    if (network.held === 0) throw new Error("The cut stopped nothing.");
    network.heal();
  };
}

const BOTH_WAYS = (name) => (from, to) => from === name || to === name;
const INBOUND = (name) => (_from, to) => to === name;
const OUTBOUND = (name) => (from) => from === name;

const cutGateway = (direction) => async (scene) => {
  const gateway = scene.pick(scene.fleet.gateways);
  const heal = partition(scene, direction(gateway.name));
  return takeOver(scene, saysUnready(scene, gateway, /broker/)).finally(heal);
};

const cutWorker = (direction) => (scene) => overruleHolder(scene, ({ name }) => partition(scene, direction(name)));

/** The log's leader loses its cluster and keeps its clients: a gateway and a worker of each role, which must leave. */
const cutBroker = (direction) => async (scene) => {
  const { network, gateways, workers } = scene.fleet;
  const broker = (await busiestBroker(scene)).name;
  const clients = [gateways[0], workers[0], workers.at(-1)].map(({ name }) => name);
  const attached = () => clients.filter((name) => network.peersOf(name).includes(broker));
  network.refuses = (from, to) => clients.includes(from) && to !== broker;
  for (const name of clients) network.reset(name);
  await sleep(100);
  await until("the clients are on the one broker", () => attached().length === clients.length);
  await recovery(scene);
  network.refuses = () => false;
  const isRoute = (...ends) => ends.every((name) => name.startsWith("broker"));
  const heal = partition(scene, (from, to) => isRoute(from, to) && direction(broker)(from, to));
  const left = clients.map((name) => until(`${name} has left the minority`, () => !attached().includes(name)));
  return takeOver(scene, ...left).finally(heal);
};

async function freeze(member) {
  member.signal("SIGSTOP");
  return async () => {
    if (!(await member.isFrozen())) throw new Error(`${member.name} was not frozen.`);
    member.signal("SIGCONT");
  };
}

async function freezeGateway(scene) {
  const thaw = await freeze(scene.pick(scene.fleet.gateways));
  return takeOver(scene).finally(thaw);
}

/** It also loses its connection meanwhile, since a client may time its reconnects by the clock. */
const jumpGateway = (offsetMs) => async (scene) => {
  const gateway = scene.pick(scene.fleet.gateways);
  await gateway.setClock(offsetMs);
  scene.fleet.network.reset(gateway.name);
  const finding = offsetMs > 0 ? /3600 s ahead/ : /3600 s behind/;
  return takeOver(scene, refuses(scene, gateway, finding, "CLOCK_SKEWED")).finally(() => gateway.setClock(0));
};

/** A worker's lease must lapse whatever its clock does, so it is cut off too. */
const jumpWorker = (offsetMs) => (scene) =>
  overruleHolder(scene, async (worker) => {
    const heal = partition(scene, BOTH_WAYS(worker.name));
    await worker.setClock(offsetMs);
    return async () => {
      heal();
      await sleep(1000);
      await worker.setClock(0);
    };
  });

/** A stand-in for a jump of the broker's clock, which cannot be set from outside: every other clock jumps instead. */
async function jumpAllButBroker(scene) {
  const { gateways, workers } = scene.fleet;
  const setClocks = (offsetMs) => Promise.all([...gateways, ...workers].map((member) => member.setClock(offsetMs)));
  await setClocks(scene.pick([HOUR_MS, -HOUR_MS]));
  await Promise.all([
    sleep(scene.holdMs),
    ...gateways.map((gateway) => refuses(scene, gateway, /3600 s/, "CLOCK_SKEWED")),
  ]);
  await setClocks(0);
  return recovery(scene);
}

async function whileFull({ disk }, meanwhile) {
  let isOver = false;
  const filling = (async () => {
    for (; !isOver; await sleep(100)) await disk.fill();
  })();
  try {
    return await meanwhile();
  } finally {
    isOver = true;
    await filling;
    await disk.makeRoom();
  }
}

/** The operator makes room and restarts it, as the runbook says. */
async function fillBroker(scene) {
  const { brokers, gateways } = scene.fleet;
  const broker = await busiestBroker(scene);
  const measured = await whileFull(broker, async () => {
    let hasFailed = false;
    void broker.running.stalled.then(() => {
      hasFailed = true;
    });
    await until("a write fails", () => hasFailed);
    if (brokers.length > 1) return takeOver(scene);
    await Promise.all([
      sleep(scene.holdMs),
      ...gateways.map((gateway) => refuses(scene, gateway, /stopped writing/, "STORAGE_FULL")),
    ]);
  });
  await broker.restart();
  return measured ?? recovery(scene);
}

function fillGateway(scene) {
  const gateway = scene.pick(scene.fleet.gateways);
  return whileFull(gateway, () => takeOver(scene, refuses(scene, gateway, /gateway's disk is full/, "STORAGE_FULL")));
}

/** A name's first word is its kind. */
export const FAULTS = {
  kill,
  "power-all": powerOfAll,
  "power-broker": powerOfBroker,
  "power-gateway": powerOfGateway,
  "partition-gateway": cutGateway(BOTH_WAYS),
  "partition-gateway-in": cutGateway(INBOUND),
  "partition-gateway-out": cutGateway(OUTBOUND),
  "partition-worker": cutWorker(BOTH_WAYS),
  "partition-worker-in": cutWorker(INBOUND),
  "partition-worker-out": cutWorker(OUTBOUND),
  "partition-broker": cutBroker(BOTH_WAYS),
  "partition-broker-in": cutBroker(INBOUND),
  "partition-broker-out": cutBroker(OUTBOUND),
  "freeze-gateway": freezeGateway,
  "freeze-worker": (scene) => overruleHolder(scene, freeze),
  "freeze-broker": async (scene) => withoutBroker(scene, await freeze(await busiestBroker(scene))),
  "clock-gateway-ahead": jumpGateway(HOUR_MS),
  "clock-gateway-back": jumpGateway(-HOUR_MS),
  "clock-worker-ahead": jumpWorker(HOUR_MS),
  "clock-worker-back": jumpWorker(-HOUR_MS),
  "clock-all": jumpAllButBroker,
  "disk-broker": fillBroker,
  "disk-gateway": fillGateway,
};

export const needsCluster = (name) => name.startsWith("partition-broker");
export const needsDisks = (name) => /^(power|disk)-/.test(name);

/** Strikes, and waits until every gateway is ready again. */
export async function inflict(name, scene) {
  const measured = await FAULTS[name](scene);
  for (const gateway of scene.fleet.gateways)
    await until(`${gateway.name} is ready`, async () => {
      const readiness = await scene.balancer.readiness(gateway);
      return readiness?.ready && readiness.broker.status === "ok";
    });
  // A node that returns may force another election, which must not pass for the usual rate.
  if (scene.fleet.brokers.length > 1) await recovery(scene, 4000);
  return measured;
}
