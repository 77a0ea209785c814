import type { z } from "zod";
import { FolderSettings, WebSettings } from "../contracts/team/builtin-sources.js";
import {
  defineSource,
  Source,
  type SourceContext,
  type SourceDefinition,
  type SourceItem,
} from "../contracts/team/source.js";
import { isRecord } from "../contracts/values/json.js";
import { canonicalPath } from "../contracts/values/paths.js";

type Lister<Settings> = { list(settings: Settings, ctx: SourceContext): AsyncIterable<SourceItem> };
type Terms = Omit<SourceDefinition, "to" | "list">;

/** Turns a kind's settings into a source such as a team would write. Its code loads only where it is synced. */
function kind<Settings extends Pick<Source, "to" | "trust" | "every" | "exclude">>(
  schema: z.ZodType<Settings>,
  termsOf: (settings: Settings) => Terms,
  load: () => Promise<Lister<Settings>>,
): z.ZodType<Source> {
  const sourceOf = (settings: Settings): SourceDefinition => {
    const { to, trust, every, exclude } = settings;
    const terms = termsOf(settings);
    return defineSource({
      ...terms,
      ...{ to, every, exclude, trust: trust ?? terms.trust },
      async *list(ctx) {
        yield* (await load()).list(settings, ctx);
      },
    });
  };
  return schema.transform(sourceOf).pipe(Source);
}

/** By the key that tells them apart. */
export const SOURCE_KINDS: Record<string, z.ZodType<Source>> = {
  folder: kind(
    FolderSettings,
    ({ folder }) => ({ description: folder }),
    () => import("./kinds/folder.js"),
  ),
  web: kind(
    WebSettings,
    ({ web, tokenEnv }) => ({
      description: web.replace(/[?#].*/, ""),
      trust: "crawled",
      network: [web],
      secrets: tokenEnv ? [tokenEnv] : [],
    }),
    () => import("./kinds/web/web.js"),
  ),
  list: Source,
};

/** What reads a source as a team wrote it, if it is of a known kind. */
export function schemaOfSource(written: unknown): z.ZodType<Source> | undefined {
  return Object.entries(SOURCE_KINDS).find(([key]) => isRecord(written) && key in written)?.[1];
}

export function foldersOf({ to, folders = [] }: Source): string[] {
  return [...new Set([to, ...folders].map((folder) => canonicalPath(folder).replace(/(?<!\/)$/, "/")))];
}
