import type { Box, Transform } from "../geometry.js";

interface Place {
  x: number;
  y: number;
}

export interface Point extends Place {
  /** Places on the curve that leads to it. A straight line has none. */
  via?: Place[];
}

function onCurve(controls: Place[], t: number): Place {
  const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t ** 2 * (1 - t), t ** 3];
  const mix = (axis: keyof Place): number =>
    controls.reduce((sum, place, at) => sum + place[axis] * (weights[at] ?? 0), 0);
  return { x: mix("x"), y: mix("y") };
}

/** pdf.js packs a path as codes, each followed by its coordinates: move, line, curve, close. */
export function subpathsOf(data: ArrayLike<number>, [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0]: Transform): Point[][] {
  const paths: Point[][] = [];
  const placeBefore = (index: number): Place => {
    const [x = 0, y = 0] = [data[index - 2], data[index - 1]];
    return { x: a * x + c * y + e, y: b * x + d * y + f };
  };
  for (let index = 0; index < data.length; ) {
    const code = data[index++];
    index += code === 2 ? 6 : code === 0 || code === 1 ? 2 : 0;
    if (code === 0) paths.push([]);
    const path = paths.at(-1) ?? [];
    const point: Point | undefined = code === 3 ? path[0] : placeBefore(index);
    if (point && code === 2) {
      const controls = [path.at(-1) ?? point, placeBefore(index - 4), placeBefore(index - 2), point];
      point.via = [0.25, 0.5, 0.75].map((t) => onCurve(controls, t));
    }
    if (point) path.push(point);
  }
  return paths;
}

/** A subpath's points, with those that its curves pass through. */
export function traceOf(points: Point[]): Point[] {
  return points.flatMap((point) => [...(point.via ?? []), point]);
}

export function boundsOf(points: Point[]): Box {
  const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { x, y } of points) {
    [box.left, box.right] = [Math.min(box.left, x), Math.max(box.right, x)];
    [box.top, box.bottom] = [Math.min(box.top, y), Math.max(box.bottom, y)];
  }
  return box;
}

/** The bounds of each straight line of a subpath. */
export function edgesOf(points: Point[]): Box[] {
  return points.flatMap(({ via }, at) => (at > 0 && !via ? boundsOf(points.slice(at - 1, at + 1)) : []));
}
