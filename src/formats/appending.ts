import { appendFile, open } from "node:fs/promises";
import { codeOf } from "../errors.js";
import { writingTo } from "./unfinished.js";

/** Adds JSON lines to a file as work finishes, for a killed run to resume from. */
export class Appender {
  /** Long appends would interleave if not queued. */
  #queue = Promise.resolve();

  constructor(private readonly path: string) {}

  append(values: readonly object[]): Promise<void> {
    // The newline goes first, so that a line torn by a kill never runs into the next.
    const lines = values.map((value) => `\n${JSON.stringify(value)}`).join("");
    this.#queue = this.#queue.then(() =>
      writingTo(this.path, () => appendFile(this.path, lines, { flush: true })),
    );
    return this.#queue;
  }
}

/** The lines that are not blank; none if there is no such file. */
export async function* linesOf(path: string): AsyncIterable<string> {
  // Not looked for first: another run may finish, and remove it, in between.
  const file = await open(path).catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
  });
  try {
    for await (const line of file?.readLines() ?? []) if (line.trim() !== "") yield line;
  } finally {
    await file?.close();
  }
}
