import type { Stats } from "node:fs";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, dirname, join, posix, sep } from "node:path";
import { codedError, type Failure, failure } from "../contracts/errors/errors.js";
import type { FormatSpec } from "../contracts/knowledge/format.js";
import type { NameRule } from "../contracts/knowledge/masking.js";
import { LIMITS } from "../contracts/values/limits.js";
import { KnowledgePath } from "../contracts/values/paths.js";
import { formatOf } from "./formats/formats.js";
import { publicName, publicSource } from "./masking/paths.js";

export interface SourceFile {
  /** On this machine. */
  file: string;
  /** In the knowledge base. */
  path: string;
  /** Why it is left out. */
  skipped?: string;
  /** Why it cannot be ingested. It may be a folder. */
  error?: Failure;
  /** It was not named itself. */
  isInFolder?: boolean;
  /** Where the catalog will say that it came from. */
  source?: string;
}

/** What a team adds to the formats that are read, and to the masking of names. */
export interface FileRules {
  formats?: readonly FormatSpec[];
  nameRules?: readonly NameRule[];
}

function statOrRefuse(file: string): Promise<Stats> {
  return stat(file).catch((cause: unknown) => {
    throw codedError("FILE_NOT_FOUND", `There is no file or folder at ${file}.`, { cause });
  });
}

export async function readSourceFile(file: string): Promise<Uint8Array> {
  const stats = await statOrRefuse(file);
  if (!stats.isFile()) throw codedError("FILE_UNREADABLE", `${file} is not a file.`);
  if (stats.size > LIMITS.fileBytes) {
    throw codedError("DOCUMENT_TOO_LARGE", `${file} has ${stats.size} bytes. The limit is ${LIMITS.fileBytes}.`);
  }
  return readFile(file).catch((cause: NodeJS.ErrnoException) => {
    throw codedError("FILE_UNREADABLE", `${file} cannot be read (${cause.code}).`, { cause });
  });
}

/** Hidden files, Office's lock files, and what archivers and package managers leave. */
const LITTER = /^(\.|~\$|__MACOSX$|node_modules$|Thumbs\.db$|desktop\.ini$)/i;

export function isLitter(name: string): boolean {
  return LITTER.test(name);
}

/** What a folder is called in the catalog: the name that it is given, or else its place. */
export async function sourceOfFolder(folder: string, name?: string, rules: FileRules = {}): Promise<string> {
  return publicSource(
    name ?? [`${hostname()}:`, ...(await realpath(folder)).split(sep).filter(Boolean)].join("/"),
    rules.nameRules,
  );
}

async function fileIn(folder: SourceFile, name: string, { nameRules }: FileRules): Promise<SourceFile> {
  const shown = await publicName(name, nameRules);
  const found = {
    file: join(folder.file, name),
    path: posix.join(folder.path, shown),
    source: `${folder.source}/${shown}`,
  };
  const fault = name.includes("\uFFFD")
    ? "its name is not in UTF-8"
    : !KnowledgePath.safeParse(found.path).success && "its path is too long or holds a control character";
  return fault ? { ...found, error: failure("NAME_INVALID", `Rename ${found.file}: ${fault}.`) } : found;
}

async function* walk(folder: SourceFile, ancestors: string[], rules: FileRules): AsyncGenerator<SourceFile> {
  const real = await realpath(folder.file);
  if (ancestors.includes(real)) return;
  let names: string[];
  try {
    names = await readdir(folder.file);
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code;
    yield { ...folder, error: failure("FILE_UNREADABLE", `${folder.file} cannot be listed (${cause}).`) };
    return;
  }
  for (const name of names.sort()) {
    const found = await fileIn(folder, name, rules);
    if (isLitter(name)) {
      if (formatOf(name, rules.formats)) yield { ...found, skipped: "hidden or temporary" };
      continue;
    }
    const stats = await stat(found.file).catch(() => undefined);
    if (stats?.isDirectory()) yield* found.error ? [found] : walk(found, [...ancestors, real], rules);
    else if (formatOf(name, rules.formats) || (found.error && !stats)) yield found;
    else yield { ...found, skipped: stats ? "not a supported format" : "cannot be reached" };
  }
}

/**
 * A folder's contents go under `prefix` with their subfolders, and a file that is named goes there by itself.
 * `sourceName` stands for the folder, wherever it is.
 */
export async function findSourceFiles(
  given: string[],
  prefix: string,
  sourceName?: string,
  rules: FileRules = {},
): Promise<SourceFile[]> {
  const byPath = new Map<string, SourceFile>();
  for (const start of given) {
    const isFolder = (await statOrRefuse(start)).isDirectory();
    const file = isFolder ? start : dirname(start);
    const folder = { file, path: prefix, source: await sourceOfFolder(file, sourceName, rules) };
    for await (const found of isFolder ? walk(folder, [], rules) : [await fileIn(folder, basename(start), rules)]) {
      const rival = byPath.get(found.path);
      if (rival && (found.skipped || found.error)) continue;
      const placeOf = ({ file: each }: SourceFile): Promise<string> => realpath(each).catch(() => each);
      if (rival && !rival.skipped && (await placeOf(rival)) !== (await placeOf(found))) {
        throw codedError(
          "PATH_TAKEN",
          `${rival.file} and ${found.file} would both be ${found.path}. Ingest each with its own --to.`,
        );
      }
      byPath.set(found.path, { ...found, isInFolder: isFolder });
    }
  }
  return [...byPath.values()];
}
