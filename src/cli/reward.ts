import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Command } from "commander";
import type { RewardOptions } from "../dataset/reward-server.js";
import { InputError, messageOf } from "../errors.js";
import { counted, type Progress } from "../progress.js";
import { integer } from "./arguments.js";

export function defineReward(command: Command, progress: Progress): void {
  command
    .argument(
      "[command...]",
      "after --, a trainer to run with STEPSCOPE_REWARD_URL set; the server ends with it",
    )
    .requiredOption(
      "--judge <model@url|file.yaml>",
      "who scores the format, behind an OpenAI-compatible server",
    )
    .option("--port <n>", "the port on 127.0.0.1 (default: any free one)", integer)
    .action(async (trainer: string[], options: RewardOptions) => {
      const { serveReward, SECRET_VARIABLE, URL_VARIABLE } = await import("../dataset/reward-server.js");
      const { url, totals, close } = await serveReward(options, progress);
      if (trainer.length === 0) {
        // A job's log is often open to others.
        console.log(process.env[SECRET_VARIABLE] ? `${new URL(url).origin}/$${SECRET_VARIABLE}` : url);
        return;
      }
      await runBeside(trainer, { [URL_VARIABLE]: url }).finally(close);
      progress.note(`Scored ${counted(totals.responses, "response")}, ${totals.passed} of them with δ = 1.`);
    });
}

async function runBeside([program, ...args]: string[], variables: Record<string, string>): Promise<void> {
  const child = spawn(program, args, { stdio: "inherit", env: { ...process.env, ...variables } });
  // The server outlives a trainer that is told to stop, which may need it to finish a step and save.
  const pass = (signal: NodeJS.Signals): void => void child.kill(signal);
  process.on("SIGTERM", pass);
  try {
    const [status, signal] = (await once(child, "exit").catch((error: unknown) => {
      throw new InputError(`${program} cannot be started: ${messageOf(error)}.`);
    })) as [number | null, string | null];
    if (status !== 0) throw new InputError(`${program} ended with ${signal ?? `status ${String(status)}`}.`);
  } finally {
    process.off("SIGTERM", pass);
  }
}
