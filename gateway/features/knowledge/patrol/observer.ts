import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import { isWithinAny } from "../../../../contracts/values/paths.js";
import { roleOf } from "../../../../engine/registry.js";
import type { Observation } from "../../../../knowledge/health/diagnosis.js";
import { type KnownHashes, SourceFolders } from "../../../../knowledge/health/source-folders.js";
import type { PatrolParts } from "./patrol-parts.js";
import { pinsOf } from "./pins.js";

const DOCUMENTS_AT_ONCE = 8;
/** Between these readings, a routine patrol only asks whether the store still has a file. */
const READ_AGAIN_MS = 3_600_000;
/** A file that two uploads store at once is briefly in pieces, so what seems lost gets a second look. */
const SECOND_LOOK_MS = 1000;

interface Observed {
  observations: Observation[];
  /** Registered knowledge paths whose folder this gateway cannot name. */
  unresolved: string[];
}

/** Looks at source files, the catalog, stored files and roles. It remembers what it has read, to spare the disks. */
export class Observer {
  private readonly hashes: KnownHashes = new Map();
  private readonly readWhole = new Set<string>();
  private forgottenAt = Date.now();

  constructor(
    private readonly parts: Pick<PatrolParts, "catalog" | "control" | "events">,
    private readonly teamDir: string | undefined,
  ) {}

  async observe(damaged: ReadonlySet<string>, isThorough: boolean, signal: AbortSignal): Promise<Observed> {
    const { catalog, control } = this.parts;
    const { manifest } = control.team;
    if (isThorough || Date.now() > this.forgottenAt + READ_AGAIN_MS) this.forget();
    await catalog.refresh();
    const pins = pinsOf(manifest);
    const folders = new SourceFolders(manifest.settings.patrol.folders, this.teamDir, this.hashes);
    const entries = new Map(catalog.live().map((entry) => [entry.path, entry]));

    const look = async (path: string): Promise<Observation> => {
      const entry = entries.get(path);
      const pin = pins.get(path);
      const mayRead = (role: string): boolean => isWithinAny(path, roleOf(manifest, role)?.knowledge.read ?? []);
      return {
        path,
        entry,
        pin,
        source: await folders.stateOf(path),
        isStored: await this.isStored(pin ?? entry?.original.$blob ?? ""),
        isParsedStored: !entry || (await this.isStored(entry.parsed.$blob)),
        isIndexed: !damaged.has(path),
        missingRoles: entry?.requiredRoles.filter((role) => !mayRead(role)) ?? [],
      };
    };
    const lookAt = (paths: string[]): Promise<Observation[]> =>
      pMap(paths, look, { concurrency: DOCUMENTS_AT_ONCE, signal });
    const first = await lookAt([...new Set([...entries.keys(), ...pins.keys()])].sort());
    const isDoubtful = ({ entry, isStored, isParsedStored }: Observation): boolean =>
      entry !== undefined && entry.state !== "quarantined" && !(isStored && isParsedStored);
    const doubtful = first.filter(isDoubtful).map(({ path }) => path);
    if (doubtful.length > 0) await sleep(SECOND_LOOK_MS, undefined, { signal });
    const second = new Map((await lookAt(doubtful)).map((seen) => [seen.path, seen]));
    return { observations: first.map((seen) => second.get(seen.path) ?? seen), unresolved: folders.unresolved };
  }

  private forget(): void {
    this.hashes.clear();
    this.readWhole.clear();
    this.forgottenAt = Date.now();
  }

  private async isStored(blob: string): Promise<boolean> {
    const isHeld = await this.parts.events.blobs.holds(blob, !this.readWhole.has(blob));
    if (isHeld) this.readWhole.add(blob);
    else this.readWhole.delete(blob);
    return isHeld;
  }
}
