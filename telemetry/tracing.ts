import type { SpanKind } from "@opentelemetry/api";

export type SpanAttributes = Record<string, string | number | boolean | undefined>;

export interface SpanPlan {
  name: string;
  kind: keyof typeof SpanKind;
  /** A W3C `traceparent`. Without one, the span begins a trace. */
  parent: string | undefined;
  attributes: SpanAttributes;
}

export interface ActiveSpan {
  /** What to hand on, so that later work joins the trace. */
  traceparent: string | undefined;
  describe(attributes: SpanAttributes): void;
  fail(code: string): void;
}

export interface Tracer {
  within<T>(plan: SpanPlan, work: (span: ActiveSpan) => Promise<T>): Promise<T>;
  /** Sends what is left. */
  close(): Promise<void>;
}

/** Records nothing, and still hands a caller's trace on, so that logs carry its id. */
export const NO_TRACER: Tracer = {
  within: ({ parent }, work) => work({ traceparent: parent, describe: () => {}, fail: () => {} }),
  close: async () => {},
};

const TRACEPARENT = /^00-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})$/;

export function parseTraceparent(text: unknown): { traceId: string; spanId: string; traceFlags: number } | undefined {
  const [, traceId, spanId, flags = ""] = (typeof text === "string" && TRACEPARENT.exec(text)) || [];
  return traceId && spanId ? { traceId, spanId, traceFlags: Number.parseInt(flags, 16) } : undefined;
}

/** A malformed header is ignored, as the standard asks. */
export function validTraceparent(text: unknown): string | undefined {
  return parseTraceparent(text) && (text as string);
}

export function messagingAttributes(operation: "send" | "process", subject: string): SpanAttributes {
  return {
    "messaging.system": "nats",
    "messaging.operation.name": operation,
    "messaging.operation.type": operation,
    "messaging.destination.name": subject,
  };
}
