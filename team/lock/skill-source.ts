import { originOf } from "../../contracts/values/call-site.js";
import {
  literalOf,
  type ModuleSource,
  nameOf,
  nodesUnder,
  realPathOf,
  SourceGraph,
  type SyntaxNode,
} from "./source-graph.js";

/** A piece of a file's top level, with the names that it declares. */
interface Part {
  names: string[];
  node: SyntaxNode;
  text: string;
}

/** A skill, or a masking rule. */
type Defined = { name: string; version?: string };

const DEFINERS = ["defineSkill", "defineAgent", "defineMaskingRule"];

function children(node: SyntaxNode, field: string): SyntaxNode[] {
  return [node[field] ?? []].flat() as SyntaxNode[];
}

/** Every name that a node may refer to. A local that shadows a top-level name only makes the hash cover more. */
function namesUnder(root: SyntaxNode): string[] {
  const mayRefer = (node: SyntaxNode, field: string): boolean =>
    Boolean(node.computed) || (field !== "key" && field !== "property");
  return nodesUnder(root, mayRefer).flatMap((node) => nameOf(node) ?? []);
}

function partsOf({ text, statements }: ModuleSource): Part[] {
  const textOf = ({ start, end }: SyntaxNode): string => text.slice(start, end);
  return statements.flatMap((statement): Part[] => {
    if (statement.type === "ImportDeclaration" && children(statement, "specifiers").length > 0) {
      // Each name by itself, so that importing one more for a neighbour changes nothing.
      return children(statement, "specifiers")
        .filter(({ importKind }) => importKind !== "type" && statement.importKind !== "type")
        .map((specifier) => ({
          names: [nameOf(specifier.local) ?? ""],
          node: { ...statement, specifiers: [] },
          text: `${textOf(specifier)} from ${literalOf(statement.source)}`,
        }));
    }
    const isExport = statement.type.startsWith("Export");
    const [node = statement] = isExport ? children(statement, "declaration") : [];
    const declared = [node, ...children(node, "declarations")].flatMap((holder) => children(holder, "id"));
    const names = declared.flatMap(namesUnder);
    return isExport && names.length === 0 ? [] : [{ names, node, text: textOf(node) }];
  });
}

/** The one `defineSkill({ name: "…", version: "…" })` outside any function that spells out this skill. */
function definitionIn({ statements }: ModuleSource, { name, version }: Defined): SyntaxNode | undefined {
  const outsideFunctions = statements.flatMap((statement) => nodesUnder(statement, (node) => !("params" in node)));
  const found = outsideFunctions.filter((node) => {
    if (node.type !== "CallExpression" || !DEFINERS.includes(nameOf(node.callee) ?? "")) return false;
    const fields = children(node, "arguments").flatMap((argument) => children(argument, "properties"));
    const says = (key: string, value: string): boolean =>
      fields.some((field) => nameOf(field.key) === key && literalOf(field.value) === value);
    return says("name", name) && (version === undefined || says("version", version));
  });
  return found.length === 1 ? found[0] : undefined;
}

/** The definition, the declarations that it reaches, and the statements that run for their effects alone. */
function partsUsedBy(file: ModuleSource, definition: SyntaxNode): Part[] {
  const parts = partsOf(file);
  const own = { names: [], node: definition, text: file.text.slice(definition.start, definition.end) };
  const used = new Set<Part>([own, ...parts.filter(({ names }) => names.length === 0)]);
  for (const { node } of used) {
    const mentioned = new Set(namesUnder(node));
    for (const part of parts) if (part.names.some((name) => mentioned.has(name))) used.add(part);
  }
  return [...used];
}

/**
 * Gives the source that a skill's behaviour rests on. Where its definition cannot be singled out, that is more:
 * the files that made it, or else the whole team. No path of this machine is part of it.
 */
export function sourceReader(configFile: string): (skill: Defined) => string[] {
  const graph = new SourceGraph();
  const team = graph.closureOf([graph.file(realPathOf(configFile) ?? configFile)]);
  const textsOf = (files: ModuleSource[]): string[] => graph.closureOf(files).map(({ text }) => text);
  return (skill) => {
    const callers = new Set(originOf(skill).map(({ file }) => realPathOf(file)));
    const makers = [...callers].flatMap((path) => team.filter((file) => file.path === path));
    const [home] = makers;
    const definition = home && definitionIn(home, skill);
    if (!definition) return textsOf(home ? makers : team);
    const parts = partsUsedBy(home, definition);
    const nodes = parts.map(({ node }) => node);
    return [...parts.map(({ text }) => text), ...textsOf(graph.loadedBy(home, nodes))];
  };
}
