import envPaths from "env-paths";

/** In a file of its own, so that the command line can name it without loading any schema. */
export function defaultCacheDir(): string {
  return envPaths("bureau", { suffix: "" }).cache;
}
