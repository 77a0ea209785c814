import { hasCode } from "../contracts/errors/errors.js";
import type { CallRecord } from "../contracts/events/run-events.js";
import type { Manifest } from "../contracts/team/manifest.js";
import type { PolicyFunction } from "../contracts/team/policy.js";
import { own } from "../contracts/values/json.js";
import { DecisionBuilder } from "../engine/decide/steps/decision-builder.js";
import { ruleOnCall, ruleOnGrants } from "../engine/decide/steps/rulings.js";
import type { Facts, Questions } from "../engine/facts.js";
import { askFunction } from "../engine/permissions/conditions.js";
import type { Verdict } from "../engine/permissions/interceptor.js";
import type { Moment } from "./replay.js";

/** Other rules to put the past calls to. */
export interface Alternative {
  /** The team that was in force, with the other rules in place of its own. */
  amend(team: Manifest): Manifest;
  /** A function that is not here gives its recorded answer. */
  functions: Record<string, PolicyFunction>;
}

export interface Ruled {
  /** "unknown" when the other rules ask something that the record does not hold. */
  decision: "allowed" | "denied" | "unknown";
  rule?: string;
  message?: string;
}

export interface Difference {
  runId: string;
  n: number;
  at: string;
  client: string;
  step: string;
  skill: string;
  was: Ruled;
  would: Ruled;
}

function ruled(verdict: Verdict): Ruled {
  const { rule } = verdict;
  return verdict.allowed ? { decision: "allowed", rule } : { decision: "denied", rule, message: verdict.error.message };
}

function rule({ runId, before }: Moment, call: CallRecord, facts: Facts): Ruled {
  const decision = new DecisionBuilder(runId, before, facts);
  const step = decision.step(call.step);
  const skill = own(facts.definition.skills, call.skill);
  // A call that was refused before it had a serving role rested on grants alone.
  const isServed = skill && call.chain.length > decision.callersOf(step).length;
  const ruling = isServed
    ? ruleOnCall(decision, step, { skill, role: call.chain.at(-1) ?? "" })
    : ruleOnGrants(decision, step);
  return ruled(ruling.verdict);
}

function askingAlso(functions: Alternative["functions"], recorded: Questions): Questions {
  const custom: Questions["custom"] = (name, context) => {
    const code = own(functions, name);
    return code ? askFunction(code, context) : recorded.custom(name, context);
  };
  return new Proxy(recorded, { get: (target, name) => (name === "custom" ? custom : Reflect.get(target, name)) });
}

function orUnknown(ruling: () => Ruled): Ruled {
  try {
    return ruling();
  } catch (error) {
    if (!hasCode(error, "FACT_UNRECORDED")) throw error;
    return { decision: "unknown", message: error.message };
  }
}

/** Puts one recorded call to the other rules, with the input, time and facts that it had. */
export function differenceAt(
  moment: Moment,
  call: CallRecord,
  { amend, functions }: Alternative,
): Difference | undefined {
  const { runId, event, before, facts } = moment;
  const was: Ruled = { decision: event.type === "call.allowed" ? "allowed" : "denied", rule: call.rule };
  const team = { ...facts.team, manifest: amend(facts.team.manifest) };
  const would = orUnknown(() =>
    rule(moment, call, { ...facts, team, questions: askingAlso(functions, facts.questions) }),
  );
  if (would.decision === was.decision) return undefined;
  // Some refusals do not come from these rules, such as that of an answer which cites a document out of reach.
  const again = was.decision === "denied" ? orUnknown(() => rule(moment, call, facts)) : was;
  if (again.decision !== was.decision || again.rule !== was.rule) return undefined;
  const at = new Date(event.at).toISOString();
  return { runId, n: event.n, at, client: before?.start.client ?? "", step: call.step, skill: call.skill, was, would };
}
