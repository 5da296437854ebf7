import type { Outcome } from "./outcome.js";
import type { Request, Worker } from "./worker.js";

/** One trace: blocks that run one after another, in one namespace and one scratch folder. */
export class Session {
  readonly #worker: Worker;
  /** The blocks that ran to their own end, with or without an error. */
  #finished: Request[] = [];
  #blocks = 0;
  #isAlive = false;
  #isClosed = false;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(worker: Worker) {
    this.#worker = worker;
  }

  /** Runs a block. Its value is that of the variable `result`, or by default of its last expression. */
  run(source: string, result?: string): Promise<Outcome> {
    if (this.#isClosed) return Promise.reject(new Error("The session is closed."));
    const request = { source, result, block: ++this.#blocks };
    const outcome = this.#queue.then(() => this.#run(request));
    this.#queue = outcome.catch(() => undefined);
    return outcome;
  }

  /** Refuses further blocks, and waits for those under way. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#queue;
  }

  async #run(request: Request): Promise<Outcome> {
    while (!this.#isAlive) await this.#restore();
    const { outcome, isAlive } = await this.#worker.run(request);
    this.#isAlive = isAlive;
    if (isAlive && outcome.limit === null) this.#finished.push(request);
    return outcome;
  }

  /** A new process gets the names and files of a dead one by running its finished blocks again. */
  async #restore(): Promise<void> {
    await this.#worker.reset();
    for (const [index, request] of this.#finished.entries()) {
      if (!(await this.#worker.run(request)).isAlive) {
        this.#finished.splice(index, 1);
        return;
      }
    }
    this.#isAlive = true;
  }
}
