import { z } from "zod";
import type { Judge } from "./judge.js";
import { numbered, promptOf, TASKS } from "./prompts.js";

// GeoMathCode's judged measures. Each score is from 0 to 1, and each function throws `NoVerdict` rather than guess.

export interface Problem {
  /** With its choices. */
  question: string;
  /** Paths. */
  images: readonly string[];
  answer: string;
  /** The reference's working, where there is one. */
  solution?: string;
}

/** A block of a response's code. */
export interface Block {
  source: string;
  /** How it ended, if it was run. */
  result?: { stdout: string; error: string | null; figures: readonly string[] };
}

const sentences = z.array(z.string().min(1)).max(8);
const rubricSchema = z.object({ points: sentences.min(1), rules: sentences });

/** GeoMathCode's pick-points and rules. */
export type Rubric = z.output<typeof rubricSchema>;

/** The top of the scale that judges and people score on, and the least score that passes. */
export const TOP_SCORE = 5;
export const PASS_MARK = 3 / TOP_SCORE;

const reason = z.string().optional();
const scoreSchema = z.object({ reason, score: z.int().min(0).max(TOP_SCORE) });

/** The last figures are the most complete, since a response's blocks build on each other. */
const MOST_FIGURES = 4;

function materialOf(
  { question, answer, solution }: Problem,
  rubric?: Rubric,
): Record<string, string | undefined> {
  const scheme = rubric && { points: numbered(rubric.points), rules: numbered(rubric.rules) || "(none)" };
  return { problem: question, reference_solution: solution, reference_answer: answer, ...scheme };
}

export function extractRubric(judge: Judge, problem: Problem): Promise<Rubric> {
  const text = promptOf(TASKS.rubric, materialOf(problem));
  return judge.ask({ purpose: "rubric", text, images: problem.images, schema: rubricSchema });
}

/** `found` is the final answer as the rules read it, which for a program is nowhere in the response. */
export async function judgeAnswer(
  judge: Judge,
  problem: Problem,
  response: string,
  found?: string,
): Promise<number> {
  const material = { ...materialOf({ ...problem, solution: undefined }), response, extracted_answer: found };
  const schema = z.object({ reason, correct: z.boolean() });
  const text = promptOf(TASKS.answer, material);
  return Number((await judge.ask({ purpose: "answer", text, images: [], schema })).correct);
}

/** With a rubric, the mean of the share of its points that are reached and the share of its rules that are applied. */
export async function judgeText(
  judge: Judge,
  problem: Problem,
  response: string,
  rubric?: Rubric,
): Promise<number> {
  const material = { ...materialOf(problem, rubric), response };
  if (!rubric) return scored(judge, "text", promptOf(TASKS.text, material), problem.images);
  const marks = ({ length }: string[]): z.ZodType<boolean[]> => z.array(z.boolean()).length(length);
  const { points, rules } = await judge.ask({
    purpose: "text",
    text: promptOf(TASKS.textByRubric, material),
    images: problem.images,
    schema: z.object({ reason, points: marks(rubric.points), rules: marks(rubric.rules) }),
  });
  const share = (own: boolean[]): number => own.filter(Boolean).length / own.length;
  // Rounded, so that equal scores tie exactly when they are ranked.
  return Number((rules.length === 0 ? share(points) : (share(points) + share(rules)) / 2).toFixed(12));
}

export function judgeCode(
  judge: Judge,
  problem: Problem,
  blocks: readonly Block[],
  rubric?: Rubric,
): Promise<number> {
  const code = blocks.map(({ source, result }, index) => {
    const printed = result?.stdout.trim()
      ? `\n# It printed: ${JSON.stringify(result.stdout.slice(-500))}`
      : "";
    const failure = result?.error ? `\n# It failed: ${result.error.slice(0, 500)}` : "";
    return `# Block ${index + 1}\n${source}${printed}${failure}`;
  });
  const figures = judge.settings.images
    ? blocks.flatMap(({ result }) => result?.figures ?? []).slice(-MOST_FIGURES)
    : [];
  const drawn = figures.length > 0 ? `The code drew the last ${figures.length} of the images.` : undefined;
  const text = promptOf(TASKS.code, {
    ...materialOf(problem, rubric),
    code: code.join("\n\n"),
    figures: drawn,
  });
  return scored(judge, "code", text, [...problem.images, ...figures]);
}

export function judgeTextCode(
  judge: Judge,
  problem: Problem,
  response: string,
  rubric?: Rubric,
): Promise<number> {
  const text = promptOf(TASKS.textCode, { ...materialOf(problem, rubric), response });
  return scored(judge, "text_code", text, problem.images);
}

async function scored(
  judge: Judge,
  purpose: string,
  text: string,
  images: readonly string[],
): Promise<number> {
  return (await judge.ask({ purpose, text, images, schema: scoreSchema })).score / TOP_SCORE;
}
