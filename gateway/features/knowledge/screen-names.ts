import { type Failure, failure } from "../../../contracts/errors/errors.js";
import type { Submission } from "../../../contracts/runtime/submission.js";
import { hasKnowledge, type Manifest } from "../../../contracts/team/manifest.js";
import { isRecord } from "../../../contracts/values/json.js";
import { canonicalPath, isWithin, isWithinAny, KnowledgePath } from "../../../contracts/values/paths.js";
import { publicPath, publicSource, publicText, revived } from "../../../ingest/masking/paths.js";
import type { PatrolParts } from "./patrol/patrol-parts.js";

const STORES = /^(?:ingest|upload|document\.parse|knowledge\.index)(?:@|$)/;
const FINDS = /^knowledge\.(?:get|update|delete)(?:@|$)/;
const EXPLAINS = /^(?:why|knowledge\.trace)(?:@|$)/;

type Sources = Pick<PatrolParts, "control" | "catalog">;

function pathsNamedBy({ roles, settings, pinnedDocuments }: Manifest): string[] {
  const granted = Object.values(roles).flatMap(({ knowledge }) => [...knowledge.read, ...knowledge.write]);
  return [...granted, ...Object.keys(settings.patrol.folders), ...Object.keys(pinnedDocuments)];
}

/** Whether the team names the folder, or it has documents already. Of those, a caller learns only where it may look. */
async function isKnownFolder({ control, catalog }: Sources, client: string, folder: string): Promise<boolean> {
  const { manifest } = control.team;
  if (pathsNamedBy(manifest).some((path) => isWithin(path, folder))) return true;
  const { read = [], write = [] } = control.roleOfClient(client)?.knowledge ?? {};
  if (!isWithinAny(folder, [...read, ...write])) return false;
  await catalog.refresh();
  return [...catalog.entries.keys()].some((path) => isWithin(path, folder));
}

/** The path, with the personal values masked in each folder that is not known. */
async function withPublicFolders(sources: Sources, client: string, path: string): Promise<string> {
  const given = path.normalize("NFC").split("/");
  const masked = (await publicSource(path, sources.control.team.manifest.masking?.names)).split("/");
  for (const [at, name] of given.entries()) {
    if (masked[at] === name || (await isKnownFolder(sources, client, given.slice(0, at + 1).join("/")))) continue;
    return [...given.slice(0, at), ...masked.slice(at)].join("/");
  }
  return path;
}

/**
 * Masks the names in a request to the knowledge base, before the request goes on the record. A folder is refused
 * where a file is renamed: grants and filters name folders, and two that mask alike would become one.
 */
export async function screenNames(
  sources: Sources,
  client: string,
  submission: Submission,
): Promise<{ submission: Submission; refusal?: Failure }> {
  const { control, catalog } = sources;
  const { workflow, input } = submission;
  if (EXPLAINS.test(workflow) && isRecord(input) && isRecord(input.expect)) {
    // The expected document is named as one that is to be read.
    const read = await screenNames(sources, client, { ...submission, workflow: "knowledge.get", input: input.expect });
    return { submission: { ...submission, input: { ...input, expect: read.submission.input } } };
  }
  const finds = FINDS.test(workflow);
  if (!(finds || STORES.test(workflow)) || !hasKnowledge(control.team.manifest) || !isRecord(input))
    return { submission };
  const shown = { ...input };
  for (const field of ["path", "source", "name"]) {
    const given = input[field];
    // What is too long to be a path is refused, and is not worth reading.
    if (typeof given === "string" && given.length <= 4096)
      shown[field] = await (field === "path" ? publicPath : publicSource)(given, control.team.manifest.masking?.names);
  }
  const rules = control.team.manifest.masking?.names;
  if (finds && typeof input.title === "string" && input.title.length <= 4096)
    shown.title = await publicText(input.title, rules?.map(revived), control.team.manifest.allowedContacts);
  if (finds && Array.isArray(input.links)) {
    const screened = async (link: unknown): Promise<unknown> =>
      isRecord(link) && typeof link.notice === "string" && link.notice.length <= 4096
        ? { ...link, notice: await publicPath(link.notice, rules) }
        : link;
    shown.links = await Promise.all(input.links.map(screened));
  }
  const path = KnowledgePath.safeParse(input.path).data;
  if (!path) return { submission: { ...submission, input: shown } };
  const named = shown.path as string;
  if (finds && named !== path) {
    // A document that was stored under its clear name keeps it until it is indexed again.
    await catalog.refresh();
    const holds = (each: string): boolean => catalog.entries.has(canonicalPath(each));
    if (holds(path) && !holds(named)) return { submission: { ...submission, input: { ...shown, path } } };
  }
  shown.path = await withPublicFolders(sources, client, named);
  const message = `A folder's name holds a personal value: ${shown.path}. Choose another, or name this one in a role's knowledge grant.`;
  const refusal = finds || shown.path === named ? undefined : failure("FOLDER_NAME_PERSONAL", message);
  return { submission: { ...submission, input: shown }, refusal };
}
