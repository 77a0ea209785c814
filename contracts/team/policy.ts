import { z } from "zod";
import { Reference } from "../skills/contract.js";
import { own } from "../values/json.js";
import { listOf, Name, TimeZone } from "../values/primitives.js";
import { WorkflowName } from "./workflow.js";

export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;

const TIME_ADVICE = 'use a time from "00:00" to "24:00"';
const ClockTime = z
  .string(TIME_ADVICE)
  .transform((time) =>
    time
      .normalize("NFKC")
      .trim()
      .replace(/^(\d:)/, "0$1")
      .replace(/^(\d\d:\d\d):00$/, "$1"),
  )
  .pipe(z.string().regex(/^(([01]\d|2[0-3]):[0-5]\d|24:00)$/, TIME_ADVICE));

type Weekday = (typeof WEEKDAYS)[number];
const DAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const DAY_GROUPS: Record<string, string> = { weekday: "mon-fri", weekend: "sat-sun", 周末: "sat-sun" };

function dayNumber(name: string): number {
  const numeral = /^(?:周|星期)(.)$/.exec(name)?.[1]?.replace("天", "日");
  if (numeral) return "一二三四五六日".indexOf(numeral);
  return DAY_NAMES.findIndex((day) => name.length >= 3 && day.startsWith(name));
}

/** "mon", "Monday", "周一", a span such as "mon-fri", "weekdays" or "weekends". */
const Days = z.string().transform((text, context): Weekday[] => {
  const typed = text.normalize("NFKC").toLowerCase().trim();
  const ends = (own(DAY_GROUPS, typed.replace(/s$/, "")) ?? typed).split(/\s*(?:[-–~至到]|\bto\b)\s*/).map(dayNumber);
  const [first = -1, last = first] = ends;
  if (ends.length <= 2 && !ends.includes(-1))
    return [...WEEKDAYS, ...WEEKDAYS].slice(first, last + (last < first ? 8 : 1));
  context.addIssue({ code: "custom", message: 'use a day such as "mon", a span such as "mon-fri", or a list of them' });
  return z.NEVER;
});

/** From `from` up to but not including `to`. A window that crosses midnight belongs to the day it opens. */
export const TimeWindow = z
  .strictObject({
    zone: TimeZone,
    days: listOf(Days, 1)
      .transform((spans) => WEEKDAYS.filter((day) => spans.flat().includes(day)))
      .default([...WEEKDAYS]),
    from: ClockTime.default("00:00"),
    to: ClockTime.default("24:00"),
  })
  .refine(
    ({ from, to }) => from !== to && from !== "24:00",
    "open before 24:00, and close at another time. For whole days, give neither",
  );
export type TimeWindow = z.infer<typeof TimeWindow>;

const Word = z
  .string()
  .normalize("NFKC")
  .regex(/^[^,、]*[^,、.。]$/, "give one name without closing punctuation, or a list in brackets");
const Scalars = z.array(z.union([z.string(), z.number(), z.boolean()]), "give a list in brackets");
/** Authors bring the `${…}` of workflows along. */
const Cel = z.string().transform((text) => text.trim().replace(/^\$\{(.*)\}$/s, "$1"));
const Network = z.union([z.cidrv4(), z.cidrv6(), z.ipv4(), z.ipv6()], 'use a range such as "10.0.0.0/8"');
const KINDS = ["value", "time", "address", "environment", "region", "cel", "function"] as const;

export const Condition = z
  .strictObject({
    /** A CEL expression whose result is looked up in `in` or `notIn`. */
    value: Cel.optional(),
    in: Scalars.optional(),
    notIn: Scalars.optional(),
    time: TimeWindow.optional(),
    address: listOf(Network, 1).optional(),
    environment: listOf(Word, 1).optional(),
    region: listOf(Word, 1).optional(),
    cel: Cel.optional(),
    function: z.string().optional(),
    message: z.string().optional(),
  })
  .refine(
    (condition) => KINDS.filter((kind) => condition[kind] !== undefined).length === 1,
    `give a condition exactly one of ${KINDS.join(", ")}`,
  )
  .refine(
    (condition) => (condition.value !== undefined) === Boolean(condition.in ?? condition.notIn),
    "value goes with in or notIn",
  );
export type Condition = z.infer<typeof Condition>;

/** Applies to a call that matches each selector given, and refuses it unless every condition holds. */
export const Policy = z.strictObject({
  name: z.string().regex(/^[^[\]\p{Cc}]{1,100}$/u, "use one line of up to 100 characters, without square brackets"),
  description: z.string().optional(),
  skills: listOf(Reference, 1).optional(),
  workflows: listOf(WorkflowName, 1).optional(),
  /** Any role in the call chain, the client's included. */
  roles: listOf(Name, 1).optional(),
  /** Skills whose recorded calls in this run the conditions see, as `recorded["name"].output` and `.input`. */
  reads: listOf(z.string()).default([]),
  require: listOf(Condition, 1),
});
export type Policy = z.infer<typeof Policy>;

/** Where a gateway runs, from its own configuration. */
export interface Site {
  environment: string;
  region: string | null;
  /** For golden sets: the time that policies and documents' validity see, in place of the clock. */
  fixedTime?: number;
}

/** What conditions see. Only `input` comes from the request's body. */
export interface PolicyContext extends Site {
  client: { name: string; role: string; attributes: Record<string, unknown> };
  onBehalfOf: string | null;
  chain: string[];
  skill: { name: string; version: string };
  input: unknown;
  recorded: Record<string, { input: unknown; output: unknown }>;
  address: string | null;
  now: Date;
}

export type PolicyFunction = (context: PolicyContext) => boolean;
