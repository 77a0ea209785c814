import { statfs } from "node:fs/promises";
import { writeErrorOf } from "../../bus/connection/servers.js";
import type { Streams } from "../../bus/connection/streams.js";
import { type BureauError, codedError, hasCode } from "../../contracts/errors/errors.js";

export interface StorageFacts {
  /** What one replica of the broker may store. The broker tells an account only of its own limit. */
  limitBytes?: number;
  /** A folder on the broker's disk, where the two share a machine. */
  dir?: string;
}

/** The rest is kept for runs that are already open. */
const NEARLY_FULL = 0.9;
/** Of a disk that others fill too: a twentieth, and no more than this. */
const RESERVE_BYTES_MAX = 256 * 1024 * 1024;
/** Less than one large message. */
const NO_ROOM_BYTES = 512 * 1024;
const HEALTH_MS = 1000;

interface Disk {
  sizeBytes: number;
  freeBytes: number;
  hasRoom: boolean;
}

function storageFull(message: string): BureauError {
  return codedError("STORAGE_FULL", message, { details: { retryAfter: 60 } });
}

export async function diskOf(dir: string): Promise<Disk> {
  const { blocks, bavail, bsize } = await statfs(dir);
  const [sizeBytes, freeBytes] = [blocks * bsize, bavail * bsize];
  return { sizeBytes, freeBytes, hasRoom: freeBytes > Math.min(RESERVE_BYTES_MAX, sizeBytes / 20) };
}

/** How full the broker's disk is, and whether the broker can write to it. */
export class Storage {
  usedBytes = 0;
  limitBytes: number | undefined;
  private disk: Disk | undefined;
  private writeError: string | undefined;
  private askedHealthAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly bus: Streams,
    private readonly stated: StorageFacts,
  ) {
    this.limitBytes = stated.limitBytes;
  }

  get isNearlyFull(): boolean {
    return this.disk?.hasRoom === false || this.usedBytes >= (this.limitBytes ?? Infinity) * NEARLY_FULL;
  }

  /** Why nothing can be stored. It names no path, since `/ready` needs no token. */
  get failure(): string | undefined {
    if (this.disk && this.disk.freeBytes < NO_ROOM_BYTES) return "The broker's disk is full.";
    const cause = this.writeError?.replace(/.*: /, "");
    return cause && `The broker has stopped writing (${cause}). Make room on its disk, and restart it.`;
  }

  check(): void {
    const nearly = "The broker's storage is nearly full, so nothing new is accepted. Open runs still finish.";
    const message = this.failure ?? (this.isNearlyFull && nearly);
    if (message) throw storageFull(message);
  }

  /** After a failed write, a lone broker may stop answering reads too. The caller is then told the cause. */
  readonly blame = (error: unknown): never => {
    throw this.failure && hasCode(error, "BROKER_UNAVAILABLE") ? storageFull(this.failure) : error;
  };

  /** `holder` is the server that has the log, which on a cluster need not be the one that the gateway is connected to. */
  async measure(replicas: number, holder: string | undefined): Promise<void> {
    if (this.stated.dir) this.disk = await diskOf(this.stated.dir);
    if (this.writeError || performance.now() > this.askedHealthAt + HEALTH_MS) {
      this.askedHealthAt = performance.now();
      // A cluster goes on without a server that cannot write, and counts it as down.
      this.writeError = replicas === 1 ? await writeErrorOf(this.bus.nc, holder) : undefined;
    }
    const { storage, limits } = await this.bus.manager.getAccountInfo();
    this.usedBytes = Math.round(storage / replicas);
    const ofAccount = limits.max_storage > 0 ? limits.max_storage / replicas : undefined;
    const ofDisk = this.disk && this.usedBytes + this.disk.freeBytes;
    const known = [this.stated.limitBytes ?? ofAccount, ofDisk].filter((limit) => limit !== undefined);
    this.limitBytes = known.length > 0 ? Math.min(...known) : undefined;
  }
}
