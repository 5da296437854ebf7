import { z } from "zod";
import { Appender, linesOf } from "../formats/appending.js";
import { digestOf } from "../formats/digest.js";
import { parseOrIgnore } from "../formats/schema.js";
import type { Work } from "../solve/attempt.js";
import type { LanguageModel } from "../solve/model.js";
import { type Call, callSchema, type ProgramRun, programRunSchema } from "../traces/generation.js";
import type { CodeFault } from "./recipe.js";

const lineSchema = z.union([
  z.object({ call: callSchema, model: z.string(), endpoint: z.string().optional() }),
  z.object({ run: programRunSchema }),
  z.object({ check: z.string(), fault: z.object({ block: z.int(), error: z.string() }).nullable() }),
]);

/**
 * Every call and every run of code, under a digest of all that decides it. A build keeps no other state: it starts
 * from the first problem each time, and finds here what is already done. So a changed option cannot mix in.
 */
export class Ledger {
  readonly calls = new Map<string, Call>();
  readonly runs = new Map<string, ProgramRun>();
  /** Where this model's calls were made. */
  readonly endpoints = new Set<string | undefined>();
  /** How many calls this run has added. */
  newCalls = 0;
  readonly #checks = new Map<string, CodeFault | null>();

  private constructor(
    private readonly appender: Appender,
    private readonly origin: { model: string; endpoint: string | undefined },
  ) {}

  static async open(path: string, { identity, endpoint }: LanguageModel): Promise<Ledger> {
    const model = digestOf(identity).slice(0, 16);
    const ledger = new Ledger(new Appender(path), { model, endpoint });
    for await (const text of linesOf(path)) {
      const line = parseOrIgnore(lineSchema, text);
      if (line === undefined) continue;
      if ("run" in line) ledger.runs.set(line.run.key, line.run);
      else if ("check" in line) ledger.#checks.set(line.check, line.fault);
      else if (line.model === model) {
        ledger.calls.set(line.call.key, line.call);
        ledger.endpoints.add(line.endpoint);
      }
    }
    return ledger;
  }

  /** Adds what is new in one solution's work. */
  async save(work: Work): Promise<void> {
    const calls = work.calls
      .filter(({ key }) => !this.calls.has(key))
      .map((call) => ({ ...call, ids: undefined }));
    const runs = work.runs.filter(({ key }) => !this.runs.has(key));
    if (calls.length + runs.length === 0) return;
    for (const call of calls) this.calls.set(call.key, call);
    for (const run of runs) this.runs.set(run.key, run);
    this.newCalls += calls.length;
    await this.appender.append([
      ...calls.map((call) => ({ ...this.origin, call })),
      ...runs.map((run) => ({ run })),
    ]);
  }

  /** Kept like a call, since a timeout may not come twice, and the error's words are in the next prompt. */
  async checked(conditions: unknown, run: () => Promise<CodeFault | null>): Promise<CodeFault | null> {
    const check = digestOf(conditions).slice(0, 32);
    const known = this.#checks.get(check);
    if (known !== undefined) return known;
    const fault = await run();
    await this.appender.append([{ check, fault }]);
    return fault;
  }
}
