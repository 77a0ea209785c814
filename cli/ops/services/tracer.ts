import { readFileSync } from "node:fs";
import type { Dial } from "../../../telemetry/dial.js";
import { NO_TRACER, type Tracer } from "../../../telemetry/tracing.js";
import { variable } from "../../base/environment.js";

function fileNamedBy(setting: string): Buffer | undefined {
  const file = variable(`OTEL_EXPORTER_OTLP_TRACES_${setting}`) ?? variable(`OTEL_EXPORTER_OTLP_${setting}`);
  return file ? readFileSync(file) : undefined;
}

/** OpenTelemetry is not even loaded unless an endpoint is set. */
export async function tracerFor(service: string, dial?: Dial): Promise<Tracer> {
  const endpoint = variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") ?? variable("OTEL_EXPORTER_OTLP_ENDPOINT");
  const isDisabled =
    variable("OTEL_SDK_DISABLED")?.toLowerCase() === "true" || variable("OTEL_TRACES_EXPORTER") === "none";
  if (!endpoint || isDisabled) return NO_TRACER;
  const { otlpTracer } = await import("../../../telemetry/otlp.js");
  const route = dial && {
    dial,
    tls: { ca: fileNamedBy("CERTIFICATE"), cert: fileNamedBy("CLIENT_CERTIFICATE"), key: fileNamedBy("CLIENT_KEY") },
  };
  return otlpTracer(service, Number(variable("OTEL_TRACES_SAMPLER_ARG") ?? 1), route);
}
