import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findNatsServer, NATS_VERSION } from "../../deploy/broker/nats-binary.js";

const name = `nats-server-v${NATS_VERSION}-${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
const reporting = (version: string) => `echo "nats-server: v${version}"`;

/** Shell scripts stand in for nats-server and Go, and a local server for the site of the releases. */
async function machine() {
  const dir = await mkdtemp(join(tmpdir(), "bureau-binary-"));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  const program = async (path: string, body: string) => {
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await writeFile(join(dir, path), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    return join(dir, path);
  };
  const release = await program(`${name}/nats-server`, reporting(NATS_VERSION));
  const archive = execFileSync("tar", ["-czf", "-", name], { cwd: dir });
  const sums = `${"0".repeat(64)}  other.zip\n${createHash("sha256").update(archive).digest("hex")}  ${name}.tar.gz\n`;
  const files: Record<string, string | Buffer> = { SHA256SUMS: sums, [`${name}.tar.gz`]: archive };
  const requests: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    requests.push(url);
    response.writeHead(files[basename(url)] ? 200 : 404).end(files[basename(url)]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const progress: string[] = [];
  const find = (...folders: string[]) =>
    findNatsServer({
      path: folders.map((folder) => join(dir, folder)).join(delimiter),
      cacheDir: join(dir, "cache"),
      env: { PATH: process.env.PATH },
      onProgress: (message) => progress.push(message),
      releasesUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    });
  const cached = join(dir, "cache", `nats-server-${NATS_VERSION}`, "nats-server");
  return { program, release, files, requests, progress, find, cached };
}

test("a suitable server on PATH wins, also behind an old or a broken one", async () => {
  const { program, find, requests } = await machine();
  await program("old/nats-server", reporting("2.9.10"));
  await program("broken/nats-server", "exit 1");
  const suitable = await program("new/nats-server", reporting("2.12.0"));
  expect(await find("absent", "old", "broken", "new")).toBe(suitable);
  expect(requests).toEqual([]);
});

test("Go builds the pinned release where it is present", async () => {
  const { program, release, find, requests, cached } = await machine();
  const install = `install github.com/nats-io/nats-server/v2@v${NATS_VERSION}`;
  await program("bin/go", `case "$*" in version) echo go;; "${install}") cp "${release}" "$GOBIN";; *) exit 1;; esac`);
  expect(await find("bin")).toBe(cached);
  expect(requests).toEqual([]);
});

test("when Go fails, it says why and takes the archive", async () => {
  const { program, find, progress, cached } = await machine();
  await program("bin/go", '[ "$1" = version ] && echo go && exit; echo "needs a newer Go" >&2; exit 1');
  expect(await find("bin")).toBe(cached);
  expect(progress.join()).toContain("needs a newer Go");
});

test("callers at once share one download, later ones use the cache, and a damaged copy is replaced", async () => {
  const { find, requests, cached } = await machine();
  expect(await Promise.all([find(), find(), find()])).toEqual([cached, cached, cached]);
  await find();
  expect(requests).toEqual([`/v${NATS_VERSION}/SHA256SUMS`, `/v${NATS_VERSION}/${name}.tar.gz`]);
  await writeFile(cached, "");
  expect(execFileSync(await find()).toString()).toContain(NATS_VERSION);
  expect(await readdir(dirname(cached))).toEqual(["nats-server"]);
});

test.each([
  [`${name}.tar.gz`, "altered", "NATS_CHECKSUM_MISMATCH", "does not match"],
  [`${name}.tar.gz`, "", "NATS_INSTALL_FAILED", "answered 404"],
  ["SHA256SUMS", "<html>", "NATS_INSTALL_FAILED", "no checksum"],
])("%s served as %j installs nothing, and the error names the way out", async (file, content, code, reason) => {
  const { find, files, cached } = await machine();
  files[file] = content;
  await expect(find()).rejects.toMatchObject({ code, message: expect.stringMatching(`${reason}.*\\n.*NATS_URL`) });
  expect(await readdir(dirname(cached))).toEqual([]);
});
