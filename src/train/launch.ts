import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { z } from "zod";
import { InputError } from "../errors.js";
import { type TrainerEnvironment, trainerFile } from "./environment.js";

const EVENT = "stepscope: ";
const eventSchema = z.looseObject({ step: z.int().optional(), error: z.string().optional() });

export interface Launch {
  /** A file in python/trainers, and its arguments. */
  script: [string, ...string[]];
  /** The file that its output is added to. */
  log: string;
  /** Starts this many copies through torchrun. */
  processes?: number;
  onEvent?: (event: z.output<typeof eventSchema>) => void;
}

/** Runs a script to its end. It dies with this process, through the pipe on its standard input: see parent.py. */
export async function launch(
  { python, variables }: TrainerEnvironment,
  { script: [script, ...rest], log, processes, onEvent }: Launch,
): Promise<void> {
  const torchrun =
    processes === undefined
      ? []
      : [
          "-m",
          "torch.distributed.run",
          "--standalone",
          "--local-addr=127.0.0.1",
          `--nproc-per-node=${processes}`,
        ];
  const child = spawn(python, [...torchrun, trainerFile(script), ...rest], {
    env: variables,
    // So that `-m` finds no file of the user's in place of a package.
    cwd: trainerFile(""),
    // A process group of its own, which it can kill whole.
    detached: true,
  });
  let told: string | undefined;
  let raised: string | undefined;
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => {
      if (line.startsWith(EVENT) && input === child.stdout) {
        const event = eventSchema.parse(JSON.parse(line.slice(EVENT.length)));
        told ??= event.error;
        onEvent?.(event);
      } else if (line.trim() !== "") {
        // torchrun ends with an error of its own, which says only that a worker failed.
        if (!line.includes("ChildFailedError"))
          raised = /^(?:\[rank\d+\]: )?([\w.]*(?:Error|Exception): .*)/.exec(line)?.[1] ?? raised;
        appendFileSync(log, `${line}\n`);
      }
    });
  }
  const [code, signal] = (await once(child, "close")) as [number | null, string | null];
  if (code === 0) return;
  const ending =
    signal === "SIGKILL" ? "it was killed, perhaps for want of memory" : `it ended with ${signal ?? code}`;
  throw new InputError(
    `${told ?? `The trainer failed: ${raised?.slice(0, 500) ?? ending}`}\nIts output is in ${log}. ` +
      "The same command goes on from the last checkpoint.",
  );
}
