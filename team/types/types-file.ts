import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Manifest } from "../../contracts/team/manifest.js";
import { fieldsOf, hashOf, isRecord } from "../../contracts/values/json.js";
import { teamSchemaOf } from "./team-schema.js";

export function typesFileIn(dir: string): string {
  return join(dir, "bureau-types.d.ts");
}

/** Staleness goes by this line, so a formatter may do as it likes with the rest. */
function stampOf(manifest: Manifest): string {
  return `// Contracts: ${hashOf(teamSchemaOf(manifest)).slice(0, 16)}`;
}

export async function stateOfTypes(manifest: Manifest, file: string): Promise<"absent" | "stale" | "fresh"> {
  const written = await readFile(file, "utf8").catch(() => undefined);
  if (written === undefined) return "absent";
  return written.includes(stampOf(manifest)) ? "fresh" : "stale";
}

/** Rewords the schemas that the library would give an unhelpful type. */
function forLibrary(_key: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  if (value.type === "object" && !value.properties) return { additionalProperties: true, ...value };
  if (value.type !== "array") return value;
  // Bounds would make a list a tuple, which a caller's array does not fit.
  const { prefixItems, minItems: _min, maxItems: _max, ...list } = value;
  if (!Array.isArray(prefixItems)) return list;
  // It knows a real tuple only by an earlier draft's keywords.
  return { minItems: prefixItems.length, ...value, items: prefixItems, additionalItems: value.items ?? false };
}

/** To TypeScript, `{}` is anything but null. */
function forContracts(key: string, value: unknown): unknown {
  const { type, properties, additionalProperties } = fieldsOf(value);
  const isEmpty =
    type === "object" && isRecord(properties) && Object.keys(properties).length === 0 && !additionalProperties;
  return isEmpty ? { tsType: "Record<string, never>" } : forLibrary(key, value);
}

/** The file imports nothing, so it can be copied to a caller that lacks the team's code. */
export async function writeTypes(manifest: Manifest, file: string): Promise<void> {
  const { compile } = await import("json-schema-to-typescript");
  const { contracts, ...team } = teamSchemaOf(manifest);
  const schema = {
    ...JSON.parse(JSON.stringify(team), forLibrary),
    contracts: JSON.parse(JSON.stringify(contracts), forContracts),
  };
  const declarations = await compile(schema, "Team", {
    bannerComment: `// Written by \`bureau types\`, for \`createClient<Team>\`. Do not edit it.\n${stampOf(manifest)}`,
    // A field that a contract does not name is most likely a slip, also where it would be ignored.
    additionalProperties: false,
    $refOptions: { resolve: { external: false } },
  });
  await writeFile(file, declarations);
}
