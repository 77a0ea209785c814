import type { Command } from "commander";
import { configOption, examples, port } from "../../base/arguments.js";
import { configOf, dataDirOf, logLevel, variable } from "../../base/environment.js";
import { globalsOf, print } from "../../base/output.js";
import { stopRequested } from "../../base/service.js";

interface Options {
  config?: string;
  port: number;
  natsPort: number;
  keywordsOnly?: boolean;
}

async function dev(options: Options, command: Command): Promise<void> {
  const { localSystem } = await import("./local-system.js");
  const dataDir = dataDirOf(globalsOf(command));
  const system = await localSystem({
    ...options,
    config: configOf(options),
    dataDir,
    natsUrl: variable("NATS_URL"),
    logLevel: logLevel(),
    keepsTypes: true,
  });
  const stopping = stopRequested();
  try {
    const started = await Promise.race([system.start(), stopping]);
    if (!started) return;
    const { url, natsUrl, clients } = started;
    const links = ["admin", "reviewer"].flatMap((name) =>
      clients[name] ? `  ${name.padEnd(8)}  ${url}/#token=${clients[name].token}` : [],
    );
    print(command, { url, natsUrl, dataDir }, () =>
      [
        `Bureau is ready.`,
        `  HTTP  ${url}`,
        `  NATS  ${natsUrl}`,
        `  Keys  ${dataDir}/dev.json`,
        "Sign in to the console as:",
        ...links,
        "Ctrl-C stops it.",
      ].join("\n"),
    );
    await stopping;
  } finally {
    await system.stop();
  }
}

export function registerDev(program: Command): void {
  program
    .command("dev")
    .description("Start a broker, a gateway and workers on this machine")
    .addOption(configOption())
    .option("--port <n>", "the gateway's port; 0 picks a free one", port, 7420)
    .option("--nats-port <n>", "the broker's port; 0 picks a free one", port, 0)
    .option("--keywords-only", "search without models")
    .addHelpText("after", examples("bureau dev", "bureau dev --config my-team --data /srv/bureau --port 0"))
    .action(dev);
}
