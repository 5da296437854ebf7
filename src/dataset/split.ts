import { seededRandom } from "../numerics/random.js";
import { groupBy, stratifiedSample } from "../numerics/sampling.js";
import { counted } from "../progress.js";
import { hasDiagram, type Problem } from "./problems.js";
import { questionOf } from "./question.js";
import type { Division } from "./recipe.js";
import { type Sides, SIDES_FILE } from "./sides.js";

const topicOf = ({ topic }: Problem): string => topic;
const cellOf = (problem: Problem): string => JSON.stringify([hasDiagram(problem), problem.topic]);

function kindsOf(problems: readonly Problem[]): Problem[][] {
  return [true, false].map((kind) => problems.filter((problem) => hasDiagram(problem) === kind));
}

/** As many with a diagram as without, and at most `limit`. In each kind a topic keeps its share. */
export function balanced(problems: readonly Problem[], seed: number, limit = Infinity): Problem[] {
  const kinds = kindsOf(problems);
  const size = Math.min(Math.floor(limit / 2), ...kinds.map(({ length }) => length));
  const chosen = new Set(kinds.flatMap((kind) => stratifiedSample(kind, topicOf, size, seed)));
  return problems.filter((problem) => chosen.has(problem));
}

/**
 * Train and test, in proportion by topic and by diagram, with no question in both; and what 1:1 leaves over.
 * A question keeps its `earlier` side, since a model may have been trained or chosen on it.
 */
export function split(
  kept: readonly Problem[],
  { seed, testShare, balance }: { seed: number; testShare: number; balance: boolean },
  earlier: Sides = {},
): Division {
  const evened = (problems: readonly Problem[]): Problem[] =>
    balance ? balanced(problems, seed) : [...problems];
  const wanted = (balance ? kindsOf(evened(kept)) : [kept]).flatMap((kind) =>
    stratifiedSample(kind, cellOf, Math.round(kind.length * testShare), seed),
  );
  const room = new Map([...groupBy(wanted, cellOf)].map(([cell, { length }]) => [cell, length]));

  // A question's turn depends on nothing but itself and the seed, so one problem more hardly changes the draw.
  const questions = [...groupBy(kept, ({ trace }) => questionOf(trace))]
    .map(([question, alike]) => ({
      question,
      alike,
      turn: question in earlier ? -1 : seededRandom("split", seed, question)(),
    }))
    .sort((a, b) => a.turn - b.turn);
  const sides = { ...earlier };
  const tested = new Set<Problem>();
  // All problems of one question go together, where there is room for them all.
  for (const { question, alike } of questions) {
    const left = [...groupBy(alike, cellOf)].map(
      ([cell, { length }]) => [cell, (room.get(cell) ?? 0) - length] as const,
    );
    sides[question] ??= left.every(([, places]) => places >= 0) ? "test" : "train";
    if (sides[question] === "train") continue;
    for (const [cell, places] of left) room.set(cell, places);
    for (const problem of alike) tested.add(problem);
  }

  const test = evened(kept.filter((problem) => tested.has(problem)));
  const train = evened(kept.filter((problem) => !tested.has(problem)));
  const trained = new Set(train);
  const surplus = kept.filter((problem) => !trained.has(problem) && !tested.has(problem));
  const withheld = tested.size - test.length;
  const notes = [
    test.length !== wanted.length &&
      `The test set has ${counted(test.length, "problem")}, not ${wanted.length}, as those that share a question go together` +
        (Object.keys(earlier).length === 0
          ? "."
          : `, and each question keeps its side of earlier runs. If nothing was trained on those, delete ${SIDES_FILE} to draw anew.`),
    surplus.length > 0 &&
      `Balancing diagrams 1:1 left over ${counted(surplus.length, "solution")}, in surplus.jsonl; --no-balance uses all, with no new call.`,
    withheld > 0 &&
      `Left out ${counted(withheld, "solution")} that balancing left over, since the test set has their question.`,
  ];
  return { sets: { train, test, surplus }, sides, notes: notes.filter((note) => note !== false) };
}
