import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Confinement } from "./terms.js";

type NamespaceOptions = Pick<Confinement, "network" | "hidden" | "kept">;

/**
 * Takes pairs of a verb and a path, up to `--`, and then becomes the command that follows.
 * The shell stands in a folder while it covers it, and so can still reach the entries that are kept.
 */
const MOUNTS = `set -e
start=$PWD
while [ "$1" != -- ]; do
  case $1 in
    hide)
      if [ -d "$2" ]; then mount -n -t tmpfs -o ro hidden "$2" || [ ! -x "$2" ]
      elif [ -e "$2" ]; then mount -n --bind /dev/null "$2" || [ ! -e "$2" ]; fi;;
    enter) folder=$2; cd "$2"; mount -n -t tmpfs hidden "$2";;
    keep)
      if [ -d "./$2" ]; then mkdir "$folder/$2"; else : >"$folder/$2"; fi
      [ ! -e "./$2" ] || mount -n --no-canonicalize --rbind "./$2" "$folder/$2";;
    leave) mount -n -o remount,bind,ro "$2";;
  esac
  shift 2
done
shift
cd "$start"
exec "$@"`;

/** A network namespace does not part a process from these, and one of them may resolve names. */
function listeningSocketFiles(): string[] {
  const rows = readFileSync("/proc/net/unix", "utf8").matchAll(/^(?:\S+ ){3}00010000 \S+ \S+ +\d+ (\/.*)$/gm);
  return [...new Set([...rows].map(([, path = ""]) => path))];
}

/**
 * What to put before a command to run it in namespaces of its own. Each program becomes the next, so the process
 * keeps its id and its channel. The second user namespace gives the user's id back, without the right to unmount.
 */
export function namespacePrefix({ network, hidden, kept }: NamespaceOptions): [string, ...string[]] {
  const isClosed = network === "none";
  const steps = [...hidden, ...(isClosed ? listeningSocketFiles() : [])].flatMap((path) => {
    const keeps = kept.filter((entry) => dirname(entry) === path).flatMap((entry) => ["keep", basename(entry)]);
    return keeps.length > 0 ? ["enter", path, ...keeps, "leave", path] : ["hide", path];
  });
  return [
    "unshare",
    ...["--map-root-user", "--mount", ...(isClosed ? ["--net"] : [])],
    ...["sh", "-c", MOUNTS, "sh", ...steps, "--"],
    ...["unshare", `--map-user=${process.getuid?.()}`, `--map-group=${process.getgid?.()}`],
  ];
}

/** Tries them, since a kernel, a security module or a container may each refuse a part. Undefined when they work. */
export async function whyNoNamespaces(path: string | undefined): Promise<string | undefined> {
  if (process.platform !== "linux") return "only Linux has namespaces";
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), "bureau-trial-"));
    const [kept, secret] = [join(folder, "kept"), join(folder, "secret")];
    for (const each of [kept, secret]) mkdirSync(each);
    const [program, ...args] = namespacePrefix({ network: "none", hidden: [folder], kept: [kept] });
    await promisify(execFile)(program, [...args, "test", "-d", kept, "-a", "!", "-e", secret], { env: { PATH: path } });
    return undefined;
  } catch (error) {
    const { stderr, code } = error as { stderr?: string; code?: string };
    return stderr?.trim().split("\n")[0] || `\`unshare\` could not be tried (${code})`;
  } finally {
    if (folder) rmSync(folder, { recursive: true });
  }
}
