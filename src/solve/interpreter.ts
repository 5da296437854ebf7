import type { Progress } from "../progress.js";
import { Sandbox } from "../sandbox/sandbox.js";
import type { Interpreter } from "./attempt.js";

/** The sandbox, as the methods use it. `timeout` is in seconds, for each program. */
export async function openInterpreter(
  timeout: number | undefined,
  progress: Progress,
): Promise<Interpreter & { close(): Promise<void> }> {
  const sandbox = await Sandbox.open({ timeout }, progress);
  return {
    identity: timeout,
    // Earlier programs run again, since a session that waited for the model would keep a worker from all other answers.
    run: (sources) =>
      sandbox.session(async (session) => {
        const outcomes = await Promise.all(sources.map((source) => session.run(source)));
        return outcomes[outcomes.length - 1];
      }),
    close: () => sandbox.close(),
  };
}
