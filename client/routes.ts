import { Bytes, type Declaration } from "../contracts/api/declaration.js";
import { OPERATION_LIST } from "../contracts/api/operations.js";

export type Route = Pick<Declaration, "route" | "repeatable" | "body"> & { isDownload?: true };

/**
 * What the client needs of each operation, by name. The build replaces this module by its value, so that neither a
 * command nor the console loads the schemas. It must therefore export nothing else.
 */
export const ROUTES: Record<string, Route> = Object.fromEntries(
  OPERATION_LIST.map(({ name, route, repeatable, body, output }) => [
    name,
    { route, repeatable, body, isDownload: output === Bytes || undefined },
  ]),
);
