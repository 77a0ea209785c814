import { relative, sep } from "node:path";
import { watch } from "chokidar";

const QUIET_MS = 150;
/** Declarations change nothing that runs, and a reload itself writes the team's. */
const SOURCE = /((?<!\.d)\.[cm]?[jt]s|\.ya?ml|bureau\.lock)$/i;

/** Calls back once a burst of saves to a team's source files is over, saying whether any was code. */
export function watchTeam(
  dir: string,
  dataDir: string,
  onChange: (isCode: boolean) => void,
): { close(): Promise<void> } {
  const isForeign = (path: string): boolean =>
    path === dataDir ||
    relative(dir, path)
      .split(sep)
      .some((part) => part.startsWith(".") || part === "node_modules");
  const watcher = watch(dir, {
    ignoreInitial: true,
    depth: 4,
    followSymlinks: false,
    ignored: (path, stats) => isForeign(path) || (stats?.isFile() === true && !SOURCE.test(path)),
  });
  let timer: NodeJS.Timeout | undefined;
  let isCode = false;
  watcher.on("error", () => {});
  watcher.on("all", (_event, path) => {
    if (!SOURCE.test(path)) return;
    isCode ||= !/\.(ya?ml|lock)$/i.test(path);
    clearTimeout(timer);
    timer = setTimeout(() => {
      onChange(isCode);
      isCode = false;
    }, QUIET_MS);
  });
  return {
    close() {
      clearTimeout(timer);
      return watcher.close();
    },
  };
}
