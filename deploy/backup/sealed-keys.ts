import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from "node:crypto";
import { mkdir, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

const CIPHER = "aes-256-gcm";
const SALT_BYTES = 16;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SCRYPT = { N: 2 ** 17, r: 8, p: 1, maxmem: 256 * 1024 * 1024 };

function keyOf(passphrase: string, salt: Buffer): Buffer {
  return scryptSync(passphrase.normalize("NFC"), salt, 32, SCRYPT);
}

/** A folder's files as the salt, the nonce, the tag and the ciphertext, in that order. */
export async function sealFolder(dir: string, passphrase: string): Promise<Buffer> {
  const files: Record<string, string> = {};
  for (const name of await readdir(dir, { recursive: true })) {
    const file = join(dir, name);
    if ((await stat(file)).isFile()) files[name.replaceAll("\\", "/")] = await readFile(file, "base64");
  }
  const [salt, nonce] = [randomBytes(SALT_BYTES), randomBytes(NONCE_BYTES)];
  const cipher = createCipheriv(CIPHER, keyOf(passphrase, salt), nonce);
  const sealed = Buffer.concat([cipher.update(JSON.stringify(files)), cipher.final()]);
  return Buffer.concat([salt, nonce, cipher.getAuthTag(), sealed]);
}

/** False, with nothing written, when it is not the passphrase that sealed them. */
export async function unsealFolder(sealed: Buffer, passphrase: string, dir: string): Promise<boolean> {
  const [nonceEnd, tagEnd] = [SALT_BYTES + NONCE_BYTES, SALT_BYTES + NONCE_BYTES + TAG_BYTES];
  const key = keyOf(passphrase, sealed.subarray(0, SALT_BYTES));
  const decipher = createDecipheriv(CIPHER, key, sealed.subarray(SALT_BYTES, nonceEnd));
  const text = decipher.setAuthTag(sealed.subarray(nonceEnd, tagEnd)).update(sealed.subarray(tagEnd));
  try {
    decipher.final();
  } catch {
    return false;
  }
  for (const [name, content] of Object.entries<string>(JSON.parse(text.toString()))) {
    await mkdir(dirname(join(dir, name)), { recursive: true, mode: 0o700 });
    await writeFile(join(dir, name), content, { encoding: "base64", mode: 0o600 });
  }
  return true;
}

/** The passphrase that a user's backups have when none is given. Nothing if the file cannot be read. */
export async function keptPassphrase(file: string): Promise<string | undefined> {
  return (await readFile(file, "utf8").catch(() => "")).trim() || undefined;
}

/** Makes it on first use. Nothing where the user has no folder to keep it in, as in a container. */
export async function ensurePassphrase(file: string): Promise<string | undefined> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 })
    .then(() => writeFile(file, `${randomBytes(32).toString("base64url")}\n`, { flag: "wx", mode: 0o600, flush: true }))
    .catch(() => {});
  return keptPassphrase(file);
}
