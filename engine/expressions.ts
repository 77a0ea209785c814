import { type ASTNode, Environment, EvaluationError, type ParseResult } from "@marcbachmann/cel-js";
import { type BureauError, codedError, messageOf } from "../contracts/errors/errors.js";
import { isRecord } from "../contracts/values/json.js";
import { memoize } from "./memo.js";

export type Variables = Record<string, unknown>;

const cel = new Environment({
  unlistedVariablesAreDyn: true,
  homogeneousAggregateLiterals: false,
  enableOptionalTypes: true,
});

// JSON has one kind of number, which CEL sees as a double. Without these, `input.n + 1` would fail.
const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "%": (left, right) => left % right,
};
for (const [operator, compute] of Object.entries(ARITHMETIC)) {
  for (const signature of [`double ${operator} int`, `int ${operator} double`]) {
    cel.registerOperator(signature, (left, right) => compute(Number(left), Number(right)));
  }
}

const compileIn = memoize((environment: Environment, source): ParseResult => environment.parse(source));

function toJson(value: unknown): unknown {
  if (typeof value === "bigint") return Number(value);
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error("the result is not a finite number");
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map(toJson);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, toJson(inner)]));
}

function isJson(value: unknown): boolean {
  if (typeof value !== "object")
    return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
  if (Array.isArray(value)) return value.every(isJson);
  return value === null || (Object.getPrototypeOf(value) === Object.prototype && Object.values(value).every(isJson));
}

function expressionError(source: string, error: unknown): BureauError {
  const reason = error instanceof Error && "summary" in error ? error.summary : messageOf(error);
  return codedError("EXPRESSION_FAILED", `Cannot evaluate ${source}: ${reason}`, { cause: error });
}

export function evaluate(source: string, variables: Variables): unknown {
  try {
    const value = compileIn(cel, source)(variables);
    if (!isJson(value)) return toJson(value);
    // What is only passed on is shared, not copied. A fan-out is known by its list, so that is its own.
    return Array.isArray(value) ? [...value] : value;
  } catch (error) {
    throw expressionError(source, error);
  }
}

/** The position of the brace that closes an expression, passing over CEL's own maps and strings. */
function closingBrace(text: string, from: number): number {
  const tokens = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[{}]/g;
  tokens.lastIndex = from;
  let depth = 1;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    if (token[0] === "{") depth += 1;
    if (token[0] === "}") depth -= 1;
    if (depth === 0) return token.index;
  }
  throw codedError("EXPRESSION_FAILED", `"\${" is never closed in ${text}`);
}

/** Literal text at even positions, expressions at odd ones. */
const splitIn = memoize((_: Environment, text): string[] => {
  const parts: string[] = [];
  let position = 0;
  for (let start = text.indexOf("${"); start >= 0; start = text.indexOf("${", position)) {
    const end = closingBrace(text, start + 2);
    parts.push(text.slice(position, start), text.slice(start + 2, end));
    position = end + 1;
  }
  return [...parts, text.slice(position)];
});

export function soleExpression(text: string): string | undefined {
  const parts = splitIn(cel, text);
  return parts.length === 3 && parts[0] === "" && parts[2] === "" ? parts[1] : undefined;
}

function renderText(text: string, variables: Variables): unknown {
  const sole = soleExpression(text);
  if (sole !== undefined) return evaluate(sole, variables);
  const pieces = splitIn(cel, text).map((part, position) => (position % 2 ? evaluate(part, variables) : part));
  return pieces.map((piece) => (typeof piece === "string" ? piece : JSON.stringify(piece))).join("");
}

function isMissingField(error: unknown): boolean {
  return error instanceof Error && error.cause instanceof EvaluationError && error.cause.code === "no_such_key";
}

/** Fills a template. An object's key whose value needs an absent field (optional, skipped or withheld) is left out. */
export function render(template: unknown, variables: Variables): unknown {
  if (typeof template === "string") return renderText(template, variables);
  if (Array.isArray(template)) return template.map((entry) => render(entry, variables));
  if (!isRecord(template)) return template;
  const entries = Object.entries(template).flatMap(([key, inner]) => {
    try {
      return [[key, render(inner, variables)]];
    } catch (error) {
      if (isMissingField(error)) return [];
      throw error;
    }
  });
  return Object.fromEntries(entries);
}

export function renderCondition(expression: string, variables: Variables): boolean {
  const value = render(expression, variables);
  if (typeof value === "boolean") return value;
  throw codedError("EXPRESSION_FAILED", `${expression} must give true or false`);
}

/** A variable and the fields read from it, such as ["steps", "research", "items"]. "*" is any index. */
export type FieldPath = string[];

function pathOf(node: ASTNode): FieldPath | undefined {
  if (node.op === "id") return [node.args];
  if (node.op !== "." && node.op !== ".?" && node.op !== "[]" && node.op !== "[?]") return undefined;
  const [owner, selector] = node.args;
  const base = pathOf(owner);
  if (!base) return undefined;
  if (typeof selector === "string") return [...base, selector];
  return [...base, selector.op === "value" && typeof selector.args === "string" ? selector.args : "*"];
}

const BINDING_MACROS = new Set(["all", "exists", "exists_one", "map", "filter", "bind"]);

function indexesOf(node: ASTNode): ASTNode[] {
  if (node.op === "[]" || node.op === "[?]") return [...indexesOf(node.args[0]), node.args[1]];
  return node.op === "." || node.op === ".?" ? indexesOf(node.args[0]) : [];
}

/** The list whose items a macro visits. A filter leaves them as they were. */
function listOf(node: ASTNode): FieldPath | undefined {
  return node.op === "rcall" && node.args[0] === "filter" ? listOf(node.args[1]) : pathOf(node);
}

/** As `has(a.b)` and `a != null` do. */
function onlyTestsPresence(node: ASTNode): boolean {
  if (node.op === "call") return node.args[0] === "has";
  if (node.op !== "==" && node.op !== "!=") return false;
  return node.args.some((side) => side.op === "value" && side.args === null) && node.args.some(pathOf);
}

/** With `intoItems`, `list.map(i, i.name)` also reads ["list", "*", "name"]. */
function pathsUnder(tree: unknown, intoItems: boolean, passOver?: (node: ASTNode) => boolean): FieldPath[] {
  const under = (inner: unknown): FieldPath[] => pathsUnder(inner, intoItems, passOver);
  if (Array.isArray(tree)) return tree.flatMap(under);
  if (typeof tree !== "object" || tree === null || !("op" in tree)) return [];
  const node = tree as ASTNode;
  if (passOver?.(node)) return [];
  const path = pathOf(node);
  if (path) return [path, ...under(indexesOf(node))];
  if (node.op !== "rcall" || !BINDING_MACROS.has(node.args[0])) return under(node.args);
  const [macro, receiver, [variable, ...body]] = node.args;
  const list = intoItems && macro !== "bind" ? listOf(receiver) : undefined;
  const read = under(body).flatMap(([name = "", ...fields]) => {
    if (name !== variable?.args) return [[name, ...fields]];
    return list && fields.length > 0 ? [[...list, "*", ...fields]] : [];
  });
  return macro === "bind" ? read : [...under(receiver), ...read];
}

/** Whether CEL itself supplies a value of this name, such as `int`. `cel` only holds macros. */
export function isCelName(name = ""): boolean {
  return name !== "cel" && cel.hasVariable(name);
}

/** The fields that an expression reads. Throws when it does not parse. */
export function pathsInExpression(source: string): FieldPath[] {
  try {
    return pathsUnder(compileIn(cel, source).ast, false);
  } catch (error) {
    throw expressionError(source, error);
  }
}

function checkedPaths(source: string): FieldPath[] {
  const { error } = cel.check(source);
  if (error) throw expressionError(source, error);
  return pathsUnder(compileIn(cel, source).ast, true);
}

/** The fields that a template's text reads. Throws when it could never be evaluated, as with an unknown function. */
export function pathsInText(text: string): FieldPath[] {
  return splitIn(cel, text).flatMap((part, position) => (position % 2 ? checkedPaths(part) : []));
}

/** The fields whose values a template's text uses, which a test for their presence does not. */
export function valuesUsedIn(text: string): FieldPath[] {
  const expressions = splitIn(cel, text).filter((_, position) => position % 2);
  return expressions.flatMap((source) => pathsUnder(compileIn(cel, source).ast, false, onlyTestsPresence));
}

/** The field that a text stands for, when it is nothing but `${a.b.c}`. */
export function plainPath(text: string): FieldPath | undefined {
  const sole = soleExpression(text);
  return sole === undefined ? undefined : pathOf(compileIn(cel, sole).ast);
}
