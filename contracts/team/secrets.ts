import { codedError } from "../errors/errors.js";

interface Holder {
  secrets?: readonly string[];
  optionalSecrets?: readonly string[];
}

/** The values of the variables that a role or a store lists, and no others. */
export function secretsFrom(
  environment: Record<string, string | undefined>,
  { secrets = [], optionalSecrets = [] }: Holder,
  holder: string,
): Record<string, string> {
  const missing = secrets.filter((variable) => environment[variable] === undefined);
  if (missing.length > 0)
    throw codedError("SECRET_MISSING", `${holder} needs ${missing.join(", ")} in its environment.`);
  const given = [...secrets, ...optionalSecrets.filter((variable) => environment[variable])];
  return Object.fromEntries(given.map((variable) => [variable, environment[variable] ?? ""]));
}
