import type { StepView } from "../../contracts/runtime/views.js";

type Named = Pick<StepView, "id" | "target">;

/** How many calls lie between a step and its workflow. A call's id is its caller's, then ">" and a name. */
export function depthOf({ id }: Named): number {
  return id.split(">").length - 1;
}

/** A run of one skill has one step, whose id is "$". A call that has no name of its own ends in a count, and most in a hash. */
export function shortName({ id, target }: Named): string {
  if (id === "$") return target ?? id;
  return id.slice(id.lastIndexOf(">") + 1).replace(/(:[0-9a-f]{12,})?:\d+$|:[0-9a-f]{12,}:\d+/, "");
}
