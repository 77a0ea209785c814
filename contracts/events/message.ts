import { z } from "zod";

/** Any value. JSON drops a field that is `undefined`, so a missing one is no fault. */
export const Anything: z.ZodType<unknown> = z.unknown().optional();

const NoPayload = z.undefined().optional();

type MessageSchema<Type extends string, Data extends z.ZodRawShape, Payload extends z.ZodType> = z.ZodObject<{
  type: z.ZodLiteral<Type>;
  data: z.ZodObject<Data>;
  payload: Payload;
}>;

/**
 * The schema of an event or a command. `data` stays in a redacted export, so whatever may be private goes in `payload`.
 * Give only a field's type, and no limit: what one version has stored, every later one must read.
 */
export function message<Type extends string, Data extends z.ZodRawShape, Payload extends z.ZodType = typeof NoPayload>(
  type: Type | Type[],
  data: Data,
  payload?: Payload,
): MessageSchema<Type, Data, NoInfer<Payload>> {
  return z.object({ type: z.literal(type as Type), data: z.object(data), payload: (payload ?? NoPayload) as Payload });
}
