/** A time-out that stands still while any pause lasts. */
export class Countdown {
  private timer: NodeJS.Timeout | undefined;
  private resumedAt = 0;
  private pauses = 0;
  private isStopped = false;

  constructor(
    private leftMs: number,
    private readonly onExpiry: () => void,
  ) {
    this.resume();
  }

  async pausedFor<T>(wait: () => Promise<T>): Promise<T> {
    if (this.pauses++ === 0) {
      clearTimeout(this.timer);
      this.leftMs -= performance.now() - this.resumedAt;
    }
    try {
      return await wait();
    } finally {
      if (--this.pauses === 0 && !this.isStopped) this.resume();
    }
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  private resume(): void {
    this.resumedAt = performance.now();
    this.timer = setTimeout(this.onExpiry, Math.max(this.leftMs, 0));
  }
}
