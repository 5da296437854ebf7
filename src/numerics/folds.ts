import { checkIndices } from "./matrix.js";
import { seededRandom, shuffled } from "./random.js";

interface Group {
  rows: number[];
  /** For each class in the group, the share of that class's rows that it holds. */
  shares: Map<number, number>;
}

/**
 * Each row's fold, from 0. No group is split, no fold is empty, and each class is spread as evenly as its
 * groups allow. Labels and groups are integers from 0.
 */
export function groupedFolds(
  labels: ArrayLike<number>,
  groups: ArrayLike<number>,
  { folds, seed }: { folds: number; seed: number },
): Int32Array {
  if (labels.length !== groups.length) {
    throw new RangeError(
      `There are ${labels.length} labels and ${groups.length} groups; each row needs both.`,
    );
  }
  checkIndices(labels, 2 ** 31, "Label");
  checkIndices(groups, 2 ** 31, "Group");
  const collected = collectGroups(labels, groups);
  if (!Number.isInteger(folds) || folds < 2 || folds > collected.length) {
    throw new RangeError(`Cannot make ${folds} folds of ${collected.length} groups.`);
  }

  // Greedily minimises Σ share² over folds and classes. The groups that weigh most go first, while there is
  // room.
  const queue = shuffled(collected, seededRandom("folds", seed));
  queue.sort((a, b) => overlap(b, b) - overlap(a, a));
  const filled = Array.from({ length: folds }, (): Group => ({ rows: [], shares: new Map() }));
  const assignment = new Int32Array(labels.length);
  for (const group of queue) {
    const cost = (a: Group, b: Group): number =>
      overlap(group, a) - overlap(group, b) || a.rows.length - b.rows.length;
    const [fold] = filled.toSorted(cost);
    for (const [label, share] of group.shares) fold.shares.set(label, (fold.shares.get(label) ?? 0) + share);
    for (const row of group.rows) {
      fold.rows.push(row);
      assignment[row] = filled.indexOf(fold);
    }
  }
  return assignment;
}

function collectGroups(labels: ArrayLike<number>, groups: ArrayLike<number>): Group[] {
  const classSizes = new Map<number, number>();
  for (const label of Array.from(labels)) classSizes.set(label, (classSizes.get(label) ?? 0) + 1);
  const collected = new Map<number, Group>();
  Array.from(labels).forEach((label, row) => {
    const group: Group = collected.get(groups[row]) ?? { rows: [], shares: new Map() };
    group.rows.push(row);
    group.shares.set(label, (group.shares.get(label) ?? 0) + 1 / (classSizes.get(label) ?? 1));
    collected.set(groups[row], group);
  });
  return [...collected.values()];
}

/** The dot product of two groups' shares, rounded so that the order of addition cannot break a tie. */
function overlap(a: Group, b: Group): number {
  let total = 0;
  for (const [label, share] of a.shares) total += share * (b.shares.get(label) ?? 0);
  return Math.fround(total);
}
