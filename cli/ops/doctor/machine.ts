import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { totalmem } from "node:os";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import semver from "semver";
import { messageOf } from "../../../contracts/errors/errors.js";
import type { KnowledgeRuntime, KnowledgeSettings } from "../../../contracts/knowledge/settings.js";
import { webhookProblems } from "../../../contracts/team/gateway-variables.js";
import { installedNatsServer, NATS_VERSION } from "../../../deploy/broker/nats-binary.js";
import { isolationIn } from "../../../deploy/dev/isolation.js";
import { diskOf } from "../../../gateway/health/storage.js";
import { localEncodersOf, requireLibrary } from "../../../knowledge/encoders/open.js";
import { findEncoder } from "../../../knowledge/encoders/weights/prepare.js";
import { openStore } from "../../../knowledge/stores/open.js";
import { loadTeam, type Team } from "../../../team/load.js";
import { ownStoreOf } from "../../../workers/start-role.js";
import { cacheDir, configOf, dataDirOf, knowledgeRuntime, variable } from "../../base/environment.js";
import { globalsOf } from "../../base/output.js";
import { type Finding, fault, warning, well } from "./finding.js";

const GB = 1024 ** 3;
const require = createRequire(import.meta.url);

function nodeFinding(): Finding {
  const wanted: string = require("bureau/package.json").engines.node;
  return semver.satisfies(process.version, wanted)
    ? well("node", process.version)
    : fault("node", `${process.version} is too old`, `Install Node ${wanted}.`);
}

async function brokerFinding(): Promise<Finding> {
  if (variable("NATS_URL")) return well("nats-server", "NATS_URL names your own, which `bureau dev` checks at start");
  const binary = await installedNatsServer({ path: variable("PATH") ?? "", env: process.env, cacheDir: cacheDir() });
  const fix = `\`bureau dev\` installs ${NATS_VERSION}, with Go or from GitHub. With neither, put nats-server on PATH.`;
  return binary ? well("nats-server", binary) : warning("nats-server", "not installed yet", fix);
}

async function roomFindings(dataDir: string): Promise<Finding[]> {
  let existing = dataDir;
  while (!existsSync(existing)) existing = dirname(existing);
  const disk = (await diskOf(existing)).freeBytes / GB;
  const memory = totalmem() / GB;
  return [
    disk < 2
      ? warning("disk", `${disk.toFixed(1)} GB free`, "Free some space, or give --data on another disk.")
      : well("disk", `${disk.toFixed(0)} GB free`),
    memory < 3.5
      ? warning("memory", `${memory.toFixed(1)} GB`, "Start with --keywords-only.")
      : well("memory", `${memory.toFixed(0)} GB`),
  ];
}

async function modelFinding(settings: KnowledgeSettings, runtime: KnowledgeRuntime): Promise<Finding> {
  if (runtime.keywordsOnly) return well("models", "none are used, as BUREAU_KEYWORDS_ONLY asks");
  try {
    requireLibrary();
  } catch (error) {
    return fault("models", messageOf(error), "Remove node_modules, and run `npm install`.");
  }
  const missing: string[] = [];
  for (const spec of localEncodersOf(settings)) if (!(await findEncoder(spec, runtime))) missing.push(spec.model);
  const fix = "Run `bureau models`. Set HF_ENDPOINT for a mirror, or BUREAU_MODELS_DIR for a local copy.";
  return missing.length > 0 ? warning("models", `not downloaded: ${missing.join(", ")}`, fix) : well("models", "ready");
}

async function isolationFinding(): Promise<Finding> {
  const found = await isolationIn(process.env).catch(messageOf);
  if (typeof found === "string") return fault("isolation", found, "Unset BUREAU_ISOLATION to get the best there is.");
  if (found.isolation === "namespaces")
    return well("isolation", "Linux namespaces hold each worker, and the programs that it starts");
  if (found.isolation === "container") return well("isolation", "the container, and a guard in each worker's process");
  return warning(
    "isolation",
    `only a guard in each worker's process (${found.reason})`,
    "To hold native add-ons and other programs too, allow user namespaces and install util-linux, or deploy in containers.",
  );
}

async function qdrantFindings({ qdrantUrl, qdrantApiKey }: KnowledgeRuntime): Promise<Finding[]> {
  if (!qdrantUrl) return [];
  const options = {
    headers: qdrantApiKey ? { "api-key": qdrantApiKey } : undefined,
    signal: AbortSignal.timeout(5000),
  };
  const status = await fetch(`${qdrantUrl.replace(/\/$/, "")}/collections`, options).then(
    ({ status }) => status,
    () => 0,
  );
  if (status === 200) return [well("qdrant", "answers")];
  const isRefused = status === 401 || status === 403;
  return [
    fault(
      "qdrant",
      isRefused ? "refuses the key" : "does not answer",
      `Check ${isRefused ? "QDRANT_API_KEY" : "QDRANT_URL"}.`,
    ),
  ];
}

async function storeFindings(team: Team, settings: KnowledgeSettings, runtime: KnowledgeRuntime): Promise<Finding[]> {
  const name = team.definition.store?.name;
  if (!name || runtime.embeddedOnly) return qdrantFindings(runtime);
  const ask = async (): Promise<Finding> => {
    const store = await openStore(settings, runtime, ownStoreOf(team.definition, runtime, process.env));
    await store.count("doctor", null).finally(() => store.close());
    return well("store", `${name} answers`);
  };
  const failed = (cause: unknown): Finding => fault("store", messageOf(cause), "Check its server and its secrets.");
  return [await Promise.race([ask().catch(failed), sleep(5000, failed(`${name} does not answer`), { ref: false })])];
}

function secretFindings({ manifest }: Team): Finding[] {
  const ofRoles = Object.entries(manifest.roles).flatMap(([name, { secrets }]) => {
    const missing = secrets.filter((secret) => process.env[secret] === undefined);
    return missing.length > 0
      ? warning("secrets", `role ${name} lacks ${missing.join(", ")}`, "Set them where its workers start.")
      : [];
  });
  const ofWebhooks = webhookProblems(manifest, process.env).map(({ client, problem }) =>
    warning("secrets", `the webhook of ${client}: ${problem}`, "Mend that where the gateway starts."),
  );
  return [...ofRoles, ...ofWebhooks];
}

export async function machineFindings(options: { config?: string }, command: Command): Promise<Finding[]> {
  const dataDir = dataDirOf(globalsOf(command));
  const findings = [nodeFinding(), await brokerFinding(), await isolationFinding(), ...(await roomFindings(dataDir))];
  const team = await loadTeam(configOf(options)).catch(messageOf);
  if (typeof team === "string") return [...findings, fault("team", team, "Mend it, and run `bureau check`.")];
  const runtime = knowledgeRuntime(dataDir);
  const ofKnowledge = team.knowledge
    ? [await modelFinding(team.knowledge, runtime), ...(await storeFindings(team, team.knowledge, runtime))]
    : [];
  return [...findings, well("team", team.manifest.name), ...secretFindings(team), ...ofKnowledge];
}
