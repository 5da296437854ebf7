import { setImmediate } from "node:timers/promises";
import { InputError } from "../errors.js";
import type { Random } from "../numerics/random.js";
import type { Decoder } from "./decoder.js";
import type { Sequence } from "./embedder.js";
import { chooseToken, type Sampling } from "./sampler.js";

export interface Job extends Sampling {
  prompt: Sequence;
  /** The most tokens to add; at least 1. */
  limit: number;
  random: Random;
  /** Asked after each token, with all that have been added. */
  isFinished(added: readonly number[]): Promise<boolean>;
}

export interface Outcome {
  added: number[];
  /** False where the limit ended it. */
  finished: boolean;
}

interface Entry {
  job: Job;
  added: number[];
  resolve(outcome: Outcome): void;
  reject(error: unknown): void;
}

/** Decodes jobs together, and gives a finished job's row to the next that waits. */
export class Scheduler {
  readonly #waiting: Entry[] = [];
  /** Alongside the decoder's rows. */
  readonly #active: Entry[] = [];
  #running: Promise<void> | undefined;
  #failure: { error: unknown } | undefined;

  constructor(
    private readonly decoder: Decoder,
    private readonly batchSize: number,
  ) {}

  decode(job: Job): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ job, added: [], resolve, reject });
      this.#running ??= this.#run();
    });
  }

  /** Abandons the jobs that are left, and frees the model. */
  async close(): Promise<void> {
    this.#failure ??= { error: new Error("The model is closed.") };
    await this.#running;
    await this.decoder.release();
  }

  async #run(): Promise<void> {
    // Jobs that arrive together start together.
    await setImmediate();
    try {
      while (!this.#failure && this.#waiting.length + this.#active.length > 0) {
        await (this.#canAdmit() ? this.#admit() : this.#step());
      }
    } catch (error) {
      this.#failure = { error };
    }
    for (const entry of [...this.#active.splice(0), ...this.#waiting.splice(0)])
      entry.reject(this.#failure?.error);
    this.#running = undefined;
  }

  #canAdmit(): boolean {
    return this.#waiting.length > 0 && this.#active.length < this.#room();
  }

  /** The most rows: no more than would fit, were each to run to its limit. */
  #room(): number {
    const longest = Math.max(
      ...[...this.#active, this.#waiting[0]].map(({ job }) => job.prompt.ids.length + job.limit),
    );
    return Math.max(1, Math.min(this.batchSize, this.decoder.rowsThatFit(longest)));
  }

  async #admit(): Promise<void> {
    const room = Math.min(this.#room(), this.#active.length + this.#waiting.length);
    const row = this.#active.push(...this.#waiting.splice(0, 1)) - 1;
    await this.#extend(row, await this.decoder.admit(this.#active[row].job.prompt, room));
  }

  async #step(): Promise<void> {
    const logits = await this.decoder.step(this.#active.map(({ added }) => added[added.length - 1]));
    // Backwards, since the last row takes the place of one that finishes.
    for (let row = logits.length - 1; row >= 0; row--) await this.#extend(row, logits[row]);
  }

  async #extend(row: number, logits: Float32Array): Promise<void> {
    const entry = this.#active[row];
    const { job, added } = entry;
    const token = chooseToken(logits, job, job.random);
    if (token < 0)
      throw new InputError(
        "The model gave non-finite logits, so the run has stopped. Its weights may hold NaN.",
      );
    added.push(token);
    const finished = await job.isFinished(added);
    if (!finished && added.length < job.limit) return;
    this.decoder.remove(row);
    this.#active[row] = this.#active[this.#active.length - 1];
    this.#active.pop();
    entry.resolve({ added, finished });
  }
}
