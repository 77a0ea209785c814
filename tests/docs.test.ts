import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { COMMANDS } from "../cli/commands.js";
import { OPERATIONS } from "../contracts/api/operations.js";
import { ROOT } from "./support/system.js";

const pages = [
  ...readdirSync(ROOT).filter((name) => /^(README|CHANGELOG)/.test(name)),
  ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
  ...readdirSync(join(ROOT, "examples")).map((name) => `examples/${name}/README.md`),
]
  .filter((file) => file.endsWith(".md") && existsSync(join(ROOT, file)))
  .map((file) => ({ file, text: readFileSync(join(ROOT, file), "utf8") }));

test("every link between pages leads somewhere, and the README leads to every page", () => {
  const anchorsOf = (text) =>
    [...text.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\p{L}\p{N} -]/gu, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap(({ file, text }) =>
    [...text.replace(/^```.*?^```|`[^`\n]*`/gms, "").matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)].flatMap(
      ([link, path, anchor]) => {
        const target = join(ROOT, path ? join(dirname(file), path) : file);
        return existsSync(target) && (!anchor || anchorsOf(readFileSync(target, "utf8")).includes(anchor))
          ? []
          : `${file}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
  const readme = readFileSync(join(ROOT, "README.md"), "utf8");
  expect(
    pages.map(({ file }) => file).filter((file) => file.startsWith("docs/") && !readme.includes(`(${file})`)),
  ).toEqual([]);
});

test("every command and option that the docs show exists", () => {
  const program = new Command();
  for (const register of COMMANDS) register(program);
  const lines = pages.flatMap(({ file, text }) =>
    [...text.matchAll(/(?:^|`|npx |run -s |=\S+ )bureau (?:-- )?([a-z][^`\n#|>]*)/gm)].map(([, line]) => ({
      file,
      words: line.trim().split(/\s+/),
    })),
  );
  expect(lines.length).toBeGreaterThan(50);
  const wrong = lines.filter(({ words }) => {
    const group = program.commands.find((command) => command.name() === words[0]);
    const command = group?.commands.find((each) => each.name() === words[1]);
    const candidates = command ? [command] : [group, ...(group?.commands ?? [])];
    const known = [
      "--json",
      "--data",
      "--as",
      "--help",
      "--",
      ...candidates.flatMap((each) => each?.options.map(({ long }) => long) ?? []),
    ];
    return !group || words.some((word) => word.startsWith("--") && !known.includes(word.replace(/[=\]].*/, "")));
  });
  expect(wrong.map(({ file, words }) => `${file}: ${words.join(" ")}`)).toEqual([]);
});

test("the tables of operations give each its declared route, and no page shows another", () => {
  const quoted = (cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, text]) => text);
  const rows = pages
    .flatMap(({ text }) => text.match(/(?<=^\| `op` \| Route \|.*\n.*\n)(\|.*\n)+/gm) ?? [])
    .flatMap((table) => table.trim().split("\n"))
    .map((row) => row.split("|").slice(1, 3).map(quoted));
  expect(rows.length).toBeGreaterThan(10);
  expect(rows).toEqual(rows.map(([names]) => [names, names.map((name) => OPERATIONS[name]?.route)]));
  const routes = Object.values(OPERATIONS).map(({ route }) => route);
  const shown = pages.flatMap(({ text }) => text.match(/(GET|POST) \/v1\/[\w/:]+/g) ?? []);
  expect(shown.filter((route) => !routes.includes(route))).toEqual([]);
});

test("the reference names every command and every export", async () => {
  const program = new Command();
  for (const register of COMMANDS) register(program);
  const entryPoints = await Promise.all([
    import("../index.js"),
    import("../client/index.js"),
    import("../testkit/index.js"),
  ]);
  const names = [...program.commands.map((command) => command.name()), ...entryPoints.flatMap(Object.keys)];
  const reference = readFileSync(join(ROOT, "docs/reference.md"), "utf8");
  expect(names.filter((name) => !reference.includes(`\`${name}\``))).toEqual([]);
});

test("every file and folder that the architecture names exists", () => {
  const { text } = pages.find(({ file }) => file === "docs/architecture.md");
  const paths = [...text.matchAll(/`([a-z]+\/[\w./-]*)`/g)].map(([, path]) => path);
  expect(paths.length).toBeGreaterThan(40);
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});
