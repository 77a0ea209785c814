/** How far the log went a while ago. A place up to there has had its time to be heard of. */
export class Horizon {
  private readonly ends: Array<{ seq: number; at: number }> = [];
  private passed = 0;

  constructor(private readonly patienceMs: number) {}

  get overdue(): number {
    const dueBy = performance.now() - this.patienceMs;
    for (let [end] = this.ends; end && end.at <= dueBy; [end] = this.ends) {
      this.passed = end.seq;
      this.ends.shift();
    }
    return this.passed;
  }

  note(seq: number): void {
    if (seq > (this.ends.at(-1)?.seq ?? this.passed)) this.ends.push({ seq, at: performance.now() });
  }
}
