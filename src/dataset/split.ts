import { seededRandom, shuffled } from "../numerics/random.js";
import { groupBy, stratifiedSample } from "../numerics/sampling.js";
import { counted } from "../progress.js";
import { plainQuestion } from "../traces/join.js";
import { hasDiagram, type Problem } from "./problems.js";
import type { Division } from "./recipe.js";

const topicOf = ({ topic }: Problem): string => topic;
const cellOf = (problem: Problem): string => JSON.stringify([hasDiagram(problem), problem.topic]);

function sidesOf(problems: readonly Problem[]): Problem[][] {
  return [true, false].map((side) => problems.filter((problem) => hasDiagram(problem) === side));
}

/** As many with a diagram as without, and at most `limit`. On each side a topic keeps its share. */
export function balanced(problems: readonly Problem[], seed: number, limit = Infinity): Problem[] {
  const sides = sidesOf(problems);
  const size = Math.min(Math.floor(limit / 2), ...sides.map(({ length }) => length));
  const chosen = new Set(sides.flatMap((side) => stratifiedSample(side, topicOf, size, seed)));
  return problems.filter((problem) => chosen.has(problem));
}

/** Wider than a record's `group`: the same words with other choices, or with the diagram saved anew, would leak too. */
function questionOf({ trace }: Problem): string {
  return plainQuestion(trace.question).toLowerCase().replace(/[\s$]/g, "") || trace.group;
}

/** Train and test, in proportion by topic and by diagram, with no question in both; and what 1:1 leaves over. */
export function split(
  kept: readonly Problem[],
  { seed, testShare, balance }: { seed: number; testShare: number; balance: boolean },
): Division {
  const evened = (problems: readonly Problem[]): Problem[] =>
    balance ? balanced(problems, seed) : [...problems];
  const problems = evened(kept);
  const wanted = (balance ? sidesOf(problems) : [problems]).flatMap((side) =>
    stratifiedSample(side, cellOf, Math.round(side.length * testShare), seed),
  );
  const room = new Map([...groupBy(wanted, cellOf)].map(([cell, { length }]) => [cell, length]));

  // All problems of one question go together, where there is room for them all.
  const tested = new Set<string>();
  for (const [question, alike] of shuffled([...groupBy(problems, questionOf)], seededRandom("split", seed))) {
    const left = [...groupBy(alike, cellOf)].map(
      ([cell, { length }]) => [cell, (room.get(cell) ?? 0) - length] as const,
    );
    if (left.some(([, places]) => places < 0)) continue;
    for (const [cell, places] of left) room.set(cell, places);
    tested.add(question);
  }

  const isTested = (problem: Problem): boolean => tested.has(questionOf(problem));
  const test = evened(problems.filter(isTested));
  const train = evened(problems.filter((problem) => !isTested(problem)));
  const trained = new Set(train);
  const surplus = kept.filter((problem) => !trained.has(problem) && !isTested(problem));
  const withheld = kept.length - train.length - test.length - surplus.length;
  const notes = [
    test.length < wanted.length &&
      `The test set has ${test.length} of the ${wanted.length} wanted, as too many problems share a question.`,
    surplus.length > 0 &&
      `Balancing diagrams 1:1 left over ${counted(surplus.length, "solution")}, in surplus.jsonl; --no-balance uses all, with no new call.`,
    withheld > 0 &&
      `Left out ${counted(withheld, "solution")} that balancing left over, since the test set has their question.`,
  ];
  return { sets: { train, test, surplus }, notes: notes.filter((note) => note !== false) };
}
