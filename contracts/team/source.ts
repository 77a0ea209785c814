import { z } from "zod";
import { Trust } from "../knowledge/catalog.js";
import { KnowledgePath } from "../values/paths.js";
import { Duration, VariableName } from "../values/primitives.js";
import { Peer } from "./network.js";
import type { SkillLog } from "./skill.js";

/** What is fetched for one item. With no `content`, it is as it was when `tag` was given. */
export interface Fetched {
  content?: Uint8Array | string;
  /** Gives the format, where the item's name does not. */
  mediaType?: string;
  /** Comes back at the next `read`, as an ETag would. */
  tag?: string;
  /** Why it turned out to be no document. */
  leftOut?: string;
}

type Read = Fetched | Response | Uint8Array | string | null;

/** One thing that a source holds. */
export interface SourceItem {
  /** Its path under the source's folder, by which it is known from one sync to the next. */
  name: string;
  /** It is read only when this changes. Without one, it is read at each sync. */
  version?: string;
  /** It is read this time even so. */
  isInDoubt?: boolean;
  /** Where people open it. Citations carry it. */
  address?: string;
  /** One of the source's `folders`, in place of `to`. */
  to?: string;
  /** Why it is no document. The report lists it. */
  leftOut?: string;
  /** With `leftOut`: its readers were restricted, so its document goes at once, however the listing ends. */
  isRestricted?: boolean;
  /** Null, or a response of 404 or 410, says that it is gone. */
  read?(earlier: { tag?: string }): Read | Promise<Read>;
}

export interface FetchOptions extends Omit<RequestInit, "signal"> {
  /** The body is fetched only if this holds. */
  wantsBody?(response: Response): boolean;
}

export interface SourceContext {
  /** The values of the variables that the source names. */
  secrets: Record<string, string>;
  /** The team's folder. */
  dir: string;
  log: SkillLog;
  signal: AbortSignal;
  /** The names of the documents that earlier syncs brought. */
  synced: ReadonlySet<string>;
  /** Nothing that is remembered is to be trusted this time. */
  isFull: boolean;
  /** Lasts as long as the worker. */
  memory: Map<string, unknown>;
  /** Makes four requests at a time, repeats what may pass, and waits when told to. A function makes each try's request. */
  fetch(target: string | URL | (() => Promise<Request>), options?: FetchOptions): Promise<Response>;
  /** Keeps requests this many milliseconds apart. */
  pace(intervalMs: number): void;
  /** Whether the team reads such a file. */
  reads(name: string, mediaType?: string): boolean;
  /** Whether the source's `exclude` covers the name. */
  excludes(name: string): boolean;
}

/** What every source takes. */
export const SourceSettings = z.strictObject({
  to: KnowledgePath,
  trust: Trust.optional(),
  /** False syncs only on demand. */
  every: z.union([z.literal(false), Duration.refine((millis) => millis >= 1000, "use at least 1s")]).optional(),
  /** Glob patterns of names to leave out. */
  exclude: z.array(z.string().min(1)).optional(),
});

export const Source = SourceSettings.extend({
  description: z.string().optional(),
  /** Beside `to`, the folders that its items may name. */
  folders: z.array(KnowledgePath).optional(),
  /** All that its role may connect to. */
  network: z.array(Peer).optional(),
  secrets: z.array(VariableName).optional(),
  optionalSecrets: z.array(VariableName).optional(),
  /** Gives all that the source holds now. It throws if it cannot, and then nothing is deleted. */
  list: z.custom<(ctx: SourceContext) => AsyncIterable<SourceItem> | Iterable<SourceItem>>(
    (value) => typeof value === "function",
    "give a function that yields the source's items",
  ),
});
export type Source = z.output<typeof Source>;
export type SourceDefinition = z.input<typeof Source>;

export function defineSource(source: SourceDefinition): SourceDefinition {
  return source;
}
