import { joined, type Sql } from "./projection.js";
/** Which runs a viewer sees, beyond its own. */
export interface Visibility {
  client: string;
  /** The roles whose clients' runs it sees. */
  roles: string[] | "all";
  /** Its role, if that may review. */
  reviewer?: string;
}

export function visibleTo({ client, roles, reviewer }: Visibility): Sql[] {
  if (roles === "all") return [];
  const ways: Sql[] = [["client = ?", [client]], ...roles.map((role): Sql => ["role = ?", [role]])];
  if (reviewer) ways.push(["instr(reviewers, ' * ') OR instr(reviewers, ?)", [` ${reviewer} `]]);
  const [sql, values] = joined(ways, "OR");
  return [[`(${sql})`, values]];
}
