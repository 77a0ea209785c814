import type { VNode } from "preact";
import type { GraphNode } from "../../contracts/api/runs.js";
import type { StepView } from "../../contracts/runtime/views.js";
import { t } from "../base/language.js";
import { term, toneOf } from "../base/terms.js";
import { arrange, type Placed } from "./arrange.js";
import { shortName } from "./names.js";
import { standingOf } from "./waits.js";

const [WIDTH, HEIGHT, ACROSS, DOWN] = [196, 54, 236, 68];

const KINDS_NAMED = new Set(["sleep", "waitFor", "loop"]);

export interface Picking {
  steps: StepView[];
  picked?: string;
  onPick(id: string): void;
}

function curve(from: Placed, to: Placed): string {
  const [x1, y1] = [from.column * ACROSS + WIDTH, from.row * DOWN + HEIGHT / 2];
  const [x2, y2] = [to.column * ACROSS, to.row * DOWN + HEIGHT / 2];
  const bend = (ACROSS - WIDTH) / 2;
  // A line that skips a column runs in the gap under the steps between.
  const gap = y1 + DOWN / 2;
  const detour = `C${x1 + bend} ${y1} ${x1} ${gap} ${x1 + 2 * bend} ${gap}H${x2 - 2 * bend}`;
  const [start, level] = to.column - from.column > 1 ? [detour, gap] : ["", y1];
  return `M${x1} ${y1}${start}C${x2 - bend} ${level} ${x2 - 2 * bend} ${y2} ${x2} ${y2}m-6 -4l6 4l-6 4`;
}

export function Graph({ nodes, steps, picked, onPick }: Picking & { nodes: GraphNode[] }): VNode {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const placed = arrange(nodes);
  const all = [...placed.values()];
  const width = Math.max(0, ...all.map(({ column }) => column)) * ACROSS + WIDTH;
  const height = (Math.max(0, ...all.map(({ row }) => row)) + 1) * DOWN;
  return (
    <div class="scroll">
      <div class="graph" style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          {all.flatMap((node) =>
            (node.needs.length > 0 ? node.needs : [node.parent ?? ""]).map((id) => {
              const from = placed.get(id);
              const kind = id === node.parent ? "inside" : "needs";
              return from && <path key={`${id} ${node.id}`} class={kind} d={curve(from, node)} />;
            }),
          )}
        </svg>
        {all.map(({ id, name, origin, column, row, folded }) => {
          const step = byId.get(id);
          const status = step ? standingOf(step) : "unstarted";
          const kind = step && KINDS_NAMED.has(step.kind) && term(`kind_${step.kind}`);
          return (
            <button
              key={id}
              type="button"
              class={`node ${origin} ${toneOf(status)}`}
              style={{
                left: `${column * ACROSS}px`,
                top: `${row * DOWN}px`,
                width: `${WIDTH}px`,
                height: `${HEIGHT}px`,
              }}
              title={[id, step?.target, step?.role].filter(Boolean).join("\n")}
              disabled={!step}
              aria-pressed={id === picked}
              onClick={() => onPick(id)}
            >
              <b>
                {origin === "step" || origin === "item" ? id.split("/").at(-1) : step ? shortName(step) : name}
                {folded > 0 && <span class="muted">{t(` +${folded} more`, ` 另有 ${folded} 项`)}</span>}
              </b>
              <small>
                {[status !== "succeeded" && term(status), step?.role ?? kind].filter(Boolean).join(" · ") ||
                  term(status)}
              </small>
            </button>
          );
        })}
      </div>
    </div>
  );
}
