import { InputError } from "../errors.js";
import { openBubblewrap } from "./bubblewrap.js";
import type { Isolation } from "./launch.js";

/** This system's isolation. There is deliberately no way to run without one. */
export async function openIsolation(): Promise<Isolation> {
  switch (process.platform) {
    case "linux":
      return openBubblewrap();
    case "darwin":
      return (await import("./seatbelt.js")).seatbelt;
    default:
      throw new InputError(
        `Model-written code runs only in a sandbox, and Stepscope has none for ${process.platform}. ` +
          "Use Linux or macOS; on Windows, use WSL 2 with bubblewrap installed.",
      );
  }
}
