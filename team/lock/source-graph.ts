import { readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "@babel/parser";
import type { Jiti } from "jiti";
import { messageOf } from "../../contracts/errors/errors.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import { orElse } from "../../contracts/values/functions.js";
import { teamError } from "../source/problems.js";

/** As much of Babel's tree as is walked here. */
export interface SyntaxNode {
  type: string;
  start: number;
  end: number;
  [field: string]: unknown;
}

export interface ModuleSource {
  path: string;
  /** With LF line endings, and no byte order mark. */
  text: string;
  statements: SyntaxNode[];
}

function isNode(value: unknown): value is SyntaxNode {
  return typeof value === "object" && value !== null && "type" in value && "start" in value;
}

/** A node and those under it. `enters` may keep the walk out of a field. */
export function nodesUnder(
  node: SyntaxNode,
  enters = (_node: SyntaxNode, _field: string): boolean => true,
): SyntaxNode[] {
  const found = [node];
  for (const parent of found) {
    for (const [field, value] of Object.entries(parent)) {
      if (enters(parent, field)) for (const child of [value].flat().filter(isNode)) found.push(child);
    }
  }
  return found;
}

export function nameOf(node: unknown): string | undefined {
  return isNode(node) && node.type === "Identifier" ? String(node.name) : undefined;
}

export function literalOf(node: unknown): string | undefined {
  return isNode(node) && node.type === "StringLiteral" ? String(node.value) : undefined;
}

/** What a node loads, by `import`, `export … from`, `import()` or `require()`. Types load nothing. */
function specifierOf(node: SyntaxNode): string | undefined {
  if (node.importKind === "type" || node.exportKind === "type") return undefined;
  if (node.type === "CallExpression" && nameOf(node.callee) === "require") return literalOf([node.arguments].flat()[0]);
  return literalOf(node.source);
}

export function realPathOf(pathOrUrl: string): string | undefined {
  return orElse(() => realpathSync(pathOrUrl.startsWith("file:") ? fileURLToPath(pathOrUrl) : pathOrUrl), undefined);
}

function statementsOf(path: string, text: string): SyntaxNode[] {
  if (!/\.[cm]?[jt]sx?$/.test(path)) return [];
  try {
    const { program } = parse(text, {
      sourceType: "unambiguous",
      plugins: ["typescript", "decorators-legacy", ...(path.endsWith("x") ? (["jsx"] as const) : [])],
      attachComment: false,
      createImportExpressions: true,
      errorRecovery: true,
    });
    return program.body as unknown as SyntaxNode[];
  } catch (error) {
    const message = `cannot be hashed for the lock: ${messageOf(error)}`;
    throw teamError([{ severity: "error", code: "MODULE_INVALID", file: relative(".", path), message }]);
  }
}

/** A team's own source files and the imports between them. Installed packages are left to the package lock. */
export class SourceGraph {
  private readonly files = new Map<string, ModuleSource>();
  private readonly imports = new Map<ModuleSource, ModuleSource[]>();
  private readonly resolver: Jiti = createRequire(import.meta.url)("jiti").createJiti(import.meta.url);

  file(path: string): ModuleSource {
    return getOrInsert(this.files, path, () => {
      const text = new TextDecoder().decode(readFileSync(path)).replace(/\r\n?/g, "\n");
      return { path, text, statements: statementsOf(path, text) };
    });
  }

  /** The team's own files that these nodes of a file, or any under them, load. */
  loadedBy({ path }: ModuleSource, roots: SyntaxNode[]): ModuleSource[] {
    const nodes = roots.flatMap((root) => nodesUnder(root));
    return nodes.flatMap((node) => {
      const specifier = specifierOf(node) ?? "";
      const url = /^[.#]/.test(specifier) && this.resolver.esmResolve(specifier, { parentURL: path, try: true });
      const target = url && realPathOf(url);
      return target && !relative(path, target).split(sep).includes("node_modules") ? this.file(target) : [];
    });
  }

  /** These files and all that they load, in an order that depends only on their text. */
  closureOf(roots: ModuleSource[]): ModuleSource[] {
    const reached = new Set(roots);
    for (const file of reached) {
      const loaded = getOrInsert(this.imports, file, () => this.loadedBy(file, file.statements));
      for (const other of loaded) reached.add(other);
    }
    return [...reached];
  }
}
