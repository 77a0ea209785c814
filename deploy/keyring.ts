import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createSecrets } from "../bus/connection/credentials.js";
import { createNatsKey } from "../bus/connection/keys.js";
import type { ClientSecrets } from "../contracts/api/clients.js";

/** Readers see the old file or the new one, and only its owner sees either. */
export function writePrivateJson(file: string, value: unknown): void {
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
  renameSync(draft, file);
}

/** A folder of secrets, a file for each identity, each made on first use. */
export class Keyring {
  constructor(readonly dir: string) {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
  }

  gateway(): string {
    return this.seed("gateway");
  }

  role(name: string): string {
    return this.seed(`role-${name}`);
  }

  client(name: string): ClientSecrets {
    return this.kept(`client-${name}`, createSecrets);
  }

  knownClient(name: string): ClientSecrets | undefined {
    return this.read(`client-${name}`);
  }

  saveClient(name: string, { token, natsSeed, natsName }: ClientSecrets): void {
    writePrivateJson(join(this.dir, `client-${name}.json`), { token, natsSeed, natsName });
  }

  get signingKeysFile(): string {
    return join(this.dir, "signing.json");
  }

  /** Adds a secret for signing the record. It takes force when the gateways rotate to it. */
  addSigningKey(): Buffer {
    const secret = randomBytes(32);
    const { secrets = [] } = this.read<{ secrets: string[] }>("signing") ?? {};
    writePrivateJson(this.signingKeysFile, { format: 1, secrets: [...secrets, secret.toString("hex")] });
    return secret;
  }

  /** The secret of this name, made by `create` the first time. */
  kept<T>(name: string, create: () => T): T {
    const secret = this.read<T>(name);
    if (secret) return secret;
    const created = create();
    writePrivateJson(join(this.dir, `${name}.json`), created);
    return created;
  }

  private seed(name: string): string {
    return this.kept(name, () => ({ natsSeed: createNatsKey().seed })).natsSeed;
  }

  private read<T>(name: string): T | undefined {
    const file = join(this.dir, `${name}.json`);
    return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
  }
}
