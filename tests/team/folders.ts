import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { onTestFinished } from "vitest";
import { compileTeam } from "../../team/load.js";
import { loadTeamCode } from "../../team/source/sources.js";
import { ROOT, writeFiles } from "../support/system.js";

export const SHOP = join(ROOT, "tests/teams/permissions");

export const original = (file: string) => readFileSync(join(SHOP, file), "utf8");

/** One of the shop's files with a piece of it replaced. */
export function edited(file: string, from: string, to: string) {
  if (!original(file).includes(from)) throw new Error(`${file} does not hold ${from}`);
  return { [file]: original(file).replace(from, to) };
}

/** A copy of the shop team with these files written over it. Null removes one. */
export async function copyOfShop(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), "bureau-team-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  cpSync(SHOP, dir, { recursive: true });
  await writeFiles(dir, Object.fromEntries(Object.entries(files).filter(([, content]) => content !== null)));
  for (const file of Object.keys(files).filter((name) => files[name] === null)) rmSync(join(dir, file));
  return dir;
}

let shopCode: ReturnType<typeof loadTeamCode> | undefined;

/** Such a copy, compiled with the code that is already loaded, which is much quicker. For changes to YAML only. */
export async function shopWith(files = {}) {
  shopCode ??= loadTeamCode(SHOP);
  return compileTeam({ ...(await shopCode), configFile: join(await copyOfShop(files), "bureau.config.ts") });
}

/** Each problem as "file:line CODE message". */
export function brief(problems) {
  return problems.map(
    ({ file, line, code, message }) => `${basename(file)}${line ? `:${line}` : ""} ${code} ${message}`,
  );
}

export function mistakesIn(loading: Promise<unknown>) {
  return loading.then(
    () => [],
    (error) => (error.details?.problems ? brief(error.details.problems) : Promise.reject(error)),
  );
}
