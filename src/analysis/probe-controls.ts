import type { Split } from "../numerics/classifier.js";
import { groupedFolds } from "../numerics/folds.js";
import { matchOnPosition } from "../numerics/matching.js";
import { groupBy } from "../numerics/sampling.js";
import type { Row } from "../store/tables.js";
import { countProblems } from "./cells.js";
import { planProbe, positionsOf, type ProbePlan, tokenTypes } from "./probe-plan.js";
import type { ProblemOrder } from "./problems.js";
import {
  type ControlledSetup,
  FOLDS,
  type ProbeControl,
  type ProbeSetup,
  type UntestableProbe,
} from "./results.js";

/** The fewest token types that a class needs for its recall on unseen ones to have a spread. */
const FEWEST_TYPES = 3;

type Outcome = ProbePlan<ControlledSetup> | UntestableProbe;

export function controlledName(probe: string, control: ProbeControl): string {
  return `${probe}/${control}`;
}

/** The probe again, with one explanation of its score removed. */
export function planControl(
  setup: ProbeSetup,
  control: ProbeControl,
  table: readonly Row[],
  order: ProblemOrder,
  seed: number,
): Outcome {
  const renamed: ControlledSetup = {
    ...setup,
    probe: controlledName(setup.probe, control),
    of: setup.probe,
    control,
    classifiers: ["majority"],
  };
  const outcome =
    control === "position_matched"
      ? matchPositions(renamed, table, order)
      : holdOutTokens(renamed, table, order, seed);
  return typeof outcome === "string"
    ? { checkpoint: setup.checkpoint, probe: renamed.probe, reason: outcome }
    : outcome;
}

/**
 * Tokens are balanced too, or matching on position would let their identity back in. Each fold is balanced by itself,
 * or a training fold would lean against its test fold and score below chance.
 */
function matchPositions(
  setup: ControlledSetup,
  table: readonly Row[],
  order: ProblemOrder,
): ProbePlan<ControlledSetup> | string {
  const rows = setup.rows.map((row) => table[row]);
  const [positions, types] = [positionsOf(rows), tokenTypes(rows)];
  if (!positions) return "its rows have no token positions";
  if (setup.classes.length !== 2) return "matching on position needs two classes";
  const kept = matchOnPosition(
    positions.map((position, row) => ({
      position,
      label: setup.labels[row],
      token: types?.[row] ?? 0,
      fold: setup.folds[row],
    })),
  );
  const matched = restrict(setup, kept, table);
  if (matched.problems < 2 * FOLDS || new Set(matched.folds).size < 2)
    return "too few rows of its two classes have the same tokens and positions";
  return planProbe({ ...matched, title: `${setup.title}, at matched positions` }, table, order);
}

/**
 * Each fold of token types is tested on half of the problems at a time, and trained on the other types in the other
 * half: a problem's states resemble each other, and so would give away its mix of classes.
 */
function holdOutTokens(
  setup: ControlledSetup,
  table: readonly Row[],
  order: ProblemOrder,
  seed: number,
): ProbePlan<ControlledSetup> | string {
  const allTypes = tokenTypes(setup.rows.map((row) => table[row]));
  if (!allTypes) return "its rows have no token ids";
  const varied = [...groupBy(setup.labels.keys(), (row) => setup.labels[row]).values()].filter(
    (rows) => new Set(rows.map((row) => allTypes[row])).size >= FEWEST_TYPES,
  );
  const kept = varied.flat().sort((a, b) => a - b);
  const types = Int32Array.from(kept, (row) => allTypes[row]);
  if (varied.length < 2 || new Set(types).size < FOLDS)
    return `fewer than two classes have ${FEWEST_TYPES} or more different tokens`;

  const part = restrict(setup, kept, table);
  const plan = planProbe(part, table, order);
  const typeFolds = groupedFolds(part.labels, types, { folds: FOLDS, seed });
  const halves = plan.clusters.of.map((problem) => problem % 2);
  const folds = typeFolds.map((fold, row) => 2 * fold + halves[row]);
  const places = folds.map((_, row) => row);
  const splits = [...new Set(folds)].map((fold): Split => ({
    fold,
    train: places.filter((row) => typeFolds[row] !== fold >> 1 && halves[row] !== fold % 2),
    test: places.filter((row) => folds[row] === fold),
  }));
  if (splits.some(({ train }) => train.length === 0)) return "too few problems have its tokens";
  return {
    ...plan,
    setup: { ...part, folds, title: `${setup.title}, on unseen tokens` },
    splits,
    clusters: { of: types, count: Math.max(...types) + 1, even: true },
  };
}

/** Only the rows at `places`, and only the classes that they have. */
function restrict<Setup extends ProbeSetup>(setup: Setup, places: number[], table: readonly Row[]): Setup {
  const rows = places.map((place) => setup.rows[place]);
  const present = [...new Set(places.map((place) => setup.labels[place]))].sort((a, b) => a - b);
  return {
    ...setup,
    rows,
    labels: Int32Array.from(places, (place) => present.indexOf(setup.labels[place])),
    folds: Int32Array.from(places, (place) => setup.folds[place]),
    classes: present.map((label) => setup.classes[label]),
    leftOut: [...setup.leftOut, ...setup.classes.filter((_, label) => !present.includes(label))],
    problems: countProblems(rows.map((row) => table[row])),
  };
}
