import { InputError } from "../errors.js";
import { Channel } from "./channel.js";
import type { Launch } from "./launch.js";
import type { Limits } from "./limits.js";
import { type Report, reportReader } from "./outcome.js";

export interface Request {
  source: string;
  /** Counts from 1, for tracebacks. */
  block: number;
  result?: string;
}

const START_SECONDS = 120;
/** How long after a block's own limit the supervisor is given up on. */
const PATIENCE_SECONDS = 30;
/** JSON spells a byte in up to six. */
const ESCAPING = 6;

/** One warm Python, which runs one trace at a time and is started again if it ends. See python/worker. */
export class Worker {
  readonly #launch: () => Launch | Promise<Launch>;
  readonly #limits: Limits;
  readonly #readReport: (line: string | undefined) => Report;
  #channel: Channel | undefined;
  #isClosed = false;

  constructor(launch: () => Launch | Promise<Launch>, limits: Limits) {
    this.#launch = launch;
    this.#limits = limits;
    this.#readReport = reportReader(limits);
  }

  /** Ends the current trace's process, if there is one, and waits for a new one with an empty scratch folder. */
  async reset(): Promise<void> {
    this.#channel?.send(null);
    if (await this.#isReady(PATIENCE_SECONDS)) return;

    await this.#channel?.close();
    const launch = await this.#launch();
    this.#checkOpen();
    const { reply_bytes, output_bytes } = this.#limits;
    const channel = new Channel(launch, ESCAPING * (reply_bytes + 3 * output_bytes));
    this.#channel = channel;
    if (await this.#isReady(START_SECONDS)) return;

    await channel.close();
    this.#checkOpen();
    throw new InputError(
      `Python did not start in the sandbox. STEPSCOPE_PYTHON can name another. It said:\n${channel.complaint}`,
    );
  }

  async run(request: Request): Promise<Report> {
    this.#channel?.send(request);
    const line = await this.#channel?.receive(this.#limits.seconds + PATIENCE_SECONDS);
    this.#checkOpen();
    return this.#readReport(line);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#channel?.close();
  }

  async #isReady(seconds: number): Promise<boolean> {
    return (await this.#channel?.receive(seconds)) === JSON.stringify("ready");
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new Error("The sandbox is closed.");
  }
}
