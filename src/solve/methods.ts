import type { Call, Method, ProgramRun } from "../traces/generation.js";
import { OUTPUT_FENCE, outputBlock, type Program, programIn } from "./programs.js";
import { filled, PROMPTS, withTexts } from "./prompts.js";

/** All that a method has: one problem, the model and the interpreter. */
export interface Solver {
  problem: string;
  /** The method's opening prompt or the user's own, with the problem in it. */
  opening: string;
  /** The most rounds of an iterative method. */
  iterations: number;
  /** One call to the model. Its text includes `partial`. */
  ask: (purpose: string, user: string, options?: { partial?: string; stop?: string }) => Promise<Call>;
  /** Runs a program after the `earlier` ones, whose names it sees. Absent with `--no-tool`. */
  run?: (source: string, earlier?: readonly string[]) => Promise<ProgramRun>;
}

export interface Solution {
  /** The call whose text is the response. */
  call: Call;
  /** Where the answer is what a program prints: the response then ends with that program. */
  program?: Program;
  /** Which solution `automatic` chose; null where it named neither. */
  choice?: "cot" | "pal" | null;
}

interface Definition {
  solve: (solver: Solver) => Promise<Solution>;
  prompt: string;
  /** For a method that runs code: its prompt with `--no-tool`. */
  unrun?: string;
}

const UNTIL_OUTPUT = { stop: OUTPUT_FENCE };

async function once({ ask, opening }: Solver): Promise<Solution> {
  return { call: await ask("solve", opening) };
}

async function cot({ ask, opening }: Solver): Promise<Solution> {
  return { call: await ask("cot", opening) };
}

/** Respond, evaluate, revise. */
async function reflexion(solver: Solver): Promise<Solution> {
  const { ask, problem } = solver;
  const draft = { Problem: problem, Solution: (await cot(solver)).call.text };
  const feedback = await ask("assess", withTexts(PROMPTS.assess, draft));
  return { call: await ask("revise", withTexts(PROMPTS.revise, { ...draft, Feedback: feedback.text })) };
}

interface Programmed extends Solution {
  /** The program without any output that the model made up. */
  text: string;
  /** The interpreter's. */
  output?: string;
}

async function pal({ ask, run, opening }: Solver, purpose = "pal", user = opening): Promise<Programmed> {
  const call = await ask(purpose, user, UNTIL_OUTPUT);
  const program = programIn(call);
  const output = program && run && outputBlock(await run(program.source));
  return { call, program, text: program?.text ?? call.text, output };
}

/** Reason and compute by turns, until a reply has no new program. */
async function tir(solver: Solver): Promise<Solution> {
  const { ask, run, opening, iterations } = solver;
  if (!run) return once(solver);
  const sources: string[] = [];
  let call = await ask("solve", opening, UNTIL_OUTPUT);
  let program = programIn(call, 0);
  while (program && sources.length < iterations) {
    const partial = `${program.text}\n${outputBlock(await run(program.source, sources))}\n`;
    sources.push(program.source);
    call = await ask("continue", opening, { ...UNTIL_OUTPUT, partial });
    program = programIn(call, partial.length);
  }
  return { call };
}

/** A program, then rounds of criticism and correction. A correction without a program changes nothing. */
async function critic(solver: Solver): Promise<Solution> {
  const { ask, problem, iterations } = solver;
  let latest = await pal(solver);
  for (let round = 0; round < iterations; round++) {
    const draft = { Problem: problem, Program: latest.text, Output: latest.output };
    const feedback = await ask("criticise", withTexts(PROMPTS.criticise, draft));
    const request = withTexts(PROMPTS.correct, { ...draft, Feedback: feedback.text });
    const corrected = await pal(solver, "correct", request);
    if (corrected.program) latest = corrected;
  }
  return latest;
}

/** CoT and PAL as they would run alone, neither seeing the other. */
async function apart(solver: Solver): Promise<[Solution, Programmed]> {
  const opened = (prompt: string): Solver => ({ ...solver, opening: filled(prompt, solver.problem) });
  return [await cot(opened(PROMPTS.cot)), await pal(opened(PROMPTS.pal))];
}

const withOutput = ({ text, output }: Programmed): string => [text.trim(), output ?? []].flat().join("\n");

/** The model picks one of the two solutions. Where it names neither, CoT's stands. */
async function automatic(solver: Solver): Promise<Solution> {
  const [words, code] = await apart(solver);
  const texts = { Problem: solver.problem, "Solution A": words.call.text, "Solution B": withOutput(code) };
  const { text } = await solver.ask("select", withTexts(PROMPTS.select, texts));
  const letter = [...text.matchAll(/[Cc]hoice(?: is)?\W{1,8}(?:[Ss]olution )?([AB])\b(?!\W{1,3}or\b)/g)].at(
    -1,
  )?.[1];
  return letter === "B" ? { ...code, choice: "pal" } : { ...words, choice: letter === "A" ? "cot" : null };
}

/** Self-Dual's refinement of two paths that were written apart. */
async function selfDualAuto(solver: Solver): Promise<Solution> {
  const [words, code] = await apart(solver);
  return refine(solver, `Reasoning:\n${words.call.text.trim()}\n\nProgram:\n${withOutput(code)}`);
}

/** Both paths in one answer, which stops for the program to be run and then goes on. */
async function selfDual(solver: Solver): Promise<Solution> {
  const { ask, run, opening } = solver;
  if (!run) return once(solver);
  const call = await ask("solve", opening, UNTIL_OUTPUT);
  const program = programIn(call);
  return program ? refine(solver, `${program.text}\n${outputBlock(await run(program.source))}`) : { call };
}

async function refine({ ask, opening }: Solver, paths: string): Promise<Solution> {
  return { call: await ask("refine", opening, { partial: `${paths}\n\nReview:` }) };
}

/** Whether an answer is one call and no program, so that `--continue` can go on with it. */
export function canContinue(method: Method): boolean {
  return DEFINITIONS[method].unrun === undefined && method !== "reflexion";
}

const DUAL = { prompt: PROMPTS.selfDual, unrun: PROMPTS.selfDualUnrun };

export const DEFINITIONS: Record<Method, Definition> = {
  interleaved: { solve: once, prompt: PROMPTS.interleaved },
  "text-only": { solve: once, prompt: PROMPTS.textOnly },
  cot: { solve: cot, prompt: PROMPTS.cot },
  reflexion: { solve: reflexion, prompt: PROMPTS.cot },
  pal: { solve: pal, prompt: PROMPTS.pal, unrun: PROMPTS.pal },
  tir: { solve: tir, prompt: PROMPTS.tir, unrun: PROMPTS.tirUnrun },
  critic: { solve: critic, prompt: PROMPTS.pal, unrun: PROMPTS.pal },
  automatic: { solve: automatic, prompt: PROMPTS.cot, unrun: PROMPTS.cot },
  "self-dual-auto": { solve: selfDualAuto, ...DUAL },
  "double-cot": { solve: once, prompt: PROMPTS.doubleCot },
  "self-dual": { solve: selfDual, ...DUAL },
};
