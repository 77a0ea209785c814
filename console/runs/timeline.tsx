import type { VNode } from "preact";
import type { RunView } from "../../contracts/runtime/views.js";
import { duration } from "../base/format.js";
import { term, toneOf } from "../base/terms.js";
import type { Picking } from "./graph.js";
import { depthOf, shortName } from "./names.js";

export function Timeline({ run, steps, picked, onPick }: Picking & { run: RunView }): VNode {
  const start = Date.parse(run.startedAt);
  const total = Math.max(1, run.durationMs ?? Date.now() - start);
  const share = (ms: number): string => `${Math.min(100, Math.max(0, (ms / total) * 100))}%`;
  return (
    <div class="timeline">
      {steps.map((step) => {
        const offset = Date.parse(step.startedAt) - start;
        const length = step.durationMs ?? (step.status === "skipped" ? 0 : total - offset);
        return (
          <button key={step.id} type="button" aria-pressed={step.id === picked} onClick={() => onPick(step.id)}>
            <span title={step.id} style={{ paddingLeft: `${depthOf(step)}em` }}>
              {shortName(step)}
            </span>
            <span class="track">
              <i class={toneOf(step.status)} style={{ left: share(offset), width: share(length) }} />
            </span>
            <small>{step.status === "succeeded" ? duration(step.durationMs) : term(step.status)}</small>
          </button>
        );
      })}
    </div>
  );
}
