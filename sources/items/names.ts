import picomatch from "picomatch";
import type { FormatSpec } from "../../contracts/knowledge/format.js";
import { formatOf, formatOfMediaType } from "../../ingest/formats/formats.js";

/** The name under which a file is read, or nothing if it cannot be. A web page is one whatever its name says. */
export function fileNameOf(
  name: string,
  mediaType: string | undefined,
  own?: readonly FormatSpec[],
): string | undefined {
  const [byName, byType] = [formatOf(name, own), formatOfMediaType(mediaType ?? "", own)];
  if (byName && (byName === byType || !byType?.extensions.includes(".html"))) return name;
  return byType && `${name}${byType.extensions[0]}`;
}

export function addressUnder(base: string, name: string): string {
  return `${base.replace(/\/$/, "")}/${name.split("/").map(encodeURIComponent).join("/")}`;
}

/** As in `.gitignore`: a pattern covers all under it, and one with no slash inside matches at any depth. */
export function excluderOf(patterns: readonly string[] = []): (name: string) => boolean {
  if (patterns.length === 0) return () => false;
  const globs = patterns.flatMap((pattern) => {
    const glob = (/\/./.test(pattern) ? pattern.replace(/^\.?\//, "") : `**/${pattern}`).replace(/\/$/, "");
    return [glob, `${glob}/**`];
  });
  const matches = picomatch(globs, { dot: true, nocase: true });
  // A web page's name has no extension.
  return (name) => matches(name) || matches(`${name}.html`);
}
