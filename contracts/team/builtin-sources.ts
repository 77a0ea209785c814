import { z } from "zod";
import { isWithin, KnowledgePath } from "../values/paths.js";
import { listOf, VariableName } from "../values/primitives.js";
import { isInTheClear } from "./network.js";
import { SourceSettings } from "./source.js";

const WebAddress = z
  .url({ protocol: /^https?$/, error: "give an address that starts with https://" })
  .refine((address) => !/^\w+:\/\/[^/]*@/.test(address), "a password would be stored with the team. Use tokenEnv");

/** For a source that is sent a token. */
const TokenSettings = {
  tokenEnv: VariableName.optional(),
  /** Allows the token to go to another machine over plain http. */
  allowHttp: z.boolean().optional(),
};

const TOKEN_IN_THE_CLEAR = {
  path: ["tokenEnv"],
  message: "plain http would show the token to the network. Use https, or set allowHttp",
};

function keepsToken(address: string, { tokenEnv, allowHttp }: { tokenEnv?: string; allowHttp?: boolean }): boolean {
  const url = URL.parse(address);
  return !tokenEnv || allowHttp === true || !url || !isInTheClear(url);
}

export const FolderSettings = SourceSettings.extend({
  /** From the team's folder. */
  folder: z.string().min(1),
  /** Where people open the same folder, for citations. */
  address: WebAddress.optional(),
});
export type FolderSettings = z.output<typeof FolderSettings>;

export const WebSettings = SourceSettings.extend({
  /** A sitemap, or a page whose links are followed. */
  web: WebAddress,
  /** The path that pages must lie under. By default, the folder of `web`. */
  prefix: z.string().startsWith("/", 'give a path such as "/docs/"').optional(),
  pagesMax: z.number().int().positive().default(50_000),
  ...TokenSettings,
}).refine((settings) => keepsToken(settings.web, settings), TOKEN_IN_THE_CLEAR);
export type WebSettings = z.output<typeof WebSettings>;

export const S3Settings = SourceSettings.extend({
  s3: z.string().regex(/^s3:\/\/[\w.-]{3,63}(\/.*)?$/, 'give an address such as "s3://policies/2026/"'),
  /** For a store other than Amazon's. */
  endpoint: WebAddress.optional(),
  region: z
    .string()
    .regex(/^[\w-]+$/)
    .optional(),
  /** In place of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. */
  keyIdEnv: VariableName.optional(),
  secretEnv: VariableName.optional(),
  /** Where people open the same objects, for citations. */
  address: WebAddress.optional(),
}).refine(({ keyIdEnv, secretEnv }) => !keyIdEnv === !secretEnv, "give both keyIdEnv and secretEnv, or neither");
export type S3Settings = z.output<typeof S3Settings>;

/** The prefix is a folder, so "2026" does not cover "2026-drafts". */
export function bucketOf(address: string): { name: string; prefix: string } {
  const [name = "", ...folders] = address.slice("s3://".length).replace(/\/$/, "").split("/");
  return { name, prefix: folders.map((folder) => `${folder}/`).join("") };
}

export function restrictedFoldersOf({ restricted = {} }: { restricted?: string | Record<string, string> }): string[] {
  return typeof restricted === "string" ? [restricted] : Object.values(restricted);
}

export const ConfluenceSettings = SourceSettings.extend({
  confluence: WebAddress,
  spaces: listOf(z.string().regex(/^~?[\w.@:-]+$/, 'give the key of a space, such as "HR"'), 1),
  /** For Confluence Cloud: the e-mail address whose token it is. */
  user: z.string().min(1).optional(),
  /** The folder for all pages with view restrictions, or by group, the folder for those that it may view. */
  restricted: z.union([KnowledgePath, z.record(z.string(), KnowledgePath)]).optional(),
  ...TokenSettings,
})
  .refine((settings) => keepsToken(settings.confluence, settings), TOKEN_IN_THE_CLEAR)
  .refine((settings) => !restrictedFoldersOf(settings).some((folder) => isWithin(folder, settings.to)), {
    path: ["restricted"],
    message: "lies under `to`, so all who may read that would read these pages too. Choose a folder outside it",
  });
export type ConfluenceSettings = z.output<typeof ConfluenceSettings>;

export type BuiltinSourceDefinition = z.input<
  typeof FolderSettings | typeof WebSettings | typeof S3Settings | typeof ConfluenceSettings
>;
