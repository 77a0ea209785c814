import { z } from "zod";
import { Bytes, COMMON_ERRORS, Problem } from "../../../contracts/api/declaration.js";
import type { Operation } from "../../../contracts/api/operations.js";
import { ERRORS } from "../../../contracts/errors/catalogue.js";
import type { Callable } from "../../../contracts/team/skill.js";
import { Components, describeErrors, jsonSchemaOf } from "./schemas.js";

const FILE = { "application/octet-stream": {} };
const PROBLEM = { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } };

function successesOf({ name, input, output }: Operation, components: Components): object {
  if (output === Bytes) return { 200: { description: "The file", content: FILE } };
  const schema = components.add(`${name}.response`, jsonSchemaOf(output, "output"));
  const content = { "application/json": { schema }, ...(name === "runs.events" && { "text/event-stream": {} }) };
  const startsRun = "key" in input.shape && output instanceof z.ZodObject && "status" in output.shape;
  return { 200: { description: "Done", content }, ...(startsRun && { 202: { description: "Under way", content } }) };
}

function failuresOf({ errors = [] }: Operation): object {
  const codes = [...errors, ...COMMON_ERRORS];
  const responses = codes.map((code) => {
    const { status } = ERRORS[code];
    const alike = codes.filter((other) => ERRORS[other].status === status);
    return [status, { description: describeErrors(alike), "x-error-codes": alike, content: PROBLEM }];
  });
  return { ...Object.fromEntries(responses), default: { description: "Any other failure", content: PROBLEM } };
}

function describe(operation: Operation, components: Components, callables: Callable[]): object {
  const { name, route, summary, input, needs, takesFile, body: whole } = operation;
  const { properties = {}, required = [], $defs } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
  const placeOf = (field: string): string => {
    if (route.split("/").includes(`:${field}`)) return "path";
    if (field === "key") return "header";
    return route.startsWith("GET") || field === "wait" || (whole && field !== whole) ? "query" : "body";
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
  const content = (): object =>
    takesFile
      ? FILE
      : {
          "application/json": {
            schema: components.add(`${name}.request`, whole ? { description: `The ${whole}: any JSON` } : body),
          },
        };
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
    responses: { ...successesOf(operation, components), ...failuresOf(operation) },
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
