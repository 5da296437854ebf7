import { AsyncLocalStorage } from "node:async_hooks";
import { utimes } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf, InputError } from "../errors.js";

/** The file by which the current run keeps others out: see `alone`. */
const held = new AsyncLocalStorage<{ mark?: string }>();

/** All that `work` writes is then subject to `checkMark`. */
export async function underMark<Result>(mark: string, work: () => Promise<Result>): Promise<Result> {
  const run: { mark?: string } = { mark };
  try {
    return await held.run(run, work);
  } finally {
    run.mark = undefined;
  }
}

/** Stops a run that another has taken for dead. The mark is touched, so that no one does so during the write. */
export async function checkMark(): Promise<void> {
  const mark = held.getStore()?.mark;
  if (mark === undefined) return;
  await utimes(mark, new Date(), new Date()).catch((error: unknown) => {
    if (!isGone(error)) return;
    throw new InputError(
      `This run has stopped: another took over ${dirname(mark)} while it was suspended, or that folder was moved. ` +
        "Run the command again once no other is writing there; finished work is kept.",
    );
  });
}

export function isGone(error: unknown): boolean {
  return codeOf(error) === "ENOENT" || codeOf(error) === "ESTALE";
}
