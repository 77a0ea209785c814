import { z } from "zod";
import type { Operation } from "../../../contracts/api/operations.js";
import { Failure } from "../../../contracts/errors/failure.js";
import type { Callable } from "../../../contracts/team/skill.js";
import type { JsonSchema } from "../../../contracts/values/primitives.js";
import { Components, jsonSchemaOf } from "./schemas.js";

const Problem = Failure.omit({ message: true }).extend({
  type: z.string(),
  title: z.string(),
  status: z.number().int(),
  detail: z.string(),
  runId: z.string().optional(),
});

function describe(operation: Operation, components: Components, callables: Callable[]): object {
  const { name, route, summary, input, output, needs, takesFile } = operation;
  const { properties = {}, required = [], $defs } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
  const placeOf = (field: string): string => {
    if (route.split("/").includes(`:${field}`)) return "path";
    if (field === "key") return "header";
    return route.startsWith("GET") || field === "wait" ? "query" : "body";
  };
  const fields = Object.entries(properties).map(([field, schema]) => ({ field, schema, place: placeOf(field) }));
  const inBody = fields.filter(({ place }) => place === "body");
  const body = {
    type: "object",
    $defs,
    ...(name === "runs.start" && components.submissionsOf(callables)),
    properties: Object.fromEntries(inBody.map(({ field, schema }) => [field, schema])),
    required: required.filter((field) => placeOf(field) === "body"),
  };
  const json = (part: string, schema: JsonSchema): object => ({
    "application/json": { schema: components.add(`${name}.${part}`, schema) },
  });
  const content = (): object => (takesFile ? { "application/octet-stream": {} } : json("request", body));
  return {
    operationId: name,
    summary,
    description: needs && `The caller's role needs ${needs.join(" or ")}.`,
    parameters: fields
      .filter(({ place }) => place !== "body")
      .map(({ field, schema, place }) => ({
        name: place === "header" ? "Idempotency-Key" : field,
        in: place,
        required: required.includes(field),
        schema,
      })),
    requestBody: takesFile || inBody.length > 0 ? { content: content() } : undefined,
    responses: {
      "2XX": {
        description: "Done, or with 202 still under way",
        content: output && json("response", jsonSchemaOf(output, "output")),
      },
      default: {
        description: "Refused or failed",
        content: { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } },
      },
    },
  };
}

export function openApiOf(operations: Operation[], callables: Callable[]): object {
  const components = new Components();
  components.add("Problem", jsonSchemaOf(Problem, "output"));
  const paths: Record<string, Record<string, object>> = {};
  for (const operation of operations) {
    const [method = "", path = ""] = operation.route.replace(/:(\w+)/g, "{$1}").split(" ");
    paths[path] = { ...paths[path], [method.toLowerCase()]: describe(operation, components, callables) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Bureau", version: "1" },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: components.schemas,
    },
  };
}
