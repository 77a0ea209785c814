import type { Blobs } from "../../bus/blobs/blobs.js";
import { codedError } from "../../contracts/errors/errors.js";
import { blobsIn } from "../../contracts/values/json.js";
import type { BlobRef } from "../../contracts/values/primitives.js";

/** Hook: whether a client may name a file that it did not upload. */
export type LendsFile = (client: string, name: string) => Promise<boolean>;

/** The files that clients upload, and name in their requests. */
export class ClientFiles {
  constructor(
    private readonly blobs: Blobs,
    private readonly lends: LendsFile,
  ) {}

  put(client: string, bytes: Uint8Array): Promise<BlobRef> {
    return this.blobs.put(bytes, `client-${client}`);
  }

  async check(client: string, value: unknown): Promise<void> {
    for (const name of blobsIn(value)) {
      if ((await this.blobs.isOwnedBy(name, `client-${client}`)) || (await this.lends(client, name))) continue;
      throw codedError("FILE_NOT_FOUND", "The request names a file that this client has not uploaded.");
    }
  }
}
