import { z } from "zod";
import { VariableName } from "../values/primitives.js";
import { isInTheClear } from "./network.js";
import { SourceSettings } from "./source.js";

export const WebAddress = z
  .url({ protocol: /^https?$/, error: "give an address that starts with https://" })
  .refine((address) => !/^\w+:\/\/[^/]*@/.test(address), "a password would be stored with the team. Use tokenEnv");

/** For a source that is sent a token. */
export const TokenSettings = {
  tokenEnv: VariableName.optional(),
  /** Allows the token to go to another machine over plain http. */
  allowHttp: z.boolean().optional(),
};

export const TOKEN_IN_THE_CLEAR = {
  path: ["tokenEnv"],
  message: "plain http would show the token to the network. Use https, or set allowHttp",
};

export function keepsToken(
  address: string,
  { tokenEnv, allowHttp }: { tokenEnv?: string; allowHttp?: boolean },
): boolean {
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

export type BuiltinSourceDefinition = z.input<typeof FolderSettings | typeof WebSettings>;
