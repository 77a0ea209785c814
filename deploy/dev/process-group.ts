/** What a child has started shares its process group, and must not act on after it. */
export function endGroupOf(leader: number | undefined): void {
  try {
    if (leader) process.kill(-leader);
  } catch {
    // Nothing is left of it.
  }
}
