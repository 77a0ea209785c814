import type { Manifest } from "../../../../contracts/team/manifest.js";
import { canonicalPath } from "../../../../contracts/values/paths.js";
export function pinsOf({ pinnedDocuments }: Manifest): Map<string, string> {
  return new Map(Object.entries(pinnedDocuments ?? {}).map(([path, sha256]) => [canonicalPath(path), sha256]));
}
