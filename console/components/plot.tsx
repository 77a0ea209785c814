import type { VNode } from "preact";
import { NONE } from "../base/format.js";

interface Props {
  title: string;
  points: Array<{ day: string; value: number | null }>;
  /** The top of the scale. By default, the greatest value. */
  max?: number;
  format(value: number): string;
}

const LABELLED_MAX = 10;

/** A bar for each day. A day with nothing to measure has none, which is not the same as zero. */
export function Plot({ title, points, max, format }: Props): VNode {
  const top = max ?? Math.max(1, ...points.map(({ value }) => value ?? 0));
  const said = points.map(({ day, value }) => `${day}: ${value === null ? NONE : format(value)}`);
  return (
    <figure class="card plot">
      <figcaption class="row spread">
        <h3>{title}</h3>
        <small>0–{format(top)}</small>
      </figcaption>
      <div class="bars" role="img" aria-label={said.join(", ")}>
        {points.map(({ day, value }, at) => (
          <div key={day} title={said[at]}>
            {points.length <= LABELLED_MAX && <small>{value === null ? NONE : format(value)}</small>}
            {value !== null && <i style={{ height: `${(value / top) * 80}%` }} />}
          </div>
        ))}
      </div>
      <div class="row spread">
        <small>{points[0]?.day}</small>
        <small>{points.at(-1)?.day}</small>
      </div>
    </figure>
  );
}
