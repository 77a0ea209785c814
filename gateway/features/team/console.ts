import { z } from "zod";
import { chainFault, EMPTY_CHAIN } from "../../../audit/chain.js";
import type { Identity } from "../../../contracts/api/clients.js";
import type { ChainCheck } from "../../../contracts/api/runs.js";
import type { StoredEvent } from "../../../contracts/events/commit.js";
import { ParsedDocument } from "../../../contracts/knowledge/document.js";
import { RunId } from "../../../contracts/runtime/submission.js";
import { canonicalPath, KnowledgePath } from "../../../contracts/values/paths.js";
import { coveringEntry, resolveForCaller } from "../../../engine/registry.js";
import { graphOf } from "../../../engine/run/graph.js";
import { matrixOf } from "../../../team/matrix.js";
import { type Call, operation } from "../../operations/call.js";
import { visibleRun } from "../../operations/visible-runs.js";
import { menuOf } from "../chat/offers.js";
import { keptAt } from "../knowledge/document-handlers.js";

function identityOf({ caller: { name: client, role, grants }, services }: Call): Identity {
  const { manifest } = services.control.team;
  const mayCall = (target: string): boolean => coveringEntry(grants.calls, target) !== undefined;
  const skillNames = new Set(Object.values(manifest.skills).map(({ name }) => name));
  return {
    client,
    role,
    team: manifest.name,
    may: grants.may,
    sees: grants.sees,
    knowledge: grants.knowledge,
    hasKnowledge: services.patrol.hasKnowledge,
    workflows: Object.entries(manifest.workflows)
      .filter(([name]) => mayCall(name))
      .map(([name, { description, input }]) => ({ name, description, input })),
    skills: [...skillNames].flatMap((name) => {
      const skill = resolveForCaller(manifest, name, grants)?.skill;
      return skill && mayCall(skill.id) ? { name, description: skill.description, input: skill.input } : [];
    }),
    chat: menuOf(manifest).offers.flatMap(({ name, title }) => (mayCall(name) ? [title] : [])),
  };
}

export function checkChain(events: StoredEvent[]): ChainCheck {
  for (const [at, event] of events.entries()) {
    const reason = chainFault(event, events[at - 1] ?? EMPTY_CHAIN);
    if (reason) return { events: events.length, fault: { n: at + 1, reason } };
  }
  return { events: events.length, fault: null };
}

export const consoleOperations = [
  operation({
    name: "clients.me",
    route: "GET /v1/me",
    summary: "Says who the caller is, and what its role may do and call",
    input: z.strictObject({}),
    run: async (_input, call) => identityOf(call),
  }),
  operation({
    name: "runs.graph",
    route: "GET /v1/runs/:runId/graph",
    summary: "Lists a run's steps, started or not, with the steps that each waits for",
    input: z.strictObject({ runId: RunId }),
    async run({ runId }, call) {
      const { run, definition } = await visibleRun(call, runId);
      return { nodes: graphOf(run, definition) };
    },
  }),
  operation({
    name: "runs.verify",
    route: "GET /v1/runs/:runId/chain",
    summary: "Recomputes a run's hash chain from the stored events. Signatures are checked on an export",
    input: z.strictObject({ runId: RunId }),
    async run({ runId }, call) {
      await visibleRun(call, runId);
      const entries = await call.services.events.read(runId, 0, { confirmed: true });
      return checkChain(entries.flatMap(({ events }) => events));
    },
  }),
  operation({
    name: "roles.matrix",
    route: "GET /v1/roles/matrix",
    summary: "Shows what each role serves, calls, reads and writes",
    needs: ["operate", "audit"],
    input: z.strictObject({}),
    run: async (_input, { services }) => ({ roles: matrixOf(services.control.team.manifest) }),
  }),
  operation({
    name: "documents.warnings",
    route: "GET /v1/documents/warnings",
    summary: "Gives what the parser warned of, for a document that the caller may write",
    input: z.strictObject({ path: KnowledgePath.transform(canonicalPath) }),
    async run({ path }, call) {
      const { parsed } = await keptAt(call, path);
      const json = new TextDecoder().decode(await call.services.blobs.get(parsed.$blob));
      return ParsedDocument.pick({ warnings: true }).parse(JSON.parse(json));
    },
  }),
];
