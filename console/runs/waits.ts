import type { StepView, Waiting } from "../../contracts/runtime/views.js";
import { time } from "../base/format.js";
import { t } from "../base/language.js";
import { shortName } from "./names.js";

/** Times are on the reader's own clock. */
export function describeWait({ step: id, signal, until, message }: Waiting): string {
  if (!until) return message;
  const [step, at] = [shortName({ id }), time(until)];
  if (!signal) return t(`Step ${step} waits until ${at}.`, `${step} 等待至 ${at}。`);
  return t(`Step ${step} waits for the signal ${signal}, until ${at}.`, `${step} 正在等待信号 ${signal}，截止 ${at}。`);
}

/** A wait that timed out has succeeded only in that the run goes on. */
export function standingOf({ status, source }: StepView): string {
  return source === "timeout" ? source : status;
}
