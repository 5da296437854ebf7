import { rm } from "node:fs/promises";
import { z } from "zod";
import { InputError } from "../errors.js";
import { Appender, linesOf } from "../formats/appending.js";
import { jsonLines, writeWhole } from "../formats/writing.js";
import { callSchema, programRunSchema } from "../traces/generation.js";

const savedSchema = z.looseObject({
  response: z.string().optional(),
  truncated: z.boolean().optional(),
  generation: z.looseObject({
    key: z.string(),
    endpoint: z.string().optional(),
    calls: z.array(callSchema),
    runs: z.array(programRunSchema).optional(),
  }),
});

/** A record that an earlier run wrote. One without a response was skipped, or is still under way. */
export type Saved = z.output<typeof savedSchema>;

/**
 * Replies are appended to a journal as they come, and the output is written only when all are in, so that
 * nothing is paid for twice and no unfinished file can pass for a finished one.
 */
export class Journal {
  readonly #path: string;
  readonly #appender: Appender;

  constructor(private readonly out: string) {
    this.#path = `${out}.journal`;
    this.#appender = new Appender(this.#path);
  }

  /** From the output, then from the journal. */
  async read(advice = "Choose another --out."): Promise<Saved[]> {
    const foreign = (path: string): InputError =>
      new InputError(`${path} exists and was not written by generate. ${advice}`);
    const saved: Saved[] = [];
    for (const path of [this.out, this.#path]) {
      for await (const line of linesOf(path)) {
        const record = parse(line);
        if (record) saved.push(record);
        // A kill can tear a line of the journal.
        else if (path === this.out || !'{"id":'.startsWith(line.slice(0, 6))) throw foreign(path);
      }
    }
    return saved;
  }

  append(record: object): Promise<void> {
    return this.#appender.append([record]);
  }

  async finish(records: readonly object[]): Promise<void> {
    await writeWhole(this.out, jsonLines(records));
    await rm(this.#path, { force: true });
  }
}

function parse(line: string): Saved | undefined {
  try {
    const record: unknown = JSON.parse(line);
    // Not the schema's copy, whose keys are in another order: a resumed output would then differ from a fresh one.
    return savedSchema.safeParse(record).success ? (record as Saved) : undefined;
  } catch {
    return undefined;
  }
}
