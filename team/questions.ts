import { z } from "zod";
import { codedError } from "../contracts/errors/errors.js";
import { ClientProfile } from "../contracts/team/role.js";
import { own } from "../contracts/values/json.js";
import { listOf, TimeZone } from "../contracts/values/primitives.js";
import { instantOf } from "../engine/clock.js";
import { askFunction } from "../engine/permissions/conditions.js";
import { type Explanation, explain } from "../engine/permissions/explain.js";
import { resolveSkill, roleOf } from "../engine/registry.js";
import type { Team } from "./load.js";

const MOMENT = /^(\d{4})[-/](\d\d?)[-/](\d\d?)[T ]+(\d\d?):(\d\d)(:\d\d(?:\.\d+)?)? *(\S+)$/i;

function instantIn(text: string): number | undefined {
  const [, year, month, day, hour, minute, seconds = ":00", zone = ""] =
    MOMENT.exec(text.normalize("NFKC").trim()) ?? [];
  const padded = (part = ""): string => part.padStart(2, "0");
  const local = `${year}-${padded(month)}-${padded(day)}T${padded(hour)}:${minute}${seconds}`;
  if (!z.iso.datetime({ local: true }).safeParse(local).success) return undefined;
  if (/^(Z|[+-]\d\d:?\d\d)$/i.test(zone)) return Date.parse(local + zone.toUpperCase()) || undefined;
  return TimeZone.safeParse(zone).success ? instantOf(Date.parse(`${local}Z`), zone) : undefined;
}

const Instant = z.string().transform((text, context) => {
  const at = instantIn(text);
  if (at !== undefined) return at;
  const message = 'give a day, a time and a zone, as in "2030-01-07 09:00 Asia/Shanghai" or "2030-01-07T09:00+08:00"';
  context.addIssue({ code: "custom", message });
  return z.NEVER;
});

/** May this client call that skill with this input at that time? Asked by `check --explain` and by policy tests. */
export const PolicyQuestion = z.strictObject({
  call: z.string().min(1),
  /** A declared client, or else `role`. */
  client: z.string().optional(),
  role: z.string().optional(),
  /** Laid over a declared client's own. */
  attributes: ClientProfile.shape.attributes,
  onBehalfOf: z.union([z.string(), z.number().transform(String)]).optional(),
  through: listOf(z.string()).default([]),
  input: z.unknown().default({}),
  /** By skill, the call that was made earlier in the run. */
  recorded: z.record(z.string(), z.strictObject({ input: z.unknown().default({}), output: z.json() })).default({}),
  at: Instant.optional(),
  address: z.union([z.ipv4(), z.ipv6()], "give an IP address").optional(),
  environment: z.string().default("development"),
  region: z.string().optional(),
});
export type PolicyQuestion = z.infer<typeof PolicyQuestion>;

function profileOf({ manifest }: Team, { client, role, attributes }: PolicyQuestion): ClientProfile {
  if ((client === undefined) === (role === undefined)) throw codedError("USAGE", "Name either a client or a role.");
  const declared = client === undefined ? { role: role ?? "", attributes: {} } : own(manifest.clients, client);
  if (!declared) {
    const advice = `It declares ${Object.keys(manifest.clients).join(", ")}. For any other, give its role and attributes.`;
    throw codedError("CLIENT_NOT_FOUND", `The team declares no client ${client}. ${advice}`);
  }
  if (!roleOf(manifest, declared.role)) throw codedError("ROLE_NOT_FOUND", `There is no role called ${role}.`);
  return { role: declared.role, attributes: { ...declared.attributes, ...attributes } };
}

export function answerQuestion(team: Team, question: PolicyQuestion, now: number): Explanation {
  const { call, client, role, recorded, at = now, environment, region } = question;
  const stranger = Object.keys(recorded).find((name) => name.includes("@") || !resolveSkill(team.manifest, name));
  if (stranger)
    throw codedError("SKILL_MISSING", `The team serves no ${stranger}. Give a skill's name without a version.`);
  return explain(team.manifest, {
    ...question,
    at,
    target: call,
    clientName: client ?? role ?? "",
    client: profileOf(team, question),
    site: { environment, region: region ?? null },
    custom: (name, context) => askFunction(own(team.policyFunctions, name), context),
  });
}
