import type { z } from "zod";
import type { Input, OPERATIONS, OperationName } from "../contracts/api/operations.js";
import type { Answer } from "../contracts/knowledge/answer.js";
import type { knowledgeDelete, knowledgeIndex, knowledgeUpdate } from "../contracts/knowledge/index-skills.js";
import type { knowledgeGet, knowledgeList, knowledgeSearch } from "../contracts/knowledge/search.js";
import type { Explanation, WhyInput } from "../contracts/knowledge/why.js";
import type { RunView } from "../contracts/runtime/views.js";

/** An operation's input, or the file that it takes. */
export type Argument<Name extends OperationName> = (typeof OPERATIONS)[Name] extends { takesFile: true }
  ? Uint8Array | Blob
  : Input<Name> & object;

export type Run<Output = unknown> = Omit<RunView, "output"> & { output?: Output };

type SkillsOf<Team> = Team extends { skills?: ReadonlyArray<infer Skill> } ? Skill : never;
type WorkflowsOf<Team> = Team extends { workflows?: infer Workflows } ? NonNullable<Workflows> : never;
type Bare<Reference> = Reference extends `${infer Name}@${string}` ? Name : Reference;

type Shape<Contract> = Contract extends { input: infer Input extends z.ZodType; output: infer Output extends z.ZodType }
  ? { input: z.input<Input>; output: z.output<Output> }
  : never;

type Unknown = { input: unknown; output: unknown };

interface BuiltIn {
  ask: { input: { question: string; asOf?: string; earlier?: string[] }; output: Answer };
  why: { input: WhyInput; output: Explanation };
  ingest: { input: unknown; output: Shape<typeof knowledgeIndex>["output"] };
  upload: BuiltIn["ingest"];
  "knowledge.search": Shape<typeof knowledgeSearch>;
  "knowledge.get": Shape<typeof knowledgeGet>;
  "knowledge.list": Shape<typeof knowledgeList>;
  "knowledge.update": Shape<typeof knowledgeUpdate>;
  "knowledge.delete": Shape<typeof knowledgeDelete>;
}

type OfSkill<Team, Name> = [Extract<SkillsOf<Team>, { name: Name }>] extends [never]
  ? Name extends keyof BuiltIn
    ? BuiltIn[Name]
    : Unknown
  : Shape<Extract<SkillsOf<Team>, { name: Name }>>;

/** An output of `${steps.NAME}` has the type of that step's skill. Any other template is unknown. */
type OutputOfWorkflow<Team, Workflow> = Workflow extends { output: `\${steps.${infer Step}}`; steps: infer Steps }
  ? Step extends keyof Steps
    ? Steps[Step] extends { skill: infer Reference; forEach?: undefined; if?: undefined }
      ? OfSkill<Team, Bare<Reference>>["output"]
      : unknown
    : unknown
  : unknown;

type OfWorkflow<Team, Workflow> = {
  input: Workflow extends { input: infer Input extends z.ZodType } ? z.input<Input> : unknown;
  output: OutputOfWorkflow<Team, Workflow>;
};

/** What `bureau types` writes. */
interface Generated {
  targets: object;
  signals: object;
}

type OfGenerated<Targets, Target> = Target extends keyof Targets
  ? Targets[Target]
  : Bare<Target> extends keyof Targets
    ? Targets[Bare<Target>]
    : OfSkill<never, Bare<Target>>;

/** The input and output of what a client names. Only a generated `Team` knows the workflows in YAML files. */
export type Contract<Team, Target extends string> = [Team] extends [never]
  ? OfSkill<never, Bare<Target>>
  : Team extends Generated
    ? Unknown & OfGenerated<Team["targets"], Target>
    : Target extends keyof WorkflowsOf<Team>
      ? OfWorkflow<Team, WorkflowsOf<Team>[Target]>
      : OfSkill<Team, Bare<Target>>;

type Versioned<Name extends string> = Name | `${Name}@${string}`;

/** A generated `Team` is known to have no other names. */
export type TargetName<Team> = [Team] extends [never]
  ? string
  : Team extends Generated
    ? Versioned<(keyof Team["targets"] & string) | keyof BuiltIn>
    : string;

/** By name, the payloads of the signals that a team takes. */
export type Signals<Team> = [Team] extends [never]
  ? Record<string, unknown>
  : Team extends Generated
    ? Team["signals"]
    : Record<string, unknown>;
