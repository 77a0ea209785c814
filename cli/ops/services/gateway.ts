import { join } from "node:path";
import { type Command, Option } from "commander";
import { configOption, port } from "../../base/arguments.js";
import {
  dataDirOf,
  logLevel,
  requiredVariable,
  siteOfGateway,
  storageBytes,
  teamDirOf,
  trustedProxies,
  variable,
} from "../../base/environment.js";
import { globalsOf } from "../../base/output.js";
import { runService } from "../../base/service.js";
import { tracerFor } from "./tracer.js";

interface Options {
  config?: string;
  host: string;
  port: number;
  signingKeys?: string;
  archive?: string;
  restoring?: boolean;
}

async function gateway(options: Options, command: Command): Promise<void> {
  const teamDir = teamDirOf(options);
  await runService(async () => {
    const [{ startGateway }, { loadPolicyFunctions }, { createLogger }] = await Promise.all([
      import("../../../gateway/gateway.js"),
      import("../../../team/source/modules.js"),
      import("../../../telemetry/log.js"),
    ]);
    const log = createLogger("gateway", logLevel());
    const site = siteOfGateway();
    if (site.fixedTime) log.warn({ fixedTime: new Date(site.fixedTime) }, "Policies and validity see a fixed time");
    const started = await startGateway({
      natsUrl: requiredVariable("NATS_URL", "the broker's address"),
      seed: requiredVariable("BUREAU_NATS_SEED", "the gateway's NATS seed"),
      host: options.host,
      port: options.port,
      dataDir: join(dataDirOf(globalsOf(command)), "gateway"),
      signingKeysFile: options.signingKeys,
      archiveDir: options.archive,
      isRestoring: options.restoring,
      site,
      trustedProxies: trustedProxies(),
      secrets: process.env as Record<string, string>,
      teamDir,
      loadPolicyFunctions: () => loadPolicyFunctions(teamDir),
      storage: { limitBytes: storageBytes(), dir: variable("BUREAU_STORAGE_DIR") },
      log,
      tracer: await tracerFor("bureau-gateway"),
    });
    log.info({ url: started.url }, "The gateway is ready");
    return started;
  });
}

export function registerGateway(program: Command): void {
  program
    .command("gateway")
    .description("Run one gateway, with NATS_URL and BUREAU_NATS_SEED")
    .addOption(configOption())
    .option("--host <address>", "where to listen", "127.0.0.1")
    .option("--port <n>", "0 picks a free one", port, 7420)
    .option("--signing-keys <file>", "the keys that sign the record (default: one derived from the NATS seed)")
    .addOption(new Option("--restoring").hideHelp())
    .option("--archive <dir>", "where retention writes old runs. Without it, this gateway removes none")
    .action(gateway);
}
