import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { testTeam } from "../../testkit/index.js";
import { ROOT } from "../support/system.js";

const TEAM = join(ROOT, "examples/laptop");

describe.each([
  ["laptop", "workflows/laptop.yaml"],
  ["laptops.request", "skills/request.ts"],
])("%s", (target, file) => {
  async function request() {
    const team = await testTeam(TEAM);
    const { runId, labels } = await team.run(target, { employee: "li" }, { as: "portal" });
    expect(labels.order).toMatch(/^PO-/);
    return {
      team,
      deliver: (as = "procurement") => team.signal(runId, "delivered", { serial: "S1" }, { as }),
      view: () => team.get(runId),
      done: () => team.get(runId).steps.flatMap(({ role, target }) => (role === "it" ? target.split("@")[0] : [])),
    };
  }

  test("takes under 40 lines", () => {
    expect(readFileSync(join(TEAM, file), "utf8").split("\n").length).toBeLessThan(40);
  });

  test.each([
    ["71h", ["laptops.order", "accounts.create"]],
    ["13d", ["laptops.order", "procurement.remind", "accounts.create"]],
  ])("with a delivery after %s does %j", async (time, deeds) => {
    const { team, deliver, done } = await request();
    await team.advance(time);
    await expect(deliver("portal")).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
    expect((await deliver()).output).toEqual({ login: "li@example.com", serial: "S1" });
    await team.advance("30d");
    expect(done()).toEqual(deeds);
  });

  test("gives up after 14 days", async () => {
    const { team, deliver, done, view } = await request();
    await team.advance("14d");
    expect([view().error.code, done()]).toEqual(["SIGNAL_TIMEOUT", ["laptops.order", "procurement.remind"]]);
    await expect(deliver()).rejects.toMatchObject({ code: "RUN_FINISHED" });
  });
});
