/** The items under each of their keys, in order. */
export function indexBy<Item, Key>(items: Iterable<Item>, keysOf: (item: Item) => Iterable<Key>): Map<Key, Item[]> {
  const index = new Map<Key, Item[]>();
  for (const item of items) for (const key of keysOf(item)) index.get(key)?.push(item) ?? index.set(key, [item]);
  return index;
}

/** How often each value occurs. */
export function countsOf<Value>(values: Iterable<Value>): Map<Value, number> {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

export function countShared<Value>(values: Iterable<Value>, others: ReadonlySet<Value>): number {
  let count = 0;
  for (const value of values) if (others.has(value)) count++;
  return count;
}

/** The Dice coefficient, from 0 to 1. */
export function dice<Value>(left: ReadonlySet<Value>, right: ReadonlySet<Value>): number {
  return left.size > right.size ? dice(right, left) : (2 * countShared(left, right)) / (left.size + right.size || 1);
}

/** Cuts a list wherever an item does not go on from the one before it. */
export function groupAdjacent<Item>(
  items: Item[],
  joins: (last: Item, item: Item, group: Item[]) => boolean,
): Item[][] {
  const groups: Item[][] = [];
  for (const [at, item] of items.entries()) {
    const group = groups.at(-1);
    if (group && joins(items[at - 1] as Item, item, group)) group.push(item);
    else groups.push([item]);
  }
  return groups;
}

/** What a Map or a WeakMap holds under a key, which `make` gives the first time. */
export function getOrInsert<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => NoInfer<Value>,
): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

/** The few values that occur most, and at least `least` times. */
export function commonest<Value>(values: Iterable<Value>, least = 1, most = 3): Value[] {
  const ranked = [...countsOf(values)]
    .filter(([, count]) => count >= least)
    .sort(([, left], [, right]) => right - left);
  return ranked.slice(0, most).map(([value]) => value);
}
