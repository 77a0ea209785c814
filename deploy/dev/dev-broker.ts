import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { BrokerIdentities } from "../../bus/connection/accounts.js";
import { type Manifest, servingRoles } from "../../contracts/team/manifest.js";
import { canonical } from "../../contracts/values/canonical.js";
import { diskOf } from "../../gateway/health/storage.js";
import { identitiesOf } from "../apply.js";
import { type Broker, startBroker } from "../broker/broker.js";
import { checkExternalBroker } from "../broker/external.js";
import type { Keyring } from "../keyring.js";
import type { Supervisor } from "./supervisor.js";

const ROOM_POLL_MS = 500;

export interface DevBroker {
  url: string;
  /** Makes these the broker's accounts, where the launcher owns the broker. */
  admit(identities: BrokerIdentities): Promise<void>;
  /** Gives it this team's settings, where the launcher owns the broker. */
  follow(manifest: Manifest): Promise<void>;
}

export async function useExternalBroker(url: string, manifest: Manifest, keyring: Keyring): Promise<DevBroker> {
  const seeds = {
    gateway: keyring.gateway(),
    roles: Object.fromEntries(servingRoles(manifest).map((role) => [role, keyring.role(role)])),
    clients: Object.fromEntries(Object.keys(manifest.clients).map((name) => [name, keyring.client(name).natsSeed])),
  };
  await checkExternalBroker({ url, identities: identitiesOf(manifest, keyring), seeds });
  return { url, admit: async () => {}, follow: async () => {} };
}

interface OwnBroker {
  binary: string;
  env: NodeJS.ProcessEnv;
  dataDir: string;
  port: number;
  manifest: Manifest;
  keyring: Keyring;
}

/** A server that met a full disk writes again only after a restart, which the supervisor gives it. */
async function stopOnceItCanWrite(broker: Broker, dataDir: string, signal: AbortSignal): Promise<void> {
  await broker.stalled;
  while (!signal.aborted && !(await diskOf(dataDir).catch(() => undefined))?.hasRoom) await sleep(ROOM_POLL_MS);
  await broker.stop();
}

export async function runOwnBroker(supervisor: Supervisor, options: OwnBroker): Promise<DevBroker> {
  const { binary, env, dataDir, manifest, keyring } = options;
  // No client is let in until the record has said which are revoked.
  let identities = identitiesOf(manifest, keyring, []);
  let broker: Broker | undefined;
  // The server reads its fsync setting only at start, so a change restarts it.
  const follow = ({ settings }: Manifest): Promise<void> =>
    supervisor.keep("broker", settings.broker.fsync, async (signal) => {
      broker = await startBroker({
        binary,
        env,
        dir: join(dataDir, "broker"),
        port: broker?.port ?? options.port,
        identities,
        syncAlways: settings.broker.fsync === "always",
      });
      void stopOnceItCanWrite(broker, dataDir, signal);
      return broker;
    });
  await follow(manifest);
  return {
    url: broker?.url ?? "",
    follow,
    async admit(wanted) {
      if (canonical(wanted) === canonical(identities)) return;
      await broker?.reload(wanted);
      identities = wanted;
    },
  };
}
