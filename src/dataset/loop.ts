import { gradeAlone } from "../evaluate/score.js";
import { type Judge, NoVerdict } from "../judge/judge.js";
import { attempt, type Means, type Work } from "../solve/attempt.js";
import type { BlockRunner } from "../solve/interpreter.js";
import { Unanswerable } from "../solve/model.js";
import { clipped } from "../solve/programs.js";
import { withTexts } from "../solve/prompts.js";
import type { Task } from "../solve/tasks.js";
import { tokenCounts } from "../traces/generation.js";
import { withoutPlaceholders } from "../traces/prompt.js";
import { thoughtLength } from "../traces/sections.js";
import type { Ledger } from "./ledger.js";
import type { Candidate, CodeFault, Failure, Recipe, Status } from "./recipe.js";

/** One solution to a problem, and how far it got. */
export interface Round {
  response: string;
  /** The stages, in order. */
  passed: string[];
  /** Absent where it was kept. */
  reason?: string;
  detail?: string;
  scores: Record<string, number>;
  prompt_tokens: number | null;
  completion_tokens: number | null;
}

export interface Outcome {
  status: Status;
  /** Absent where it was kept. */
  reason?: string;
  rounds: Round[];
}

export interface Workshop {
  recipe: Recipe;
  model: Means["model"];
  interpreter: (BlockRunner & Means["interpreter"]) | undefined;
  judge: Judge;
  ledger: Ledger;
}

const REPAIR =
  "An earlier solution is below, with what was wrong with it. Write the whole solution again, so that all its code " +
  "runs. Write it as if for the first time, and mention neither the earlier one nor its fault.";

/**
 * Generates, checks and tries again, with a task for each round. A fault of the generator or the judge says nothing
 * of the solution, so it leaves the problem undecided. `check` throws if the run is stopping.
 */
export async function tryProblem(
  tasks: readonly Task[],
  workshop: Workshop,
  check: () => void,
): Promise<Outcome> {
  const rounds: Round[] = [];
  let addition = "";
  try {
    for (const task of tasks) {
      check();
      const request = { ...task.request, user: task.request.user + addition };
      const [round, candidate] = await solve({ ...task, request }, workshop, check);
      rounds.push(round);
      const failure = await firstFailure(candidate, round, workshop.recipe);
      if (!failure) return { status: "kept", rounds };
      const { retry, ...why } = failure;
      Object.assign(round, why);
      if (retry === "never") break;
      addition = retry === "afresh" ? "" : repairOf(round.response, retry.feedback);
    }
    return { status: "rejected", reason: rounds.at(-1)?.reason, rounds };
  } catch (error) {
    if (error instanceof Unanswerable) return { status: "undecided", reason: error.message, rounds };
    if (!(error instanceof NoVerdict)) throw error;
    return { status: "undecided", reason: `the judge gave no verdict, as ${error.message}`, rounds };
  }
}

async function solve(task: Task, workshop: Workshop, check: () => void): Promise<[Round, Candidate]> {
  const { recipe, model, interpreter, judge, ledger } = workshop;
  const work: Work = { calls: [], runs: [] };
  const { call } = await attempt(task, { model, interpreter, known: ledger }, work, () =>
    ledger.save(work).then(check),
  );
  await ledger.save(work);

  const { text: response, truncated, user, prompt } = call;
  const record = {
    ...task.trace,
    response,
    generation: { user, prompt },
    labels: { ...solutionLabels(task), truncated },
  };
  const run = (sources: string[]): Promise<CodeFault | null> =>
    ledger.checked([interpreter?.identity, call.key, sources], async () => {
      if (!interpreter) throw new Error("The recipe runs code, but has no interpreter.");
      const fault = await interpreter.firstFault(sources);
      return fault && { ...fault, error: clipped(fault.error) };
    });
  const scores = {};
  return [
    { response, passed: [], scores, ...tokenCounts(work.calls) },
    { ...gradeAlone(record, recipe.method), judge, run, scores },
  ];
}

/** The reference's working, for the rubric. Other labels may tell of a response that the record came with. */
function solutionLabels({ trace }: Task): Record<string, unknown> {
  return Object.fromEntries(Object.entries(trace.labels).filter(([name]) => /solution/i.test(name)));
}

async function firstFailure(
  candidate: Candidate,
  round: Round,
  { stages }: Recipe,
): Promise<Failure | undefined> {
  for (const { name, check } of stages) {
    const failure = await check(candidate);
    if (failure) return failure;
    round.passed.push(name);
  }
  return undefined;
}

/** It never holds the reference, nor anything from the judge, who has seen that. */
function repairOf(response: string, feedback: string): string {
  const texts = { "Earlier solution": response.slice(thoughtLength(response)), Fault: feedback };
  return `\n\n${withoutPlaceholders(withTexts(REPAIR, texts))}`;
}
