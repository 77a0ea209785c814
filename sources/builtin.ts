import type { z } from "zod";
import {
  bucketOf,
  ConfluenceSettings,
  FolderSettings,
  restrictedFoldersOf,
  S3Settings,
  WebSettings,
} from "../contracts/team/builtin-sources.js";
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

/** What the settings leave out comes from the variables that AWS's own tools read. */
function termsOfBucket({ s3, endpoint, region, keyIdEnv, secretEnv }: S3Settings): Terms {
  const { name } = bucketOf(s3);
  const endpoints = endpoint ? [] : ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"];
  const ofAmazon = ["com", "com.cn"].map((end) => `${name.includes(".") ? "" : `${name}.`}s3.*.amazonaws.${end}:443`);
  const secrets = [keyIdEnv, secretEnv].filter((variable) => variable !== undefined);
  const keys = keyIdEnv ? [] : ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
  return {
    description: s3,
    network: endpoint ? [endpoint] : [...ofAmazon, ...endpoints.map((variable) => `$${variable}`)],
    secrets,
    optionalSecrets: [...keys, ...endpoints, ...(region ? [] : ["AWS_REGION", "AWS_DEFAULT_REGION"])],
  };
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
  s3: kind(S3Settings, termsOfBucket, () => import("./kinds/s3.js")),
  confluence: kind(
    ConfluenceSettings,
    (settings) => ({
      description: `${settings.confluence} ${settings.spaces.join(", ")}`,
      folders: restrictedFoldersOf(settings),
      network: [settings.confluence],
      secrets: settings.tokenEnv ? [settings.tokenEnv] : [],
    }),
    () => import("./kinds/confluence/confluence.js"),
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
