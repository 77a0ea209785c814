import { defineSkill, z } from "bureau";
import { createAccount, orderLaptop, remindProcurement } from "./systems.js";

export const requestLaptop = defineSkill({
  name: "laptops.request",
  version: "1.0.0",
  description: "Orders a laptop, waits for it to arrive, and creates the account",
  effect: "none",
  input: z.object({ employee: z.string() }),
  output: z.object({ login: z.string(), serial: z.string() }),
  signals: { delivered: z.object({ serial: z.string() }) },
  async run({ employee }, ctx) {
    const { number } = await ctx.call(orderLaptop, { employee });
    await ctx.label({ order: number });
    const delivered = ctx.waitFor("delivered", { timeout: "14d" });
    const isLate = await Promise.race([delivered.then(() => false), ctx.sleep("3d").then(() => true)]);
    if (isLate) await ctx.call(remindProcurement, { order: number });
    const { serial } = await delivered;
    const { login } = await ctx.call(createAccount, { employee, serial });
    return { login, serial };
  },
});
