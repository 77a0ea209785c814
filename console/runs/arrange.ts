import type { GraphNode } from "../../contracts/api/runs.js";

export interface Placed extends GraphNode {
  column: number;
  row: number;
  /** Every step that comes before it. `needs` keeps only the nearest, which leaves fewer lines to draw. */
  earlier: Set<string>;
  /** Its children that are not drawn. */
  folded: number;
}

const CHILDREN_MAX = 3;

/** Each step goes to the right of what it waits for, and below the step that it runs inside. */
export function arrange(nodes: GraphNode[]): Map<string, Placed> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const placed = new Map<string, Placed>();
  const hidden = new Set<string>();
  const taken = new Set<string>();
  const latestUnder = new Map<string | undefined, string[]>();
  for (const { id, parent, origin } of nodes)
    if (origin !== "step") latestUnder.set(parent, [...(latestUnder.get(parent) ?? []), id].slice(-CHILDREN_MAX));
  // Of many rounds, items or calls, the latest say where the run stands.
  const isFolded = ({ id, parent, origin }: GraphNode): boolean =>
    origin !== "step" && !latestUnder.get(parent)?.includes(id);

  const place = (node: GraphNode | undefined): Placed | undefined => {
    if (!node || placed.has(node.id) || hidden.has(node.id)) return node && placed.get(node.id);
    const parent = place(byId.get(node.parent ?? ""));
    if (node.parent && !parent) return void hidden.add(node.id);
    if (parent && isFolded(node)) {
      parent.folded++;
      return void hidden.add(node.id);
    }
    const needs = node.needs.flatMap((id) => place(byId.get(id)) ?? []);
    const column = Math.max(parent?.column ?? -1, ...needs.map((need) => need.column)) + 1;
    let row = needs.length > 0 ? Math.min(...needs.map((need) => need.row)) : (parent?.row ?? -1) + 1;
    while (taken.has(`${column} ${row}`)) row++;
    taken.add(`${column} ${row}`);
    const implied = new Set(needs.flatMap(({ earlier }) => [...earlier]));
    const nearest = node.needs.filter((id) => !implied.has(id));
    const earlier = new Set([...implied, ...nearest]);
    return placed.set(node.id, { ...node, needs: nearest, earlier, column, row, folded: 0 }).get(node.id);
  };
  for (const node of nodes) place(node);
  return placed;
}
