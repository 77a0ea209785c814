import { type Command, InvalidArgumentError } from "commander";
import type { BureauClient } from "../../client/client.js";
import type { Contract } from "../../client/types.js";
import type { DocumentState } from "../../contracts/knowledge/catalog.js";
import type { DocumentFilter } from "../../contracts/knowledge/search.js";
import { day, knowledgePath, wholeNumber } from "../base/arguments.js";
import { outputOf } from "../base/connection.js";

type Listing = Contract<never, "knowledge.list">;
type Status = NonNullable<DocumentFilter["status"]>[number];

export interface Filters {
  folder?: string;
  state?: DocumentState[];
  status?: Status[];
  region?: string[];
  year?: number[];
  asOf?: string;
}

export const LIVE: DocumentState[] = ["active", "awaiting_confirmation", "deprecated", "quarantined"];

const STATUSES = "in_force current stale undated expired repealed not_yet_effective draft trial final".split(" ");

function listOf<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [
    ...earlier,
    ...text
      .normalize("NFKC")
      .split(",")
      .map((each) => parse(each.trim())),
  ];
}

function oneOf(choices: string[]): (text: string) => string {
  return (text) => {
    const choice = text.toLowerCase().replaceAll("-", "_");
    if (choices.includes(choice)) return choice;
    throw new InvalidArgumentError(`Choose among ${choices.join(", ")}.`);
  };
}

export function withFilters(command: Command): Command {
  const states = [...LIVE, "deleted"];
  return command
    .option("--folder <path>", "under this knowledge path", knowledgePath)
    .option("--state <states>", states.join(", "), listOf(oneOf(states)))
    .option("--status <statuses>", STATUSES.join(", "), listOf(oneOf(STATUSES)))
    .option(
      "--region <codes>",
      "GB/T 2260 codes, CN or US",
      listOf((code) => code.toUpperCase()),
    )
    .option("--year <years>", "issued or in effect from these years", listOf(wholeNumber(1000, 9999)))
    .option("--as-of <day>", "the day by which validity is judged (default: today)", day);
}

export function listing(
  client: BureauClient,
  filters: Filters,
  usualStates: DocumentState[],
): Promise<Listing["output"]> {
  const { folder, state: states = usualStates, status, region: regions, year: years, asOf } = filters;
  return outputOf(client, "knowledge.list@1", { folder, states, status, regions, years, asOf });
}
