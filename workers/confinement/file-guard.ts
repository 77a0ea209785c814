import fs from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Confinement, type HiddenPaths, isWithin, Refusal, realPathOf } from "./terms.js";
import { refuse, wrap } from "./wrap.js";

const ON_ONE_FILE = [
  ...["open", "openAsBlob", "readFile", "writeFile", "appendFile", "truncate"],
  ...["readdir", "opendir", "unlink", "chmod"],
];
/** These take a whole folder along, and all but `rm` name a second place. */
const ON_TREES = ["copyFile", "cp", "link", "rename", "rm"];
/** Another worker's key is in its environment. */
const OF_A_PROCESS = /^\/proc\/(\d+)\/(task\/\d+\/)?(environ|mem)$/;

function pathIn(given: unknown): string | undefined {
  if (given instanceof URL) return fileURLToPath(given);
  return typeof given === "string" || given instanceof Uint8Array ? Buffer.from(given).toString() : undefined;
}

function isHidden(path: string, { hidden, kept }: HiddenPaths): boolean {
  const longest = (folders: string[]): number =>
    folders.reduce((most, folder) => (isWithin(path, folder) ? Math.max(most, folder.length) : most), 0);
  return longest(hidden) > longest(kept) || Number(OF_A_PROCESS.exec(path)?.[1] ?? process.pid) !== process.pid;
}

/** Keeps this thread's `fs` away from what is hidden, by whatever link or spelling it is named. */
export function guardFiles(terms: Confinement): void {
  // Following links slows every import, and inside namespaces they lead nowhere.
  const locate = terms.isolation === "namespaces" ? resolve : realPathOf;
  const guard = (names: string[], places: number, isRefused: (path: string) => boolean): void => {
    const refusalOf = (args: unknown[]): Refusal | undefined => {
      const paths = args.slice(0, places).flatMap((arg) => pathIn(arg) ?? []);
      const refused = paths.find((path) => isRefused(locate(path)));
      if (refused === undefined) return undefined;
      const advice = "Give a role its secrets under `secrets`, and keep a skill's files outside the data folder.";
      return new Refusal("FILE_DENIED", `${refused} is hidden from workers. ${advice}`);
    };
    wrap(fs, [...names, ...names.map((name) => `${name}Sync`)], (proceed, args) => {
      const refusal = refusalOf(args);
      return refusal ? refuse(refusal, args) : proceed(args);
    });
    wrap(fs.promises, names, async (proceed, args) => {
      const refusal = refusalOf(args);
      return refusal ? Promise.reject(refusal) : proceed(args);
    });
  };
  guard(ON_ONE_FILE, 1, (path) => isHidden(path, terms));
  const holdsHidden = (path: string): boolean =>
    terms.hidden.some((secret) => isWithin(secret, path) && fs.existsSync(secret));
  guard(ON_TREES, 2, (path) => isHidden(path, terms) || holdsHidden(path));
  // Node reads this one without `fs`. Like a covered file, a hidden one holds nothing.
  wrap(process, ["loadEnvFile"], (proceed, args) =>
    isHidden(locate(pathIn(args[0]) ?? ".env"), terms) ? undefined : proceed(args),
  );
}
