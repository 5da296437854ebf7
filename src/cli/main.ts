import { CommanderError } from "commander";
import { codeOf, InputError, messageOf } from "../errors.js";
import { createProgram } from "./program.js";
import { TerminalProgress } from "./terminal.js";

/** System errors that come from the paths and disks that the user chose. */
const ADVICE: Partial<Record<string, string>> = {
  ENOSPC: "Free some space and run the command again; finished work is kept.",
  EDQUOT: "Free some space and run the command again; finished work is kept.",
  EACCES: "Check its permissions, or choose another path.",
  EPERM: "Check its permissions, or choose another path.",
  EROFS: "Choose another path.",
  ENOENT: "Check the path.",
  ENOTDIR: "A file is in the place of a folder; choose another path.",
  EEXIST: "A file is in the place of a folder; choose another path.",
  EISDIR: "A folder is in the place of a file; choose another path.",
};

/** Returns the exit code: 0 for success, 2 for a fault in the user's input, and 1 for one of ours. */
export async function main(argv: string[]): Promise<number> {
  const progress = new TerminalProgress();
  try {
    await createProgram(progress).parseAsync(argv);
    return 0;
  } catch (error) {
    // Commander has printed its own message.
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    const advice = ADVICE[codeOf(error) ?? ""];
    if (error instanceof InputError || advice !== undefined) {
      progress.note(`error: ${messageOf(error)}${advice === undefined ? "" : `. ${advice}`}`);
      return 2;
    }
    progress.note(
      `Stepscope failed, which is a bug:\n${(error instanceof Error && error.stack) || messageOf(error)}`,
    );
    return 1;
  }
}
