import { randomBytes } from "node:crypto";
import { afterMicrotasks } from "../connection/publish-batched.js";
import type { Published, Streams, Write } from "../connection/streams.js";

interface Waiting {
  write: Write;
  settle(published: Published | Promise<Published>): void;
}

/** An atomic batch costs the broker about as many flushes as this many single writes. */
const GROUP_MIN = 10;
/** The broker takes 1,000. */
const GROUP_MAX = 500;
/** A batch is written to disk twice, which for a message of this size costs more than the flush that it saves. */
const GROUPED_LENGTH_MAX = 32 * 1024;

/**
 * A lone broker flushes each message by itself, and an atomic batch as a whole.
 * So the commits that become ready while one group is being stored wait, and go as the next.
 */
export class GroupWriter {
  private readonly waiting: Waiting[] = [];
  private isWriting = false;

  constructor(private readonly bus: Pick<Streams, "publish" | "publishAtomically">) {}

  write(write: Write): Promise<Published> {
    if (write.data.length > GROUPED_LENGTH_MAX) return this.alone(write);
    if (!this.isWriting) {
      this.isWriting = true;
      afterMicrotasks(this.writeNext);
    }
    return new Promise((settle) => void this.waiting.push({ write, settle }));
  }

  private alone({ subject, data, lastSeq }: Write): Promise<Published> {
    return this.bus.publish(subject, data, { lastSeq });
  }

  private readonly writeNext = (): void => {
    const group = this.waiting.splice(0, GROUP_MAX);
    this.isWriting = group.length > 0;
    if (this.isWriting) void this.store(group).then(this.writeNext);
  };

  private async store(group: Waiting[]): Promise<unknown> {
    if (group.length >= GROUP_MIN) {
      const writes = group.map(({ write }) => write);
      try {
        const firstSeq = await this.bus.publishAtomically(randomBytes(6).toString("base64url"), writes);
        if (firstSeq !== undefined) {
          for (const [at, { settle }] of group.entries()) settle({ seq: firstSeq + at });
          return;
        }
      } catch (error) {
        for (const { settle } of group) settle(Promise.reject(error));
        return;
      }
    }
    // Also after a refusal. One stale run refuses a whole batch, and the broker does not say which.
    const written = group.map(({ write, settle }) => {
      const published = this.alone(write);
      settle(published);
      return published;
    });
    return Promise.allSettled(written);
  }
}
