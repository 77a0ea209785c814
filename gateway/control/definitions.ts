import { LRUCache } from "lru-cache";
import type { Blobs } from "../../bus/blobs/blobs.js";
import { codedError } from "../../contracts/errors/errors.js";
import type { Manifest } from "../../contracts/team/manifest.js";

/** Teams by the hash of their manifest, which is also their name in the object store. */
export class Definitions {
  private readonly manifests: LRUCache<string, Manifest>;

  constructor(blobs: Blobs) {
    this.manifests = new LRUCache<string, Manifest>({
      max: 64,
      ignoreFetchAbort: true,
      async fetchMethod(hash): Promise<Manifest> {
        const manifest: Manifest = JSON.parse(new TextDecoder().decode(await blobs.get(hash)));
        if (manifest.format === 1) return manifest;
        throw codedError("FORMAT_UNKNOWN", `Team ${hash} has format ${manifest.format}. Upgrade Bureau.`);
      },
    });
  }

  async get(hash: string): Promise<Manifest> {
    return this.manifests.get(hash) ?? this.manifests.forceFetch(hash);
  }
}
