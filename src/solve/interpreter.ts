import type { Progress } from "../progress.js";
import { Sandbox } from "../sandbox/sandbox.js";
import type { Interpreter } from "./attempt.js";

export interface BlockRunner {
  /** Runs blocks in one namespace until one fails, which is counted from 1. */
  firstFault(sources: readonly string[]): Promise<{ block: number; error: string } | null>;
}

/** The sandbox, as the methods use it. `timeout` is in seconds, for each program. */
export async function openInterpreter(
  timeout: number | undefined,
  progress: Progress,
): Promise<Interpreter & BlockRunner & { close(): Promise<void> }> {
  const sandbox = await Sandbox.open({ timeout }, progress);
  return {
    identity: timeout,
    // Earlier programs run again, since a session that waited for the model would keep a worker from all other answers.
    run: (sources) =>
      sandbox.session(async (session) => {
        const outcomes = await Promise.all(sources.map((source) => session.run(source)));
        return outcomes[outcomes.length - 1];
      }),
    firstFault: (sources) =>
      sandbox.session(async (session) => {
        for (const [index, source] of sources.entries()) {
          const { error } = await session.run(source);
          if (error !== null) return { block: index + 1, error };
        }
        return null;
      }),
    close: () => sandbox.close(),
  };
}
