import http from "node:http";
import https from "node:https";
import { connect, type SecureContextOptions } from "node:tls";
import { context, ROOT_CONTEXT, type Span, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "@opentelemetry/sdk-trace";
import { toFailure } from "../contracts/errors/errors.js";
import type { Dial } from "./dial.js";
import { type ActiveSpan, parseTraceparent, type Tracer } from "./tracing.js";

function activeSpanOf(span: Span): ActiveSpan {
  const { traceId, spanId, traceFlags } = span.spanContext();
  return {
    traceparent: `00-${traceId}-${spanId}-0${traceFlags & 1}`,
    describe: (attributes) => void span.setAttributes(attributes),
    // Only the code, since a message may quote private data.
    fail: (code) => void span.setAttribute("error.type", code).setStatus({ code: SpanStatusCode.ERROR }),
  };
}

/** The way to the collector from a process that may not connect by itself. */
interface CollectorRoute {
  dial: Dial;
  tls: SecureContextOptions;
}

function agentOn({ dial, tls }: CollectorRoute, protocol: string): http.Agent {
  const isSecure = protocol === "https:";
  const agent = new (isSecure ? https : http).Agent({ keepAlive: true });
  agent.createConnection = (options, done) => {
    const { host, port, servername } = options as https.RequestOptions & { host: string };
    dial(host, Number(port)).then(
      (socket) => done?.(null, isSecure ? connect({ ...tls, socket, host, servername }) : socket),
      (error) => done?.(error, undefined as never),
    );
    return undefined;
  };
  return agent;
}

/** Exports over OTLP/HTTP, to where the standard `OTEL_EXPORTER_OTLP_*` variables say. */
export function otlpTracer(service: string, sampleRatio: number, route?: CollectorRoute): Tracer {
  const exporter = new OTLPTraceExporter(route && { httpAgentOptions: (protocol) => agentOn(route, protocol) });
  const provider = new TracerProvider({
    resource: resourceFromAttributes({ "service.name": service }).merge(detectResources({ detectors: [envDetector] })),
    sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(sampleRatio) }),
    spanProcessors: [new BatchSpanProcessor({ exporter, scheduledDelayMillis: 1000 })],
  });
  // Global, so that the spans that a skill's own code makes join its task's.
  trace.setGlobalTracerProvider(provider);
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  const tracer = provider.getTracer("bureau");
  return {
    within({ name, kind, parent, attributes }, work) {
      const remote = parseTraceparent(parent);
      const inherited = remote ? trace.setSpanContext(ROOT_CONTEXT, { ...remote, isRemote: true }) : ROOT_CONTEXT;
      return tracer.startActiveSpan(name, { kind: SpanKind[kind], attributes }, inherited, async (span) => {
        const active = activeSpanOf(span);
        try {
          return await work(active);
        } catch (error) {
          active.fail(toFailure(error).code);
          throw error;
        } finally {
          span.end();
        }
      });
    },
    close: () => provider.shutdown().catch(() => {}),
  };
}
