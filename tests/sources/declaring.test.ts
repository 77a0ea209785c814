import { expect, test } from "vitest";
import { mayReach, resolvedNetwork } from "../../contracts/team/network.js";
import { timetableFor } from "../../engine/schedules/timetable.js";
import { compileTeam } from "../../team/load.js";
import { testTeam } from "../../testkit/index.js";

const compile = (sources, more = {}) => compileTeam({ definition: { name: "office", sources, ...more } });
const help = { web: "https://help.example/sitemap.xml", to: "/help" };

test("a source gets a role that holds only its secret, address and folder", async () => {
  const { manifest, warnings } = await compile({
    help: { ...help, tokenEnv: "HELP_TOKEN", every: "90m" },
    share: { folder: ".", to: "/hr/", every: false },
  });
  expect(warnings).toEqual([]);
  expect(manifest.roles["source-help"]).toMatchObject({
    network: ["help.example:443"],
    secrets: ["HELP_TOKEN"],
    knowledge: { read: [], write: ["/help/"] },
  });
  expect(manifest.roles["source-share"]).toMatchObject({ network: "none", secrets: [] });
  expect([manifest.workflows["sync-help"].schedule.cron, manifest.workflows["sync-share"].schedule]).toEqual([
    "@every 90m",
    undefined,
  ]);
  expect(manifest.sources).toMatchObject({ help: { trust: "crawled" }, share: { trust: "internal" } });
  expect(Object.keys(manifest.clients)).toEqual(["admin", "auditor", "reviewer"]);
});

test("in the test kit, a source's schedule starts its sync", async () => {
  const team = await testTeam({ name: "office", sources: { help } });
  await team.advance("1h");
  expect(await team.scheduled("sync-help")).toMatchObject([{ error: { code: "STAND_IN_MISSING" } }]);
});

test.each([
  [{ help: { to: "/help/" } }, {}, "give it one of folder, web"],
  [{ help: { web: "help.example", to: "/help/" } }, {}, "starts with https://"],
  [{ help: { web: "https://me:pw@help.example/", to: "/help/" } }, {}, "Use tokenEnv"],
  [{ help: { ...help, web: "http://help.example/", tokenEnv: "T" } }, {}, "plain http"],
  [{ help: { ...help, to: "help" } }, {}, "start with a slash"],
  [{ help: { ...help, every: "often" } }, {}, "duration"],
  [{ help: { ...help, folder: "." } }, {}, "web"],
  [{ wiki: { confluence: "https://wiki.example", spaces: ['HR" or 1'], to: "/wiki/" } }, {}, "key of a space"],
  [
    { wiki: { confluence: "https://wiki.example", spaces: "HR", to: "/wiki/", restricted: "/wiki/board/" } },
    {},
    "outside it",
  ],
  [{ bucket: { s3: "policies/2026", to: "/policy/" } }, {}, "s3://"],
  [{ Help: help }, {}, "lower-case"],
  [{ help }, { knowledge: false }, "turns off"],
  [{ help }, { roles: { "source-help": {} } }, "uses already"],
  [{ help }, { pin: { "/help/terms/": "terms" } }, "the lock pins"],
])("a mistake is named: %j %j", async (sources, more, message) => {
  await expect(compile(sources, more)).rejects.toThrow(message);
});

test("a list of addresses allows those hosts and ports, and no look-alike", () => {
  const network = resolvedNetwork(["wiki.example:443", "s3.*.example:443", "$STORE", "$UNSET"], {
    STORE: "http://[::1]:9000/x",
  });
  const reached = (...pairs) => pairs.map(([host, port]) => mayReach(network, host, port));
  expect(reached(["WIKI.example", 443], ["wiki.example"], ["s3.eu.example", 443], ["::1", 9000])).toEqual(
    Array(4).fill(true),
  );
  expect(
    reached(
      ["wiki.example", 80],
      ["wiki.example.org", 443],
      ["a.wiki.example", 443],
      ["s3.a.b.example", 443],
      ["$UNSET"],
    ),
  ).toEqual(Array(5).fill(false));
});

test("an interval's ticks are evenly apart, and are counted as they are listed", () => {
  const [table, step] = [timetableFor("@every 1h30m", "Asia/Shanghai"), 5_400_000];
  expect([table.after(step - 1), table.after(step), table.lastUpTo(3 * step), table.lastUpTo(3 * step - 1, 2)]).toEqual(
    [step, 2 * step, 3 * step, step],
  );
  expect([table.count(step, 4 * step), table.count(4 * step, step)]).toEqual([3, 0]);
  expect(() => timetableFor("@every so often", "UTC")).toThrow("duration");
});
