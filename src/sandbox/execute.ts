import pMap from "p-map";
import type { z } from "zod";
import { InputError } from "../errors.js";
import { alone } from "../formats/alone.js";
import { digestOf, digestOfFile } from "../formats/digest.js";
import { validate } from "../formats/schema.js";
import { groupBy } from "../numerics/sampling.js";
import { version } from "../package.js";
import { counted, type Progress, silent } from "../progress.js";
import { readTraces } from "../traces/records.js";
import { findSpans } from "../traces/sites.js";
import { listTraces } from "../traces/skipped.js";
import type { CodeBlock } from "../traces/span.js";
import type { Trace } from "../traces/trace.js";
import { REQUIREMENTS } from "./environment.js";
import { Ledger } from "./ledger.js";
import { limitsOf } from "./limits.js";
import { type ExecuteOptions, executeOptionsSchema } from "./options.js";
import type { BlockResult } from "./results.js";
import { Sandbox } from "./sandbox.js";
import type { Session } from "./session.js";

export { type ExecuteOptions, executeOptionsSchema };

export interface Execution {
  /** The path of `results.jsonl`. */
  path: string;
  /** Traces that have code. */
  traces: number;
  /** Of those, the ones whose results an earlier run had left. */
  reused: number;
  /** Records that have no code. */
  skipped: number;
  blocks: number;
  /** Blocks that raised an error or met a limit. */
  failed: number;
  images: number;
}

/** A trace's code, and the digest of all that decides its results. */
interface Program {
  trace: string;
  blocks: CodeBlock[];
  run: string;
}

/** Runs each trace's Python blocks in a sandbox, except for traces whose results are already in `out`. */
export async function execute(options: ExecuteOptions, progress: Progress = silent): Promise<Execution> {
  const settings = validate(executeOptionsSchema, options, "execute");
  return alone(settings.out, "execute", () => executeAll(settings, progress));
}

async function executeAll(
  settings: z.output<typeof executeOptionsSchema>,
  progress: Progress,
): Promise<Execution> {
  const { data, out, result, fields, problems, imageRoot, ...sandboxOptions } = settings;
  const traces = await readTraces(data, { fields, problems, imageRoot });
  if (traces.every(({ response }) => response === undefined)) {
    throw new InputError(
      `${data} has no responses. --field response=NAME names their field, and --field code=NAME that of a bare program.`,
    );
  }
  const conditions = [version, await digestOfFile(REQUIREMENTS), limitsOf(settings), result];
  const programs = findPrograms(traces, conditions);
  reportSkipped(traces, programs, progress);

  const ledger = await Ledger.open(out);
  const done = new Map(programs.map((program) => [program, ledger.find(program.run, program.blocks.length)]));
  const pending = programs.filter((program) => done.get(program) === undefined);
  if (pending.length > 0) {
    const sandbox = await Sandbox.open(sandboxOptions, progress);
    const advance = progress.task("Running code", pending.length, "traces");
    const finish = async (program: Program): Promise<void> => {
      const results = await sandbox.session((session) => runProgram(program, result, session, ledger));
      await ledger.add(results);
      done.set(program, results);
      advance(1);
    };
    await pMap(pending, finish, { concurrency: sandbox.size }).finally(() => sandbox.close());
  }

  const results = programs.flatMap((program) => done.get(program) ?? []);
  const execution = {
    path: await ledger.finish(results),
    traces: programs.length,
    reused: programs.length - pending.length,
    skipped: traces.length - programs.length,
    blocks: results.length,
    failed: results.filter(({ ok }) => !ok).length,
    images: results.flatMap(({ images }) => images).length,
  };
  progress.note(summarise(execution));
  reportOwnFaults(results, progress);
  if (result !== undefined && results.every(({ value }) => value === null))
    progress.note(`No block left a value in ${result}. Check --result.`);
  return execution;
}

function findPrograms(traces: Trace[], conditions: unknown): Program[] {
  return traces.flatMap(({ trace, response = "" }) => {
    const { blocks } = findSpans(response);
    const run = digestOf([conditions, trace, blocks.map(({ step, source }) => [step, source])]);
    return blocks.length > 0 ? [{ trace, blocks, run }] : [];
  });
}

async function runProgram(
  { trace, blocks, run }: Program,
  variable: string | undefined,
  session: Session,
  ledger: Ledger,
): Promise<BlockResult[]> {
  const results: BlockResult[] = [];
  for (const [index, { step, source }] of blocks.entries()) {
    const block = index + 1;
    const { ok, stdout, value, error, images: pngs, stderr, limit } = await session.run(source, variable);
    const images = await Promise.all(pngs.map((png) => ledger.addImage(trace, block, png)));
    results.push({
      trace,
      step,
      block,
      source: digestOf(source),
      ok,
      stdout,
      value,
      error,
      images,
      stderr,
      limit,
      run,
    });
  }
  return results;
}

function reportSkipped(traces: Trace[], programs: Program[], progress: Progress): void {
  const withCode = new Set(programs.map(({ trace }) => trace));
  const without = traces.filter(({ trace }) => !withCode.has(trace));
  if (without.length === 0) return;
  const advice = programs.length === 0 ? " For bare programs, use --field code=NAME." : "";
  progress.note(`Skipped ${listTraces(without)}: no Python block.${advice}`);
}

/** Failures that Code Acc will count, though the code might run elsewhere. */
function reportOwnFaults(results: BlockResult[], progress: Progress): void {
  const causeOf = ({ limit, error }: BlockResult): string | undefined => {
    const module = /^ModuleNotFoundError: No module named '([\w.]{1,60})'/.exec(error ?? "")?.[1];
    return limit ? `the ${limit} limit` : module && `no module ${module}`;
  };
  const causes = [...groupBy(results, causeOf)].flatMap(([cause, { length }]) =>
    cause === undefined ? [] : [`${cause} (${counted(length, "block")})`],
  );
  if (causes.length > 0) progress.note(`Failures that may be the sandbox's doing: ${causes.join(", ")}.`);
}

function summarise({ traces, reused, blocks, failed, images }: Execution): string {
  const earlier = reused > 0 ? ` (${reused.toLocaleString("en")} already run)` : "";
  return (
    `${counted(blocks, "block")} of ${counted(traces, "trace")}${earlier}: ` +
    `${failed.toLocaleString("en")} failed, ${counted(images, "figure")}.`
  );
}
