import { availableParallelism } from "node:os";
import { validate } from "../formats/schema.js";
import { type Progress, silent } from "../progress.js";
import { openEnvironment } from "./environment.js";
import { openIsolation } from "./isolation.js";
import { limitsOf } from "./limits.js";
import { type SandboxOptions, sandboxOptionsSchema } from "./options.js";
import { Session } from "./session.js";
import { Worker } from "./worker.js";

/** Runs untrusted Python on a pool of warm workers, each of which starts when it is first needed. */
export class Sandbox {
  readonly #workers: readonly Worker[];
  readonly #idle: Worker[];
  readonly #waiting: ((worker: Worker) => void)[] = [];

  private constructor(workers: Worker[]) {
    this.#workers = workers;
    this.#idle = [...workers];
  }

  /** Refuses where the system has no isolation, and installs the pinned packages on first use. */
  static async open(options: SandboxOptions = {}, progress: Progress = silent): Promise<Sandbox> {
    const settings = validate(sandboxOptionsSchema, options, "sandbox");
    const limits = limitsOf(settings);
    const isolate = await openIsolation();
    const environment = await openEnvironment(progress);
    const length = settings.workers ?? availableParallelism();
    return new Sandbox(Array.from({ length }, () => new Worker(() => isolate(environment, limits), limits)));
  }

  /** How many sessions run at once. */
  get size(): number {
    return this.#workers.length;
  }

  /** Waits for a free worker, and lends it to `work` as a new session, which ends when `work` does. */
  async session<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const worker = this.#idle.pop() ?? (await new Promise<Worker>((resolve) => this.#waiting.push(resolve)));
    const session = new Session(worker);
    try {
      return await work(session);
    } finally {
      await session.close();
      const next = this.#waiting.shift();
      if (next) next(worker);
      else this.#idle.push(worker);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.close()));
  }
}
