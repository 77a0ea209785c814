import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { traitsOf } from "../../contracts/team/builtin.js";
import { orElse } from "../../contracts/values/functions.js";
import type { HiddenPaths } from "./terms.js";

import { isWithin, realPathOf } from "./terms.js";

export interface Places {
  dataDir: string;
  /** The team's folder and the current one. */
  roots: string[];
}

/** What Bureau keeps in a data folder. */
const STORED = ["keys", "broker", "gateway", "archive", "knowledge"];
const WATCH_MS = 1000;

function entriesOf(folder: string): string[] {
  return orElse(() => readdirSync(folder), []).map((name) => join(folder, name));
}

function isKeyring(folder: string): boolean {
  const file = join(folder, "gateway.json");
  return existsSync(file) && orElse(() => readFileSync(file, "utf8"), "").includes('"natsSeed"');
}

function isDevFolder(folder: string): boolean {
  return existsSync(join(folder, "dev.lock"));
}

/** A folder of this name is Python's. */
function isEnvFile(path: string): boolean {
  return /^\.env(rc|\..+)?$/.test(basename(path)) && orElse(() => statSync(path).isFile(), false);
}

function usualPlaces({ dataDir, roots }: Places): string[] {
  const inRoots = roots.flatMap((root) => [
    join(root, "deploy", "keys"),
    ...[join(root, "keys")].filter(isKeyring),
    ...entriesOf(root).filter(isEnvFile),
  ]);
  // `dev.json` is replaced whenever it changes, so only its whole folder can be hidden.
  const inData = [dataDir, ...roots.map((root) => join(root, ".bureau"))].flatMap((folder) =>
    isDevFolder(folder) ? folder : [join(folder, "keys")].filter(isKeyring),
  );
  return [...inRoots, ...inData];
}

/** What `--keys`, `--out` and `--data` made under other names. */
function foundIn(root: string): string[] {
  return entriesOf(root).flatMap((entry) =>
    isDevFolder(entry) ? entry : [entry, join(entry, "keys")].filter(isKeyring),
  );
}

/** What this role's workers may not see: keys, `.env` files, and all that Bureau stores. */
export function hiddenPathsFor(role: string, places: Places): HiddenPaths {
  const dataDir = realPathOf(places.dataDir);
  const index = join(dataDir, "knowledge");
  const usesIndex = traitsOf(role).index !== undefined;
  if (usesIndex && isDevFolder(dataDir)) mkdirSync(index, { recursive: true });
  // A team may keep its own files in the data folder of a lone worker, and may even lie in that of `bureau dev`.
  const stored = STORED.map((name) => join(dataDir, name)).filter((path) => !usesIndex || path !== index);
  const roots = places.roots.map(realPathOf);
  const ofLoneWorker = isDevFolder(dataDir) || roots.includes(dataDir) ? [] : stored;
  const all = [...usualPlaces(places), ...roots.flatMap(foundIn), ...ofLoneWorker];
  const hidden = [...new Set(all.map(realPathOf))].sort();
  const ofTeam = hidden
    .filter((folder) => roots.some((root) => isWithin(root, folder)))
    .flatMap(entriesOf)
    .filter((path) => !STORED.includes(basename(path)) && !basename(path).startsWith("dev.") && !hidden.includes(path));
  return { hidden, kept: usesIndex && hidden.includes(dataDir) ? [...ofTeam, index] : ofTeam };
}

/** A cover stays on the file that it was put on, so workers must start again when a secret appears or is replaced. */
export function watchSecretPlaces(places: Places, onChange: () => void): { close(): void } {
  const look = (): string =>
    usualPlaces(places)
      .map((path) => `${path} ${orElse(() => statSync(path).ino, 0)}`)
      .join();
  let seen = look();
  const timer = setInterval(() => {
    const before = seen;
    seen = look();
    if (seen !== before) onChange();
  }, WATCH_MS);
  return { close: () => clearInterval(timer) };
}
