import { describe, expect, test } from "vitest";
import { ScheduleSpec } from "../../../contracts/team/schedule.js";
import { deploySchedules, schedulesOf } from "../../../engine/schedules/schedule.js";
import { decideSchedule, lastRunOf, NEW_SCHEDULE, stateAfter } from "../../../engine/schedules/ticks.js";

const START = Date.parse("2026-01-01T00:00Z");
const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const seconds = (time) => (time - START) / 1000;

/** One schedule, hourly unless it says otherwise, deployed at the start. Times are seconds from then. */
function scheduleWith(spec = {}) {
  const facts = { state: NEW_SCHEDULE, team: "team" };
  const at = (time, type = "tick", by = undefined, run = undefined) => {
    const known = { ...facts, lastRun: lastRunOf(facts.lastRun), now: START + time * 1000 };
    const { events } = decideSchedule(known, { type, data: { by, run }, payload: {} });
    facts.state = stateAfter(events) ?? facts.state;
    return events.slice(0, -1).map(({ type, data }) => {
      if (type === "schedule.skipped") return `${data.reason} ${data.count}: ${seconds(data.from)}-${seconds(data.to)}`;
      if (type !== "schedule.fired") return `${type} by ${data.by}`;
      facts.lastRun = { id: data.run, open: new Set() };
      return `fired ${seconds(data.tick)}`;
    });
  };
  const deploy = (time, changes) => {
    const schedule = ScheduleSpec.parse({ cron: "0 * * * *", as: "portal", ...spec, ...changes });
    const manifest = { settings: { timeZone: "UTC" }, workflows: { job: { schedule } } };
    facts.schedule = schedulesOf(manifest).get("job");
    facts.deployed = deploySchedules(manifest, facts.deployed ? { job: facts.deployed } : {}, START + time * 1000).job;
  };
  const end = (time) => {
    facts.lastRun.end = { at: START + time * 1000 };
  };
  deploy(0);
  return { facts, at, deploy, end };
}

test("a tick fires once, and none from before the deploy", () => {
  const { at, end } = scheduleWith();
  expect(at(HOUR - 0.001)).toEqual([]);
  expect(at(HOUR)).toEqual(["fired 3600"]);
  end(HOUR);
  expect(at(HOUR + 1)).toEqual([]);
});

describe("after an outage", () => {
  test.each([
    ["only the latest tick starts by default", {}, ["missed 2: 3600-7200", "fired 10800"]],
    ["none starts that is too old", { catchUpWithin: "10m" }, ["missed 3: 3600-10800"]],
    ["none starts under `none`", { catchUp: "none" }, ["missed 3: 3600-10800"]],
    ["the oldest starts first under `all`", { catchUp: "all" }, ["fired 3600"]],
    ["`all` keeps to its window", { catchUp: "all", catchUpWithin: "2h" }, ["missed 1: 3600-3600", "fired 7200"]],
  ])("%s", (_, spec, expected) => {
    expect(scheduleWith(spec).at(3.5 * HOUR)).toEqual(expected);
  });

  test("`none` still starts a tick that a restart made late", () => {
    expect(scheduleWith({ catchUp: "none" }).at(HOUR + 30)).toEqual(["fired 3600"]);
  });

  test("`all` starts its ticks one after another", () => {
    const { at, end } = scheduleWith({ catchUp: "all" });
    expect([at(2.5 * HOUR), at(2.6 * HOUR)]).toEqual([["fired 3600"], []]);
    end(2.7 * HOUR);
    expect(at(2.7 * HOUR)).toEqual(["fired 7200"]);
  });

  test("a month of seconds is one commit, and `all` keeps its last hundred", () => {
    const cron = "* * * * * *";
    expect(scheduleWith({ cron }).at(30 * DAY)).toEqual(["missed 2591999: 1-2591999", "fired 2592000"]);
    expect(scheduleWith({ cron, catchUp: "all" }).at(30 * DAY)).toEqual(["missed 2591900: 1-2591900", "fired 2591901"]);
  });

  test("a delay of a few seconds is no outage", () => {
    const { at } = scheduleWith({ cron: "* * * * * *", overlap: "allow" });
    expect([at(3), at(3), at(3), at(3)]).toEqual([["fired 1"], ["fired 2"], ["fired 3"], []]);
  });

  test("no tick starts that a lost log may have started", () => {
    const { at, facts } = scheduleWith({ catchUp: "all" });
    facts.doubtUntil = START + 2.5 * HOUR * 1000;
    expect(at(3 * HOUR)).toEqual(["restored 2: 3600-7200", "fired 10800"]);
  });
});

describe("while the last run is open", () => {
  test("ticks are skipped by default, and shown as one stretch", () => {
    const { at, end, facts } = scheduleWith();
    at(HOUR);
    expect([at(2 * HOUR), at(3 * HOUR)]).toEqual([["overlap 1: 7200-7200"], ["overlap 1: 10800-10800"]]);
    expect(facts.state).toMatchObject({ skipped: 2, lastSkip: { count: 2, from: START + 2 * HOUR * 1000 } });
    end(3 * HOUR + 1);
    expect([at(3 * HOUR + 2), at(4 * HOUR)]).toEqual([[], ["fired 14400"]]);
  });

  test("a run that is still being undone counts as open", () => {
    const { at, end, facts } = scheduleWith();
    at(HOUR);
    end(HOUR);
    facts.lastRun.open.add("pay!undo");
    expect(at(2 * HOUR)).toEqual(["overlap 1: 7200-7200"]);
  });

  test("the latest tick waits under `wait`, however long", () => {
    const { at, end } = scheduleWith({ overlap: "wait", catchUp: "none" });
    expect([at(HOUR), at(2 * HOUR), at(3 * HOUR)]).toEqual([["fired 3600"], [], ["overlap 1: 7200-7200"]]);
    end(3.5 * HOUR);
    expect(at(3.5 * HOUR + 1)).toEqual(["fired 10800"]);
  });

  test("a trigger is refused, unless overlap is allowed", () => {
    const [strict, loose] = [scheduleWith(), scheduleWith({ overlap: "allow" })];
    for (const { at } of [strict, loose]) at(HOUR);
    expect(() => strict.at(HOUR + 1, "trigger", "ann", "run")).toThrow(/still open/);
    expect([loose.at(HOUR + 1, "trigger", "ann", "run"), loose.at(2 * HOUR)]).toEqual([["fired 3601"], ["fired 7200"]]);
  });
});

test("a resume starts nothing for the pause, and records what that skipped", () => {
  const { at } = scheduleWith({ catchUp: "all" });
  expect([at(1, "pause", "ann"), at(2, "pause", "ann"), at(HOUR)]).toEqual([["schedule.paused by ann"], [], []]);
  expect(at(2 * HOUR + 1, "resume", "bo")).toEqual(["paused 2: 3600-7200", "schedule.resumed by bo"]);
  expect([at(2 * HOUR + 2), at(3 * HOUR)]).toEqual([[], ["fired 10800"]]);
});

test("a change starts nothing for earlier times, and a deploy without one loses no tick", () => {
  const [changed, same] = [scheduleWith(), scheduleWith()];
  changed.deploy(2.5 * HOUR, { cron: "* * * * *" });
  same.deploy(2.5 * HOUR);
  expect([changed.at(2.5 * HOUR), changed.at(2.5 * HOUR + MINUTE)]).toEqual([["changed 2: 3600-7200"], ["fired 9060"]]);
  expect(same.at(2.5 * HOUR)).toEqual(["missed 1: 3600-3600", "fired 7200"]);
});

test("in seeded histories, each tick is fired or skipped exactly once, and no two runs overlap", () => {
  let seed = 7;
  const below = (bound) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % bound;
  };
  const policies = ["latest skip", "latest wait", "latest allow", "none skip", "none wait", "all wait", "all allow"];
  for (const [catchUp, overlap] of policies.map((policy) => policy.split(" "))) {
    const { at, end, facts } = scheduleWith({ cron: "*/2 * * * * *", catchUp, overlap });
    let [now, next] = [0, 2];
    for (let step = 0; step < 80; step++) {
      now += below(10) ? below(12) / 4 : below(300);
      if (facts.lastRun && !facts.lastRun.end && below(2)) end(now);
      const isOpen = facts.lastRun && !facts.lastRun.end;
      // A gateway's clock may be a little behind the one that decided before it.
      const lines = at(now - below(3), ["pause", "resume", "resume", "resume"][below(30)] ?? "tick", "ann");
      for (const line of lines.filter((each) => !each.startsWith("schedule."))) {
        const numbers = line.match(/\d+/g).map(Number);
        const [count, from, to] = line.startsWith("fired") ? [1, numbers[0], numbers[0]] : numbers;
        expect([from, to - from, to <= now], line).toEqual([next, 2 * (count - 1), true]);
        if (line.startsWith("fired"))
          expect(Boolean(facts.state.pausedBy || (isOpen && overlap !== "allow"))).toBe(false);
        next = to + 2;
      }
    }
    expect(next).toBeGreaterThan(now / 2);
  }
});
