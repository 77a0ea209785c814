export type Query = Record<string, string | number | undefined>;

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  return search ? `${path}?${search.replaceAll("%2C", ",").replaceAll("%2F", "/")}` : path;
}

export function currentQuery(): Record<string, string | undefined> {
  return Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value));
}

export function navigate(address: string): void {
  history.pushState(null, "", address);
  scrollTo(0, 0);
  dispatchEvent(new Event("popstate"));
}

/** Filters live in the address, so that a view can be shared. */
export function changeQuery(changes: Query): void {
  history.replaceState(null, "", withQuery(location.pathname, { ...currentQuery(), ...changes }));
  dispatchEvent(new Event("popstate"));
}

/** Follows the console's own links without loading the page again. */
export function followLink(event: MouseEvent): void {
  const link = (event.target as Element).closest("a");
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey || event.defaultPrevented);
  if (!link || !isPlain || link.origin !== location.origin || link.target || link.download) return;
  event.preventDefault();
  navigate(link.pathname + link.search);
}
