import { createHash } from "node:crypto";
import { mkdir, open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codedError, isBureauError, messageOf } from "../../../contracts/errors/errors.js";
import { hashFile } from "../../chunks/digest.js";
import { type EncoderSpec, type OnProgress, pinOf } from "./spec.js";

export interface HubOptions {
  hfEndpoint?: string;
  hfToken?: string;
}

const FIRST_CONTACT_MS = 30_000;
const TRIES = 4;
const PROGRESS_STEP_BYTES = 4 << 20;

/** Downloads the files of one revision of one model, each checked against its checksum. */
export class HubDownload {
  private revision: string;
  private readonly base: string;

  constructor(
    private readonly spec: EncoderSpec,
    private readonly options: HubOptions,
    private readonly dir: string,
    private readonly onProgress: OnProgress,
  ) {
    this.revision = pinOf(spec).revision;
    this.base = options.hfEndpoint || "https://huggingface.co";
  }

  /** False when the model has no such file. */
  async fetch(file: string): Promise<boolean> {
    try {
      const { status, headers } = await this.request(file, {
        method: "HEAD",
        redirect: "manual",
        signal: AbortSignal.timeout(FIRST_CONTACT_MS),
      });
      if (status === 404) return false;
      if (status >= 400) throw new Error(`it answered ${status}`);
      // A branch may move between two files, so the rest come from the commit that the first came from.
      this.revision = headers.get("x-repo-commit") ?? this.revision;
      const path = join(this.dir, file);
      const bytes = await this.save(file, path, Number(headers.get("x-linked-size")) || undefined);
      const tag = (headers.get("x-linked-etag") ?? headers.get("etag"))?.replace(/^W\/|"/g, "");
      await this.verify(file, path, bytes, pinOf(this.spec).sha256[file] ?? tag ?? "");
      return true;
    } catch (error) {
      if (isBureauError(error)) throw error;
      const cause = messageOf((error instanceof Error && error.cause) || error);
      const host = URL.canParse(this.base) ? new URL(this.base).host : "HF_ENDPOINT";
      const message = `${this.spec.model} could not be downloaded from ${host}: ${cause}`;
      throw codedError("MODEL_UNAVAILABLE", message, { retryable: true, cause: error });
    }
  }

  /** A broken connection resumes where it stopped. */
  private async save(file: string, path: string, knownBytes: number | undefined): Promise<number> {
    await mkdir(dirname(path), { recursive: true });
    const output = await open(path, "ax");
    let bytes = 0;
    try {
      for (let attempt = 1; ; attempt++) {
        try {
          const response = await this.request(file, {}, bytes > 0 ? { range: `bytes=${bytes}-` } : {});
          if (!response.ok || !response.body) throw new Error(`it answered ${response.status}`);
          if (response.status !== 206) bytes = 0;
          await output.truncate(bytes);
          const totalBytes = knownBytes ?? (bytes + Number(response.headers.get("content-length")) || undefined);
          let reported = bytes;
          for await (const piece of response.body) {
            await output.appendFile(piece);
            bytes += piece.length;
            if (bytes - reported < PROGRESS_STEP_BYTES) continue;
            reported = bytes;
            this.onProgress({ model: this.spec.model, stage: "downloading", file, bytes, totalBytes });
          }
          this.onProgress({ model: this.spec.model, stage: "downloading", file, bytes, totalBytes: bytes });
          return bytes;
        } catch (error) {
          if (attempt === TRIES) throw error;
          await sleep(250 * attempt);
        }
      }
    } finally {
      await output.close();
    }
  }

  /** The hub tags a large file with its SHA-256, and a small one with its git hash. */
  private async verify(file: string, path: string, bytes: number, expected: string): Promise<void> {
    if (!/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(expected)) return;
    const hash = expected.length === 64 ? createHash("sha256") : createHash("sha1").update(`blob ${bytes}\0`);
    if ((await hashFile(path, hash)) === expected) return;
    throw codedError("MODEL_CORRUPT", `${file} of ${this.spec.model} does not match its checksum`);
  }

  private request(file: string, init: RequestInit, headers: Record<string, string> = {}): Promise<Response> {
    const { hfToken } = this.options;
    const url = `${this.base.replace(/\/$/, "")}/${this.spec.model}/resolve/${encodeURIComponent(this.revision)}/${file}`;
    const authorization = hfToken ? { authorization: `Bearer ${hfToken}` } : undefined;
    return fetch(url, { ...init, headers: { "accept-encoding": "identity", ...authorization, ...headers } });
  }
}
