import ignore from "ignore";
import type { FormatSpec } from "../../contracts/knowledge/format.js";
import { canonicalPath } from "../../contracts/values/paths.js";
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

/** As in `.gitignore`, whatever the case. */
export function excluderOf(patterns: readonly string[] = [], own?: readonly FormatSpec[]): (name: string) => boolean {
  if (patterns.length === 0) return () => false;
  const rules = ignore({ allowRelativePaths: true }).add(
    patterns.map((pattern) => pattern.normalize("NFC").replace(/^(!?)\.\//, "$1/")),
  );
  return (given) => {
    const name = canonicalPath(given).slice(1);
    // A web page's name has no extension, and its document's has.
    const verdicts = (formatOf(name, own) ? [name] : [name, `${name}.html`]).flatMap((each) =>
      each ? rules.test(each) : [],
    );
    return verdicts.some(({ ignored }) => ignored) && !verdicts.some(({ unignored }) => unignored);
  };
}
