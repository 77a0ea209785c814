import type { Box, Matrix } from "./geometry.js";

/** A point of a path. `isCurve` says that a curve leads to it, and not a straight line. */
export interface Point {
  x: number;
  y: number;
  isCurve: boolean;
}

/** pdf.js packs a path as codes, each followed by its coordinates: move, line, curve, close. */
export function subpathsOf(data: ArrayLike<number>, [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0]: Matrix): Point[][] {
  const paths: Point[][] = [];
  for (let index = 0; index < data.length; ) {
    const code = data[index++];
    index += code === 2 ? 6 : code === 0 || code === 1 ? 2 : 0;
    const [x = 0, y = 0] = [data[index - 2], data[index - 1]];
    const point = code === 3 ? paths.at(-1)?.[0] : { x: a * x + c * y + e, y: b * x + d * y + f, isCurve: code === 2 };
    if (code === 0) paths.push([]);
    if (point) paths.at(-1)?.push(point);
  }
  return paths;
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
  return points.flatMap(({ isCurve }, at) => (at > 0 && !isCurve ? boundsOf(points.slice(at - 1, at + 1)) : []));
}
