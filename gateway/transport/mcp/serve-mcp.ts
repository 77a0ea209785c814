import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { RunView } from "../../../contracts/runtime/views.js";
import type { Manifest } from "../../../contracts/team/manifest.js";
import type { Callable } from "../../../contracts/team/skill.js";
import { isRecord, parseMessage } from "../../../contracts/values/json.js";
import { canReachOnce, splitReference } from "../../../engine/registry.js";
import { embedded } from "../../../engine/schemas.js";
import type { Logger } from "../../../telemetry/log.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Call } from "../../operations/call.js";
import type { Operations } from "../../operations/operations.js";
import { explain } from "../../runtime/explain.js";
import { callablesOfRole } from "../../runtime/tasks/callables.js";

/** Under the 60 s that clients wait by default. */
const WAIT_SECONDS = 50;

/** Most model APIs refuse a dot in a tool's name. */
function toolsByName(callables: Callable[]): Map<string, Callable> {
  const tools = new Map<string, Callable>();
  for (const callable of callables) {
    let name = splitReference(callable.target).name.replaceAll(".", "_");
    while (tools.has(name)) name += "_";
    tools.set(name, callable);
  }
  return tools;
}

/** A tool's arguments are always an object, so any other input goes in a field. */
function isWrapped({ input }: Callable): boolean {
  return input.type !== "object";
}

function toolOf(team: Manifest, name: string, callable: Callable): Tool {
  const { target, description, input } = callable;
  const wrapper = { type: "object", properties: { input: embedded(input, "#/properties/input") }, required: ["input"] };
  const inputSchema = (isWrapped(callable) ? wrapper : input) as Tool["inputSchema"];
  return {
    name,
    title: target,
    description,
    inputSchema,
    ...(canReachOnce(team, target) && { annotations: { idempotentHint: false } }),
  };
}

function resultOf({ runId, status, output, error, waitingFor }: RunView): CallToolResult {
  const said = (text: string, more: object): CallToolResult => ({
    content: [{ type: "text", text }],
    _meta: { runId, status },
    ...more,
  });
  if (status === "succeeded")
    return said(JSON.stringify(output ?? null), isRecord(output) ? { structuredContent: output } : {});
  if (error) return said(`${error.code}: ${error.message}`, { isError: true });
  return said(
    `Run ${runId} has not finished. Do not call again, which would start another. ${waitingFor.map(({ message }) => message).join(" ")}`,
    {},
  );
}

/** Offers a client, as MCP tools, exactly what its role may call. It keeps no session, so any gateway may take any request. */
export async function serveMcp(
  request: FastifyRequest,
  reply: FastifyReply,
  call: Call,
  { operations, control, log }: { operations: Operations; control: ControlLog; log: Logger },
): Promise<void> {
  if (request.method !== "POST") return void reply.code(405).header("allow", "POST").send();
  const body = parseMessage(await call.upload());
  const team = control.team.manifest;
  const tools = toolsByName(callablesOfRole(team, call.caller.role));
  const server = new Server({ name: team.name, version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: [...tools].map(([name, callable]) => toolOf(team, name, callable)),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: given = {}, _meta } }) => {
    const tool = tools.get(name);
    // A name that was not offered still meets the interceptor, so that the attempt is on the record.
    const workflow = tool?.target ?? name.replaceAll("_", ".");
    const input = tool && isWrapped(tool) ? given.input : given;
    try {
      return resultOf(
        await operations.perform(
          "runs.start",
          { workflow, input, key: _meta?.idempotencyKey, wait: WAIT_SECONDS },
          call,
        ),
      );
    } catch (error) {
      const { code, message } = explain(log, error);
      return { isError: true, content: [{ type: "text", text: `${code}: ${message}` }] };
    }
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  reply.raw.once("close", () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request.raw, reply.hijack().raw, body);
}
