import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";

/**
 * A list in which nothing moves: an item that leaves keeps its place, marked as gone, and new ones join at the end.
 * Otherwise the next item's buttons would slide under the pointer.
 */
export function useSteadyList<T>(
  items: T[],
  idOf: (item: T) => string,
): Array<{ id: string; item: T; isGone: boolean }> {
  const seen = useRef(new Map<string, T>()).current;
  const present = new Set(items.map(idOf));
  for (const item of items) seen.set(idOf(item), item);
  return [...seen].map(([id, item]) => ({ id, item, isGone: !present.has(id) }));
}

/** Controls that give way to a verdict of the same size. */
export function Settled({ verdict, children }: { verdict?: string; children: ComponentChildren }): VNode {
  return (
    <div class="settled">
      <div inert={Boolean(verdict)}>{children}</div>
      {verdict && (
        <p class="notice" role="status">
          {verdict}
        </p>
      )}
    </div>
  );
}
