import assert from "node:assert";
import { nameRulesOf } from "../../contracts/knowledge/masking.js";
import { sourceSync } from "../../contracts/knowledge/sync.js";
import type { SetupContext, TeamDefinition } from "../../contracts/team/team.js";
import { foldersOf, schemaOfSource } from "../../sources/builtin.js";
import { Syncer } from "../../sources/sync/syncer.js";
import { catalogMirror } from "./catalog-mirror.js";
import { type StartedRole, withCode } from "./started-role.js";

export function start({
  name,
  definition,
  ...context
}: SetupContext & { name: string; definition: TeamDefinition }): StartedRole {
  const { [name]: written, ...others } = definition.sources ?? {};
  const source = schemaOfSource(written)?.parse(written);
  assert(source, `the team has no source ${name}`);
  const syncer = new Syncer({
    name,
    source,
    others: Object.keys(others),
    formats: definition.formats,
    nameRules: nameRulesOf(definition.masking),
    ...context,
  });
  return {
    skills: [withCode(sourceSync(name, foldersOf(source)), (input, ctx) => syncer.run(input, ctx))],
    extendContext: catalogMirror(),
  };
}
