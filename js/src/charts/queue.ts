/** Does one job at a time, with a rest after each. A waiting job gives way to a later one with the same key. */
export class Queue {
  private readonly waiting = new Map<string, () => Promise<unknown>>();
  private isWorking = false;

  constructor(
    private readonly rest = 0,
    private readonly onIdle = () => {},
  ) {}

  get isIdle(): boolean {
    return !this.isWorking;
  }

  add(job: () => Promise<unknown>, key = ""): void {
    this.waiting.set(key, job);
    if (!this.isWorking) void this.work();
  }

  private async work() {
    this.isWorking = true;
    for (const [key, job] of this.waiting) {
      this.waiting.delete(key);
      await job().catch((error) => reportError(error));
      if (this.rest) await new Promise((resolve) => setTimeout(resolve, this.rest));
    }
    this.isWorking = false;
    this.onIdle();
  }
}
