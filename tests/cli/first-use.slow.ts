import { exec, execSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { startProgram } from "../deploy/cluster.js";
import { environmentWith, eventually, ROOT, writeFiles } from "../support/system.js";

const home = mkdtempSync(join(tmpdir(), "bureau-first-use-"));
afterAll(() => rmSync(home, { recursive: true, force: true }));

const env = environmentWith({
  BUREAU_KEYWORDS_ONLY: "1",
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
});

/** Standard output and error together, and the exit code last. */
function shell(line, cwd) {
  return execSync(`(${line}) 2>&1; echo "exit $?"`, { cwd, env, encoding: "utf8", maxBuffer: 2 ** 26 });
}

test("the tutorial works as written, on the packed package", async ({ onTestFinished }) => {
  const team = join(home, "my-team");
  const blocks = [...readFileSync(join(ROOT, "docs/tutorial.md"), "utf8").matchAll(/^```(\w+)\n(.*?)^```/gms)];
  const [opening, ...rest] = blocks.map(([, language, text]) => ({ language, text }));
  const start = opening.text
    .replace("bureau init", `node "${join(ROOT, "dist/cli/main.js")}" init`)
    .trim()
    .replaceAll("\n", " && ");
  expect(shell(start, home)).toMatch(/exit 0\n$/);
  expect(JSON.parse(readFileSync(join(team, "node_modules/bureau/package.json"), "utf8")).scripts).toBeUndefined();
  expect(shell("npm test", team)).toMatch(/3 passed, 0 failed.*exit 0\n$/s);

  for (const { language, text } of rest) {
    if (language !== "sh") {
      await writeFiles(team, { [/^(?:\/\/|#) (\S+)/.exec(text)[1]]: text });
      continue;
    }
    if (text.includes("bureau run") && !existsSync(join(team, ".bureau/dev.json"))) {
      const dev = startProgram(join(team, "node_modules/.bin/bureau"), ["dev", "--port", "0"], { cwd: team, env });
      onTestFinished(() => dev.stop());
      await eventually(() => existsSync(join(team, ".bureau/dev.json")), 300_000);
    }
    const expected = /^# (.*)$/m.exec(text)?.[1] ?? "";
    const commands = text.split("\n").filter((line) => line.startsWith("bureau"));
    const printed = shell(commands.map((line) => `node_modules/.bin/${line}`).join(" && "), team);
    expect(printed).toContain(expected);
    expect(printed).toMatch(expected.startsWith("Refused") ? /exit 1\n$/ : /exit 0\n$/);
  }
  expect(shell(`"${join(ROOT, "node_modules/.bin/tsc")}"`, team)).toBe("exit 0\n");
  expect(shell(`node -e 'Promise.all(["bureau/client", "bureau/testkit"].map((name) => import(name)))'`, team)).toBe(
    "exit 0\n",
  );
});

test.each(["support", "policy"])("the %s template comes whole from the package, and passes check", (template) => {
  const installed = join(home, "my-team/node_modules");
  const team = join(home, "my-team", template);
  expect(
    shell(`"${join(installed, ".bin/bureau")}" init ${template} --template ${template}`, join(home, "my-team")),
  ).toMatch(/exit 0\n$/);
  expect(readdirSync(team)).toEqual(
    expect.arrayContaining(readdirSync(join(ROOT, "examples", template)).filter((name) => !name.startsWith("."))),
  );
  expect(shell("npm install && npm run check", team)).toMatch(/exit 0\n$/);
});

test("the package installs into a bare project with only a registry, and does not start without models", async ({
  onTestFinished,
}) => {
  // Stands where the internet would be, for ONNX Runtime's install script.
  let asked = 0;
  const proxy = createServer((socket) => socket.destroy()).on("connection", () => asked++);
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const project = join(home, "bare");
  const { scripts, files, ...manifest } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  // Packed from a copy without `prepare`, which would build again under the other tests.
  await writeFiles(project, {
    "package.json": "{}",
    "stage/package.json": JSON.stringify({ ...manifest, files, scripts: { ...scripts, prepare: undefined } }),
  });
  for (const name of ["dist", "deploy/skip-gpu-download.cjs"])
    cpSync(join(ROOT, name), join(project, "stage", name), { recursive: true });
  const bare = {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !/onnxruntime|allow_scripts|keywords/i.test(name))),
    GLOBAL_AGENT_HTTP_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    BUREAU_MODELS_DIR: join(project, "no-models"),
  };
  const run = (line: string) => promisify(exec)(line, { cwd: project, env: bare });
  await run("npm install ./$(npm pack ./stage --silent)");
  await run(`node -e 'import("@huggingface/transformers").then(() => require("onnxruntime-node"))'`);
  expect(asked).toBe(0);
  await expect(run("node_modules/.bin/bureau dev --port 0")).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^MODEL_UNAVAILABLE: .*--keywords-only/m),
  });
});
