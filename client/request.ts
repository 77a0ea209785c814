import type { OperationName } from "../contracts/api/operations.js";
import { codedError } from "../contracts/errors/errors.js";
import { requireJson } from "../contracts/values/json-values.js";
import { ROUTES } from "./routes.js";

export interface Request {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: RequestInit["body"];
  isRepeatable: boolean;
  isDownload?: boolean;
  signal?: AbortSignal;
}

function isFile(input: object): input is Uint8Array<ArrayBuffer> | Blob {
  return input instanceof Uint8Array || input instanceof Blob;
}

function queryString(fields: Map<string, unknown>): string {
  const query = new URLSearchParams();
  for (const [name, value] of fields) for (const each of [value ?? []].flat()) query.append(name, String(each));
  return String(query) && `?${query}`;
}

/** The fields that the route names go into its path, and the rest into the query or the body. */
export function requestFor(name: OperationName, input: object = {}): Request {
  const found = Object.hasOwn(ROUTES, name) && ROUTES[name];
  if (!found) throw codedError("ROUTE_NOT_FOUND", `No operation is called ${JSON.stringify(name)}.`);
  const { route, repeatable, body: whole, isDownload } = found;
  const [method = "", pattern = ""] = route.split(" ");
  const file = isFile(input) ? input : undefined;
  const fields = new Map<string, unknown>(file ? [] : Object.entries(input));
  const path = pattern.replace(/:(\w+)/g, (_parameter, field: string) => {
    const value = fields.get(field);
    fields.delete(field);
    return encodeURIComponent(String(value));
  });
  if (method === "GET")
    return { method, path: path + queryString(fields), headers: {}, isRepeatable: true, isDownload };
  const json = Object.fromEntries(fields);
  requireJson(json, "INPUT_INVALID", "The request");
  if (whole) fields.delete(whole);
  return {
    method,
    path: whole ? path + queryString(fields) : path,
    headers: { "content-type": file ? "application/octet-stream" : "application/json" },
    body: file ?? JSON.stringify(whole ? json[whole] : json),
    isRepeatable: repeatable === "always" || (repeatable === "with-key" && json.key !== undefined),
    isDownload,
  };
}
