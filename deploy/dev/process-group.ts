import { orElse } from "../../contracts/values/functions.js";
/** What a child has started shares its process group, and must not act on after it. Nothing may be left of it. */
export function endGroupOf(leader: number | undefined): void {
  if (leader) orElse(() => process.kill(-leader), false);
}
