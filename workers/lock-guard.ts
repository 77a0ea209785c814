import { type BuiltinRole, isBuiltinRole } from "../contracts/team/builtin.js";
import type { Pins } from "../contracts/team/lock.js";
import { changesBetween, describeChange, type LockChange } from "../team/lock/changes.js";
import { pinBuiltins, pinSkills } from "../team/lock/pins.js";
import { type RoleSetup, skillsWithCode } from "./start-role.js";

type Comparer = (pins: Pins) => LockChange[];

/** A built-in worker answers only for what it runs. */
const PINS_OF_BUILTIN: Partial<Record<BuiltinRole, RegExp>> = {
  parser: /^(parsers\.|models\.names$)/,
  indexer: /^models\.embedding$/,
  librarian: /^models\.(embedding|reranker)$/,
  "language-model": /^models\.language-model\./,
};

/** Hashes at once, since the files may change later while the code in memory does not. */
async function comparerFor({ name, role, code }: RoleSetup): Promise<Comparer> {
  if (isBuiltinRole(name)) {
    const held = pinBuiltins(code.definition);
    const isOwn = (change: LockChange): boolean =>
      PINS_OF_BUILTIN[name]?.test(`${change.section}.${change.name}`) ?? false;
    // A format that the lock lacks changes nothing about the files that the others read.
    const isNewFormat = ({ section, kind }: LockChange): boolean => section === "parsers" && kind === "added";
    return ({ parsers, models }) =>
      changesBetween({ parsers, models }, held).filter((change) => isOwn(change) && !isNewFormat(change));
  }
  const held = { skills: await pinSkills(skillsWithCode(code, role), code.configFile) };
  // A version that only one side has is harmless: its tasks are never sent, or wait for a worker that has it.
  return ({ skills }) => changesBetween({ skills }, held).filter(({ kind }) => kind === "changed");
}

/** Gives a function that says whether this worker may take tasks under the pins in force, and logs when that changes. */
export async function lockGuard(setup: RoleSetup): Promise<(pins: Pins | undefined) => boolean> {
  const compare = await comparerFor(setup);
  let reported = "";
  return (pins) => {
    const differences = (pins ? compare(pins) : []).map(describeChange).join("; ");
    if (differences && differences !== reported)
      setup.log.error({ code: "LOCK_MISMATCH", differences }, "This worker differs from the lock, and takes no tasks");
    if (!differences && reported) setup.log.info("This worker matches the lock again");
    reported = differences;
    return !differences;
  };
}
