import { execFile, spawnSync } from "node:child_process";
import { existsSync, statfsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);
/**
 * Writes a file, and at once calls EXT4_IOC_SHUTDOWN with EXT4_GOING_FLAGS_NOLOGFLUSH. No further write then reaches
 * the device, not even the journal's. Node has no ioctl.
 */
const SHUT_DOWN = `
import fcntl, os, struct, sys
file = os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT)
os.write(file, sys.argv[2].encode())
fcntl.ioctl(file, 0x8004587D, struct.pack("I", 2))`;

/** What this machine lacks for disks of our own. */
export function missingForDisks() {
  if (process.platform !== "linux") return ["Linux"];
  const lacks = (program) => spawnSync(program, ["--version"]).error;
  return [
    process.getuid() !== 0 && "root",
    !existsSync("/dev/loop-control") && "loop devices",
    ...["mkfs.ext4", "mount", "unshare", "fallocate", "python3"].filter(lacks),
  ].filter(Boolean);
}

/** An ext4 file system in a sparse image, mounted at `dir`. */
export class Disk {
  #isMounted = false;

  constructor(dir) {
    this.dir = dir;
    this.image = `${dir}.img`;
    this.filler = join(dir, "filler");
  }

  async create(megabytes) {
    await mkdir(this.dir);
    await run("mkfs.ext4", ["-q", "-m", "0", "-E", "lazy_journal_init=1", this.image, `${megabytes}M`]);
    await this.mount();
  }

  /** The image keeps whatever reached it, as a disk with a battery does, so it needs no barriers. */
  async mount() {
    await run("mount", ["-o", "loop,nobarrier,noinit_itable", this.image, this.dir]);
    this.#isMounted = true;
  }

  /** This also frees the loop device. */
  async unmount() {
    if (this.#isMounted) await run("umount", [this.dir]);
    this.#isMounted = false;
  }

  async sync() {
    await run("sync", ["--file-system", this.dir]);
  }

  /** Drops what was not synced. Two files, of which one is, will show whether it did. */
  async cutPower() {
    this.mark = String(performance.now());
    await writeFile(join(this.dir, "synced"), this.mark, { flush: true });
    await run("python3", ["-S", "-c", SHUT_DOWN, join(this.dir, "unsynced"), this.mark]);
  }

  /** Mounts it again once its users are dead. Says whether the synced file stayed and the other went. */
  async restorePower() {
    await this.unmount();
    await this.mount();
    const isKept = async (name) => (await readFile(join(this.dir, name), "utf8").catch(() => "")) === this.mark;
    return (await isKept("synced")) && !(await isKept("unsynced"));
  }

  /** Takes what is free. Its users free some too, so call it again and again. */
  async fill() {
    const { bavail, bsize } = statfsSync(this.dir);
    await mkdir(this.filler).catch(() => {});
    if (bavail > 0)
      await run("fallocate", ["-l", String(bavail * bsize), join(this.filler, String(performance.now()))]).catch(
        () => {},
      );
  }

  async makeRoom() {
    await rm(this.filler, { recursive: true, force: true });
    // Freed blocks can be used only once the journal has them.
    await this.sync();
  }
}
