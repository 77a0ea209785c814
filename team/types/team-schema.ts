import { isBuiltinRole } from "../../contracts/team/builtin.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import type { Workflow } from "../../contracts/team/workflow.js";
import { canonical } from "../../contracts/values/canonical.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import { own } from "../../contracts/values/json.js";
import type { JsonSchema } from "../../contracts/values/primitives.js";
import { servedVersions } from "../../engine/registry.js";
import { embedded } from "../../engine/schemas.js";
import { signalsOf } from "../../engine/signals.js";
import type { VariableShape } from "../checks/fields.js";
import { TemplateCheck } from "../checks/templates.js";
import { KNOWLEDGE_WORKFLOWS } from "../compile/builtin.js";
import { compileWorkflow } from "../compile/workflows.js";
import { Problems } from "../source/problems.js";

function objectOf(properties: Record<string, JsonSchema>, required = Object.keys(properties)): JsonSchema {
  return { type: "object", properties, required, additionalProperties: false };
}

/** A team may replace a built-in workflow under the same name. */
function isBuiltinWorkflow(name: string, workflow: Workflow): boolean {
  const builtin = own(KNOWLEDGE_WORKFLOWS, name);
  const compiled = builtin && compileWorkflow(builtin, new Problems(() => ({ file: "" })));
  return compiled !== undefined && canonical(compiled) === canonical(workflow);
}

/** One JSON Schema of all that a client may run in a team. The client has the types of what is built in. */
class TeamSchema {
  /** Contracts refer to their own parts, so each is kept whole. */
  private readonly contracts: JsonSchema[] = [];

  constructor(private readonly manifest: Manifest) {}

  build(): JsonSchema {
    const targets = Object.fromEntries([...this.skills(), ...this.workflows()]);
    const signals = this.signals(Object.keys(targets));
    return { ...objectOf({ targets: objectOf(targets), signals }), contracts: { ...this.contracts } };
  }

  /** A sender names a run and not its workflow, so a name takes any payload that is declared for it. */
  private signals(targets: string[]): JsonSchema {
    const payloads = new Map<string, Set<JsonSchema | undefined>>();
    for (const { name, payload } of targets.flatMap((target) => signalsOf(this.manifest, target)))
      getOrInsert(payloads, name, () => new Set()).add(payload);
    const named = [...payloads].map(([name, each]) => [name, { anyOf: [...each].map((payload) => this.add(payload)) }]);
    return objectOf(Object.fromEntries(named));
  }

  private workflows(): Array<[string, JsonSchema]> {
    const written = Object.entries(this.manifest.workflows).filter((entry) => !isBuiltinWorkflow(...entry));
    return written.map(([name, workflow]) => {
      const output = this.ofShape(new TemplateCheck(this.manifest, name, workflow).shapeOfOutput());
      return [name, { ...objectOf({ input: this.add(workflow.input), output }), description: workflow.description }];
    });
  }

  /** A bare name stands for the newest version. Where there are several, each also goes by its major and its number. */
  private skills(): Array<[string, JsonSchema]> {
    const served = servedVersions(this.manifest, "*").filter(({ role }) => !isBuiltinRole(role));
    // Oldest first, so that a newer one takes a name that they share.
    return served.reverse().flatMap(({ skill: { id, name, version, description, input, output } }) => {
      const contract = { ...objectOf({ input: this.add(input), output: this.add(output) }), description };
      const hasOthers = served.some(({ skill }) => skill.name === name && skill.id !== id);
      const names = hasOthers ? [name, `${name}@${version.split(".")[0]}`, id] : [name];
      return names.map((each): [string, JsonSchema] => [each, contract]);
    });
  }

  private add(contract: JsonSchema | undefined): JsonSchema {
    if (!contract) return {};
    const $ref = `#/contracts/${this.contracts.length}`;
    this.contracts.push(embedded(contract, $ref));
    return { $ref };
  }

  private ofShape(shape: VariableShape): JsonSchema {
    const schema = this.ofPresent(shape);
    return shape.mayBeNull ? { anyOf: [schema, { type: "null" }] } : schema;
  }

  private ofPresent(shape: VariableShape): JsonSchema {
    if ("schema" in shape) return this.add(shape.schema);
    if ("items" in shape) return { type: "array", items: this.ofShape(shape.items) };
    if ("unknown" in shape) return shape.type ? { type: shape.type } : {};
    const fields = Object.entries(shape.fields);
    const required = fields.flatMap(([name, { mayBeAbsent }]) => (mayBeAbsent ? [] : name));
    return objectOf(Object.fromEntries(fields.map(([name, field]) => [name, this.ofShape(field)])), required);
  }
}

export function teamSchemaOf(manifest: Manifest): JsonSchema {
  return new TeamSchema(manifest).build();
}
