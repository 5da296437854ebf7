import { InputError } from "../errors.js";
import { readText } from "../text.js";

export const METHODS = ["interleaved", "text-only"] as const;
export type Method = (typeof METHODS)[number];

const SLOT = "{question}";

const STEPS =
  'Solve the problem below in short steps. Begin each step on a new line, as "Step 1:", "Step 2:" and so on.';
const DIAGRAM =
  'Where a step adds to the diagram, follow it with the line "step_code:" and a ```python block that draws that ' +
  "part with matplotlib. The blocks run in order and share their variables.";
const ANSWER = "End with the final answer in \\boxed{}.";

/** The two differ only in the sentences on code, so that comparing them isolates it. */
const PROMPTS: Record<Method, string> = {
  interleaved: `${STEPS} ${DIAGRAM} ${ANSWER}\n\n${SLOT}`,
  "text-only": `${STEPS} Write no code. ${ANSWER}\n\n${SLOT}`,
};

/** Turns a problem into the user's message, by the method's prompt or by the one in `file`. */
export async function promptFor(
  method: Method,
  file: string | undefined,
): Promise<(problem: string) => string> {
  // An editor's line endings and closing newline are no part of the prompt.
  const prompt =
    file === undefined ? PROMPTS[method] : (await readText(file)).replace(/\r\n?/g, "\n").trimEnd();
  if (!prompt.includes(SLOT))
    throw new InputError(`${file ?? method} has no ${SLOT}. Write that where the problem goes.`);
  return (problem) => prompt.split(SLOT).join(problem);
}
