import { afterAll, beforeAll } from "vitest";
import type { SandboxOptions } from "../../src/sandbox/options.js";
import { Sandbox } from "../../src/sandbox/sandbox.js";

/** One worker for a file's tests, so that each trace follows the last on it. Returns the runner of a trace. */
export function sharedSandbox(options: SandboxOptions = {}) {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await Sandbox.open({ ...options, workers: 1 });
  });
  afterAll(() => sandbox.close());
  return (...blocks: string[]) =>
    sandbox.session((session) => Promise.all(blocks.map((block) => session.run(block))));
}
