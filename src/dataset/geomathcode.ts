import { InputError } from "../errors.js";
import { materialOf, needsJudge } from "../evaluate/material.js";
import { extractRubric, judgeAnswer, judgeText, PASS_MARK } from "../judge/scores.js";
import { stratifiedSample } from "../numerics/sampling.js";
import { thoughtLength } from "../traces/sections.js";
import { hasDiagram } from "./problems.js";
import { type Candidate, type Failure, type Recipe, WHOLE, wrongAnswer } from "./recipe.js";
import { balanced, split } from "./split.js";

/** The paper's 1,000 beside 10,000. */
const TEST_SHARE = 1 / 11;

/** All blocks, as Code Acc counts them. */
async function code({ response: { text, blocks }, run }: Candidate): Promise<Failure | undefined> {
  if (!blocks.some(({ start }) => start >= thoughtLength(text)))
    return { reason: "it has no code", retry: { feedback: "It has no Python block." } };
  const fault = await run(blocks.map(({ source }) => source));
  if (!fault) return undefined;
  const detail = `Python block ${fault.block} failed: ${fault.error}`;
  return { reason: "its code fails", detail, retry: { feedback: detail } };
}

/** As Ans Acc is measured. A wrong answer is not tried again: with four choices, three guesses would mostly find it. */
async function answer(candidate: Candidate): Promise<Failure | undefined> {
  const { judge, response, score, scores } = candidate;
  if (score.correct) return undefined;
  const [material] = materialOf({ graded: [candidate] });
  if (needsJudge(material))
    scores.accepted = await judgeAnswer(
      judge,
      material.problem,
      response.text,
      score.prediction ?? undefined,
    );
  return scores.accepted === 1 ? undefined : wrongAnswer(score.prediction, "never");
}

async function text(candidate: Candidate): Promise<Failure | undefined> {
  const { judge, response, scores } = candidate;
  const [{ problem }] = materialOf({ graded: [candidate] });
  scores.text = await judgeText(judge, problem, response.text, await extractRubric(judge, problem));
  return scores.text >= PASS_MARK ? undefined : { reason: "its text scores under 3 of 5", retry: "never" };
}

/** Section 3: code that fails goes back to the generator, and the answer and the text are then checked once. */
export const geoMathCode: Recipe = {
  method: "interleaved",
  stages: [
    WHOLE,
    { name: "code", check: code },
    { name: "answer", check: answer },
    { name: "text", check: text },
  ],
  sets: ["train", "test", "surplus"],
  choose(problems, { pool, seed, balance = true }) {
    if (!balance) return stratifiedSample(problems, ({ topic }) => topic, pool ?? Infinity, seed);
    const drawn = problems.filter(hasDiagram).length;
    if (drawn === 0 || drawn === problems.length) {
      throw new InputError(
        `${drawn === 0 ? "No" : "Every"} usable problem has a diagram, so sets with as many with one as without would be empty. ` +
          "Add --no-balance, or problems of the other kind.",
      );
    }
    if (pool === 1) throw new InputError("--pool 1 cannot hold a problem with a diagram and one without.");
    return pool === undefined ? [...problems] : balanced(problems, seed, pool);
  },
  divide: (problemsThatAre, { seed, testShare = TEST_SHARE, balance = true }, earlier) =>
    split(problemsThatAre("kept"), { seed, testShare, balance }, earlier),
};
