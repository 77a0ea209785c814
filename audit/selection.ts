import type { AuditFilter } from "../contracts/audit/audit.js";
import type { StoredEvent } from "../contracts/events/commit.js";
import { CallRecord } from "../contracts/events/run-events.js";
import { fieldsOf } from "../contracts/values/json.js";
import { refersTo } from "../engine/registry.js";

/** Whether a run's events hold the role and the skill. The index answers the other filters. */
export function runMatches({ role, skill }: AuditFilter, events: readonly StoredEvent[]): boolean {
  // A damaged run must still be exported, so this takes what it can read.
  const calls = events.map(({ data }) => data).filter((data) => CallRecord.validate(data));
  const clientRole = fieldsOf(events[0]?.data).role;
  const hasRole = role === undefined || role === clientRole || calls.some(({ chain }) => chain.includes(role));
  return hasRole && (skill === undefined || calls.some((call) => refersTo(skill, call.skill)));
}

export function asksForRunsOnly({ run, label, onBehalfOf }: AuditFilter): boolean {
  return run.length > 0 || label.length > 0 || onBehalfOf !== undefined;
}

/** For a commit that belongs to no run, such as a pause or a new token. */
export function commitMatches(filter: AuditFilter, events: readonly StoredEvent[]): boolean {
  const { since = Number.NEGATIVE_INFINITY, until = Number.POSITIVE_INFINITY, client, role, skill } = filter;
  return (
    !asksForRunsOnly(filter) &&
    events.some(({ at, data }) => {
      const said = fieldsOf(data);
      return (
        since <= at &&
        at < until &&
        (client === undefined || [said.by, said.name, said.client].includes(client)) &&
        (role === undefined || said.role === role) &&
        (skill === undefined || (typeof said.skill === "string" && refersTo(skill, said.skill)))
      );
    })
  );
}

/** The filter as an export states it, or nothing when there is none. A redacted export keeps no personal value. */
export function statedFilter(filter: AuditFilter, redacted: boolean): Record<string, unknown> | undefined {
  const { since, until, run, label, onBehalfOf, ...named } = filter;
  const instant = (time?: number): string | undefined => (time === undefined ? time : new Date(time).toISOString());
  const stated = Object.entries({
    ...named,
    since: instant(since),
    until: instant(until),
    run: run.length > 0 ? run : undefined,
    label: label.length > 0 ? label.map(([name, value]) => `${name}=${redacted ? "*" : value}`) : undefined,
    onBehalfOf: onBehalfOf && redacted ? "*" : onBehalfOf,
  }).filter(([, value]) => value !== undefined);
  return stated.length > 0 ? Object.fromEntries(stated) : undefined;
}
