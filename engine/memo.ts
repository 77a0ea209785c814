/** Caches a function of an immutable object, and of an optional text, for as long as the object lives. */
export function memoize<Owner extends object, Value>(
  compute: (owner: Owner, key: string) => Value,
): (owner: Owner, key?: string) => Value {
  const caches = new WeakMap<Owner, Map<string, Value>>();
  return (owner, key = "") => {
    let cache = caches.get(owner);
    if (!cache) {
      cache = new Map();
      caches.set(owner, cache);
    }
    const known = cache.get(key);
    if (known !== undefined || cache.has(key)) return known as Value;
    // Keys may come from callers, so the cache must not grow without bound.
    if (cache.size >= 5000) cache.clear();
    const value = compute(owner, key);
    cache.set(key, value);
    return value;
  };
}
