import { InputError } from "../errors.js";
import { readText } from "../text.js";

const SLOT = "{question}";

const STEPS =
  'Solve the problem below in short steps. Begin each step on a new line, as "Step 1:", "Step 2:" and so on.';
const DIAGRAM =
  'Where a step adds to the diagram, follow it with the line "step_code:" and a ```python block that draws that ' +
  "part with matplotlib. The blocks run in order and share their variables.";
const BOX = "End with the final answer in \\boxed{}.";
const PROGRAM =
  "one ```python block that prints only the final answer. It may import sympy, numpy and scipy.";
const WORDS =
  'Work it out step by step, in words and without code. Close with "The answer is", and the answer.';
const RUN = "The program is then run, and what it prints is added in an ```output block.";
const UNRUN = "The program is not run, so work out yourself what it would print.";
const REVIEW =
  "Review:\nFirst look back: read the problem again, and say what it gives and what it asks. Then decompose: take " +
  `both solutions apart, and say where they agree and where they conflict. Then resolve each conflict. ${BOX}`;

/** Every prompt's own text. An opening prompt has a slot for the problem; the rest are pieces of later ones. */
export const PROMPTS = {
  // These two differ only in the sentences on code, so that comparing them isolates it.
  interleaved: `${STEPS} ${DIAGRAM} ${BOX}\n\n${SLOT}`,
  textOnly: `${STEPS} Write no code. ${BOX}\n\n${SLOT}`,

  cot: `Solve the problem below step by step, in words and without code. ${BOX}\n\n${SLOT}`,
  pal: `Solve the problem below with a Python program. Reply with ${PROGRAM}\n\n${SLOT}`,
  tir: tir(`${RUN} If it fails or its result looks wrong, write another.`),
  tirUnrun: tir(UNRUN),
  selfDual: dual(`Program:\nSolve it afresh in ${PROGRAM} ${RUN}`),
  selfDualUnrun: dual(`Program:\nSolve it afresh in ${PROGRAM} ${UNRUN}`),
  doubleCot: dual(`Second reasoning:\n${WORDS}`),

  assess:
    "Check the solution below step by step, and say what is wrong with it, if anything. Do not solve it again.",
  revise: `Use the feedback below to write a better solution, step by step. Keep what was right. ${BOX}`,
  criticise:
    "Check the program below line by line. Say whether it solves the problem, and what is wrong with it, if anything. " +
    "Do not write a new one.",
  correct: `Use the feedback below to correct the program, or repeat it if it was right. Reply with ${PROGRAM}`,
  select:
    "Below are two solutions of one problem. Decide which is more likely to be right, and say why in a few sentences. " +
    'End with the line "Choice: A" or "Choice: B".',
} as const;

function tir(execution: string): string {
  return `Solve the problem below. First plan in words, then compute in ${PROGRAM} ${execution} ${BOX}\n\n${SLOT}`;
}

function dual(secondPath: string): string {
  const task =
    "Solve the problem below twice, and then review both solutions. Use exactly these three headings.";
  return `${task}\n\nReasoning:\n${WORDS}\n\n${secondPath}\n\n${REVIEW}\n\nProblem:\n${SLOT}`;
}

/** Other braces stay as they are. */
export function filled(prompt: string, problem: string): string {
  return prompt.split(SLOT).join(problem);
}

/** An instruction, and the texts that it speaks of under their titles. */
export function withTexts(instruction: string, texts: Record<string, string | undefined>): string {
  const parts = Object.entries(texts).flatMap(([title, text]) =>
    text === undefined ? [] : [`${title}:\n${text.trim()}`],
  );
  return [instruction, ...parts].join("\n\n");
}

/** A user's own opening prompt. */
export async function readPrompt(file: string): Promise<string> {
  // An editor's line endings and closing newline are no part of the prompt.
  const prompt = (await readText(file)).replace(/\r\n?/g, "\n").trimEnd();
  if (!prompt.includes(SLOT))
    throw new InputError(`${file} has no ${SLOT}. Write that where the problem goes.`);
  return prompt;
}
