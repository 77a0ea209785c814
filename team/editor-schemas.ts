import { z } from "zod";
import { Policy } from "../contracts/team/policy.js";
import { DeclaredClient, Role } from "../contracts/team/role.js";
import { Workflow } from "../contracts/team/workflow.js";
import { type JsonSchema, Name } from "../contracts/values/primitives.js";

/** By kind of YAML file, where such files lie and what they hold. */
export const YAML_FILES = {
  roles: { files: ["roles.yaml"], schema: z.record(Name, Role) },
  clients: { files: ["clients.yaml"], schema: z.record(Name, DeclaredClient) },
  workflow: { files: ["workflows/*.yaml"], schema: Workflow },
  policy: { files: ["policies/*.yaml", "!policies/*.test.yaml"], schema: z.union([Policy, z.array(Policy)]) },
};

export function editorSchemaOf(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, { io: "input", target: "draft-7", unrepresentable: "any" });
}
