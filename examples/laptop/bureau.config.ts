import { defineTeam } from "bureau";
import { requestLaptop } from "./skills/request.js";
import { createAccount, orderLaptop, remindProcurement } from "./skills/systems.js";

export default defineTeam({
  name: "laptop",
  knowledge: false,
  skills: [requestLaptop, orderLaptop, remindProcurement, createAccount],
  roles: {
    it: { serves: ["laptops.order", "procurement.remind", "accounts.create"] },
    coordinator: { serves: ["laptops.request"], calls: ["laptops.order", "procurement.remind", "accounts.create"] },
    portal: { calls: ["laptop", "laptops.request"] },
    procurement: { signals: ["delivered"] },
  },
  clients: { portal: { role: "portal" }, procurement: { role: "procurement" } },
});
