import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { ROOT } from "./system.js";

/** Each source file under the folders, with the files that it imports, types included. */
export function sourcesIn(folders: string[]) {
  return folders.flatMap((folder) =>
    readdirSync(posix.join(ROOT, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => /\.tsx?$/.test(name))
      .map((name) => {
        const path = posix.join(folder, name.replaceAll("\\", "/"));
        const text = readFileSync(posix.join(ROOT, path), "utf8");
        const targets = [...text.matchAll(/(?:\bfrom |\bimport\(|^import )"([^"]+)"/gm)].map(([, target]) => target);
        const imports = targets.filter((target) => target.startsWith("."));
        return {
          file: path.replace(/\.tsx?$/, ""),
          folder,
          text,
          imports: imports.map((target) => posix.join(posix.dirname(path), target).replace(/\.js$/, "")),
        };
      }),
  );
}

/** The import as one between two children of the folder that holds both ends. That folder's loose files are one child. */
export function betweenFolders([from, to]: string[]) {
  const [left, right] = [from, to].map((file) => file.split("/").slice(0, -1));
  const parting = [...left, ""].findIndex((name, at) => name !== right[at]);
  const childOf = (folders) => [...folders, "*"].slice(0, parting + 1).join("/");
  return [childOf(left), childOf(right)];
}

/** One path for each circle that a depth-first walk closes. */
export function circlesIn(edges: string[][]) {
  const next = new Map<string, Set<string>>();
  for (const [from, to] of edges) if (from !== to) next.set(from, (next.get(from) ?? new Set()).add(to));
  const done = new Set<string>();
  const circles: string[] = [];
  const walk = (node, path) => {
    if (path.includes(node)) return circles.push([...path.slice(path.indexOf(node)), node].join(" → "));
    if (done.has(node)) return;
    for (const each of next.get(node) ?? []) walk(each, [...path, node]);
    done.add(node);
  };
  for (const node of next.keys()) walk(node, []);
  return circles;
}
