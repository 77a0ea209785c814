import { z } from "zod";

const Access = z.object({ read: z.array(z.string()), write: z.array(z.string()) });
export type Access = z.infer<typeof Access>;

/** What a call may touch: the part that every role in its chain shares. */
export const Scope = z.object({ knowledge: Access, data: Access });
export type Scope = z.infer<typeof Scope>;

/** Limits that built-in skills obey. The lowest in the call chain holds. */
export const RoleLimits = z.object({ pdfPages: z.number().optional() });
export type RoleLimits = z.infer<typeof RoleLimits>;

/** What two lists of grants both allow. */
export function shared(first: string[], second: string[], within: (inner: string, outer: string) => boolean): string[] {
  const inside = (inner: string[], outer: string[]): string[] =>
    inner.filter((entry) => outer.some((grant) => within(entry, grant)));
  return [...new Set([...inside(first, second), ...inside(second, first)])].sort();
}
