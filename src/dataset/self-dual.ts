import { stratifiedSample } from "../numerics/sampling.js";
import { type Recipe, type Stage, WHOLE, wrongAnswer } from "./recipe.js";
import { conditionsOf, rewardOf } from "./reward.js";

/** A reward must be above it. */
const BAR = 0.8;

const stages: Stage[] = [
  WHOLE,
  {
    name: "paths",
    check: (candidate) =>
      conditionsOf(candidate).two_paths
        ? undefined
        : { reason: "it lacks an answer in words or a program", retry: "afresh" },
  },
  {
    name: "answer",
    check(candidate) {
      const { correct, prediction } = conditionsOf(candidate);
      return correct ? undefined : wrongAnswer(prediction, "afresh");
    },
  },
  {
    name: "format",
    async check({ judge, response, scores }) {
      scores.reward = (await rewardOf(judge, response.record)).reward;
      return scores.reward > BAR
        ? undefined
        : { reason: `its format reward is not above ${BAR}`, retry: "afresh" };
    },
  },
];

/** Section 4.2.1: solutions are filtered by the very reward of the RL that follows, which gets all other problems. */
export const selfDual: Recipe = {
  method: "self-dual",
  stages,
  sets: ["sft", "rl"],
  choose: (problems, { pool = Infinity, seed }) =>
    stratifiedSample(problems, ({ topic }) => topic, pool, seed),
  divide: (problemsThatAre) => ({
    sets: { sft: problemsThatAre("kept"), rl: problemsThatAre("rejected", "untried") },
    notes: [],
  }),
};
