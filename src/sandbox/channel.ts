import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Launch } from "./launch.js";

const KEPT_COMPLAINT = 2000;

/** A worker's process, spoken to in lines of JSON. One that is too slow or says too much is killed. */
export class Channel {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines: AsyncIterator<string, undefined>;
  readonly #ended: Promise<void>;
  #unread = 0;
  #complaint = "";

  constructor({ command, args, clean }: Launch, longestLine: number) {
    // The path is only for finding the command; the isolation drops it.
    this.#child = spawn(command, args, { env: { PATH: process.env.PATH }, detached: true });
    this.#ended = new Promise((resolve) => this.#child.once("close", resolve)).then(clean);
    this.#child.on("error", (error) => (this.#complaint = error.message));
    // A worker's death is noticed when its next line is awaited.
    this.#child.stdin.on("error", () => undefined);
    this.#child.stderr.on("data", (chunk: Buffer) => {
      this.#complaint = (this.#complaint + chunk.toString()).slice(-KEPT_COMPLAINT);
    });
    this.#child.stdout.on("data", (chunk: Buffer) => {
      this.#unread += chunk.length;
      if (this.#unread > longestLine) this.#kill();
    });
    this.#lines = createInterface(this.#child.stdout)[Symbol.asyncIterator]();
  }

  /** The end of what the worker wrote to stderr. */
  get complaint(): string {
    return this.#complaint.trim();
  }

  send(message: unknown): void {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Undefined where the worker has ended. */
  async receive(seconds: number): Promise<string | undefined> {
    const timer = setTimeout(() => {
      this.#kill();
    }, seconds * 1000);
    try {
      return (await this.#lines.next()).value;
    } finally {
      clearTimeout(timer);
      this.#unread = 0;
    }
  }

  async close(): Promise<void> {
    this.#kill();
    await this.#ended;
  }

  /** The whole process group, since macOS has no namespace that ends with its first process. */
  #kill(): void {
    const { pid, stdout } = this.#child;
    if (pid === undefined || stdout.closed) return;
    try {
      process.kill(-pid, "SIGKILL");
    } catch {
      // It has already ended.
    }
  }
}
