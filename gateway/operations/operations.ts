import type { Declaration } from "../../contracts/api/declaration.js";
import { OPERATIONS, type OperationName, type Output, type ParsedInput } from "../../contracts/api/operations.js";
import { hasCode, parseOrRefuse } from "../../contracts/errors/errors.js";
import type { AccessLog } from "../control/access-log.js";
import type { Admission } from "../runtime/admission.js";
import { type Call, demand, type Handlers } from "./call.js";

/** Performs a client's request with the same checks, whichever transport it came by. */
export class Operations {
  constructor(
    private readonly handlers: Handlers,
    private readonly admission: Admission,
    private readonly access: AccessLog,
    private readonly onDenial: (rule: string) => void,
  ) {}

  async perform<Name extends OperationName>(name: Name, given: unknown, call: Call): Promise<Output<Name>> {
    const { caller } = call;
    const { needs, input }: Declaration = OPERATIONS[name];
    try {
      if (needs) demand(caller, name, ...needs);
      const parsed = parseOrRefuse(input, given, "REQUEST_INVALID", "The request") as ParsedInput<Name>;
      return await this.handlers[name](parsed, call);
    } catch (error) {
      // A refused submission is on the record already, as a run.
      if (hasCode(error, "PERMISSION_DENIED") && !error.details?.runId) {
        this.admission.checkRate(caller.name);
        const data = { client: caller.name, operation: name, rule: String(error.details?.rule) };
        this.onDenial(data.rule);
        await this.access.record({ type: "access.refused", data });
      }
      throw error;
    }
  }
}
