/** Runs the jobs that share a key one after another. */
export class KeyedMutex {
  private readonly last = new Map<string, Promise<unknown>>();

  /** How many keys have a job under way. */
  get size(): number {
    return this.last.size;
  }

  run<T>(key: string, job: () => Promise<T>): Promise<T> {
    const result = this.last.get(key)?.then(job) ?? job();
    const release = (): void => {
      if (this.last.get(key) === finished) this.last.delete(key);
    };
    const finished = result.then(release, release);
    this.last.set(key, finished);
    return result;
  }
}
