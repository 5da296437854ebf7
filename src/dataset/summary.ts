import { groupBy } from "../numerics/sampling.js";
import { counted } from "../progress.js";
import { listTraces } from "../traces/skipped.js";
import type { Outcome } from "./loop.js";
import type { RecipeName } from "./options.js";
import { hasDiagram, type Problem } from "./problems.js";
import type { Division, Recipe, Status } from "./recipe.js";

export interface SetCounts {
  problems: number;
  with_diagram: number;
  topics: Record<string, number>;
}

/** `summary.json`. */
export interface BuildSummary {
  recipe: RecipeName;
  /** Who wrote the solutions, and who labelled them. */
  model: string;
  judge: string;
  records: number;
  /** They sum to `records`. */
  statuses: Record<Status, number>;
  /** For each round: how many solutions were generated, and how many then passed each stage. */
  rounds: Record<string, number>[];
  /** For each status but `kept`. A rejected problem has its last solution's. */
  reasons: Partial<Record<Status, Record<string, number>>>;
  sets: Record<string, SetCounts>;
}

const STATUSES = ["kept", "rejected", "undecided", "untried", "skipped"] as const;

function tally<Item>(items: readonly Item[], keyOf: (item: Item) => string): Record<string, number> {
  return Object.fromEntries([...groupBy(items, keyOf)].map(([key, { length }]) => [key, length]));
}

export function countsOf(
  outcomes: readonly Outcome[],
  { stages }: Recipe,
  { sets }: Division,
): Omit<BuildSummary, "recipe" | "model" | "judge"> {
  const withStatus = (status: Status): Outcome[] => outcomes.filter((outcome) => outcome.status === status);
  const length = outcomes.reduce((most, { rounds }) => Math.max(most, rounds.length), 0);
  const rounds = Array.from({ length }, (_, index) => {
    const solutions = outcomes.flatMap((outcome) => outcome.rounds.at(index) ?? []);
    const passing = stages.map(
      ({ name }) => [name, solutions.filter(({ passed }) => passed.includes(name)).length] as const,
    );
    return { generated: solutions.length, ...Object.fromEntries(passing) };
  });
  const reasons = STATUSES.filter((status) => status !== "kept").map(
    (status) => [status, tally(withStatus(status), ({ reason = "" }) => reason)] as const,
  );
  const statuses = STATUSES.map((status) => [status, withStatus(status).length]);
  return {
    records: outcomes.length,
    statuses: Object.fromEntries(statuses) as Record<Status, number>,
    rounds,
    reasons: Object.fromEntries(reasons),
    sets: Object.fromEntries(Object.entries(sets).map(([name, problems]) => [name, setCounts(problems)])),
  };
}

function setCounts(problems: readonly Problem[]): SetCounts {
  const topics = tally(problems, ({ topic }) => topic);
  return { problems: problems.length, with_diagram: problems.filter(hasDiagram).length, topics };
}

/** An endpoint's errors can give thousands. */
const MOST_REASONS = 10;

export function describeReasons(outcomes: ReadonlyMap<Problem, Outcome>): string[] {
  return (["skipped", "rejected", "undecided"] as const).flatMap((status) => {
    const cases = [...outcomes].flatMap(([{ trace }, outcome]) =>
      outcome.status === status ? [{ trace: trace.trace, reason: outcome.reason ?? "" }] : [],
    );
    const title = status[0].toUpperCase() + status.slice(1);
    return [...groupBy(cases, ({ reason }) => reason)]
      .slice(0, MOST_REASONS)
      .map(([reason, alike]) => `${title}: ${listTraces(alike)}: ${reason}.`);
  });
}

export function describeCounts({ records, statuses, rounds, sets }: BuildSummary): string[] {
  const listed = (counts: Record<string, number>, order: (count: string, name: string) => string): string[] =>
    Object.entries(counts).map(([name, count]) => order(count.toLocaleString("en"), name));
  return [
    ...rounds.map(
      (round, index) =>
        `Round ${index + 1}: ${listed(round, (count, name) => `${name} ${count}`).join(" → ")}.`,
    ),
    `Of ${counted(records, "record")}: ${listed(statuses, (count, name) => `${count} ${name}`).join(", ")}.`,
    ...Object.entries(sets).map(
      ([name, { problems, with_diagram: drawn }]) =>
        `${name}.jsonl: ${counted(problems, "problem")}, ${drawn.toLocaleString("en")} with a diagram.`,
    ),
  ];
}
