import { z } from "zod";
import { traitsOf } from "../../contracts/team/builtin.js";
import { Variable } from "../../contracts/team/role.js";
import { Name } from "../../contracts/values/primitives.js";
import { AnyFunction } from "../source/parse.js";
import { KNOWLEDGE_ROLES } from "./builtin.js";

export const DeclaredStore = z.strictObject({
  name: Name,
  secrets: z.array(Variable).optional(),
  optionalSecrets: z.array(Variable).optional(),
  open: AnyFunction,
});

/** The knowledge roles, of which those that use the index hold the store's secrets. */
export function knowledgeRolesWith(store: z.infer<typeof DeclaredStore> | undefined): typeof KNOWLEDGE_ROLES {
  if (!store) return KNOWLEDGE_ROLES;
  const { secrets, optionalSecrets } = store;
  return Object.fromEntries(
    Object.entries(KNOWLEDGE_ROLES).map(([name, role]) => [
      name,
      traitsOf(name).index ? { ...role, secrets, optionalSecrets } : role,
    ]),
  );
}
