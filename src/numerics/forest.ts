import {
  checkTask,
  crossValidate,
  representatives,
  type Predictions,
  type Split,
  type Task,
} from "./classifier.js";
import { seededRandom, type Random } from "./random.js";
import { rankColumns } from "./ranks.js";
import { Splitter } from "./splitter.js";
import { argmax } from "./vector.js";

const TREES = 100;

/**
 * scikit-learn's `RandomForestClassifier()`: 100 trees on bootstrap samples, √d columns a split, Gini, grown
 * fully, soft vote. Only predictions are wanted, so no tree is stored, a branch that no test row takes is not
 * grown, and a row stops being tested once the remaining trees cannot change its vote.
 */
export function forest(task: Task): Predictions {
  checkTask(task);
  const splitter = new Splitter(rankColumns(task.matrix), task.labels, task.classes);
  return crossValidate(task, (split) => ({ predicted: predictFold(task, split, splitter), converged: true }));
}

/** A range of the tree's training rows and one of its test rows. Both lists are rearranged as it grows. */
interface Node {
  trainStart: number;
  trainEnd: number;
  testStart: number;
  testEnd: number;
}

interface Tree {
  task: Task;
  splitter: Splitter;
  random: Random;
  /** The distinct rows of the bootstrap sample. */
  train: Int32Array;
  /** How often each row of the task was drawn. */
  weights: Int32Array;
  test: Int32Array;
  /** Rows of the task × classes: the sum of class shares over the trees so far. */
  votes: Float64Array;
}

function predictFold(task: Task, split: Split, splitter: Splitter): Int32Array {
  const { classes } = task;
  const random = seededRandom("forest", task.seed, split.fold);
  const pool = representatives(task, split.train);
  const distinct = Int32Array.from(new Set(pool));
  const sample = new Int32Array(distinct.length);
  const weights = new Int32Array(task.matrix.rows);
  const votes = new Float64Array(task.matrix.rows * classes);
  let test = split.test.slice();
  for (let remaining = TREES; remaining > 0; remaining--) {
    if (remaining < TREES / 2) test = test.filter((row) => lead(votes, row * classes, classes) <= remaining);
    if (test.length === 0) break;
    weights.fill(0);
    for (let draw = 0; draw < pool.length; draw++) weights[pool[Math.floor(random() * pool.length)]]++;
    let size = 0;
    for (let i = 0; i < distinct.length; i++) {
      sample[size] = distinct[i];
      size += Math.min(weights[distinct[i]], 1);
    }
    const train = sample.subarray(0, size);
    grow({ task, splitter, random, train, weights, test, votes });
  }
  return split.test.map((row) => argmax(votes.subarray(row * classes, (row + 1) * classes)));
}

function grow(tree: Tree): void {
  const { splitter, random, train, weights, test } = tree;
  const pending: Node[] = [{ trainStart: 0, trainEnd: train.length, testStart: 0, testEnd: test.length }];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    const { trainStart, trainEnd, testStart, testEnd } = node;
    if (testStart === testEnd) continue;
    if (holdsOneRow(tree, node) || !splitter.find(train, trainStart, trainEnd, weights, random)) {
      vote(tree, node);
      continue;
    }
    const trainMiddle = splitter.partition(train, trainStart, trainEnd);
    const testMiddle = splitter.partition(test, testStart, testEnd);
    pending.push({ trainStart, trainEnd: trainMiddle, testStart, testEnd: testMiddle });
    pending.push({ trainStart: trainMiddle, trainEnd, testStart: testMiddle, testEnd });
  }
}

/**
 * Copies of one row cannot be split, whatever their labels. The splitter would try every column to learn
 * that.
 */
function holdsOneRow({ task, train }: Tree, { trainStart, trainEnd }: Node): boolean {
  const { originals } = task.gram;
  for (let i = trainStart + 1; i < trainEnd; i++) {
    if (originals[train[i]] !== originals[train[trainStart]]) return false;
  }
  return true;
}

/** Gives each test row of a leaf the leaf's share of each class. */
function vote({ task, train, weights, test, votes }: Tree, leaf: Node): void {
  const { labels, classes } = task;
  let total = 0;
  for (let i = leaf.trainStart; i < leaf.trainEnd; i++) total += weights[train[i]];
  // Whole runs of a label are added at once, so that a pure leaf gives exactly 1 and ties stay ties.
  for (let i = leaf.trainStart; i < leaf.trainEnd;) {
    const label = labels[train[i]];
    let weight = 0;
    while (i < leaf.trainEnd && labels[train[i]] === label) weight += weights[train[i++]];
    for (let j = leaf.testStart; j < leaf.testEnd; j++) votes[test[j] * classes + label] += weight / total;
  }
}

/** How far the first class is ahead of the second. */
function lead(votes: Float64Array, start: number, classes: number): number {
  let first = 0;
  let second = 0;
  for (let at = start; at < start + classes; at++) {
    second = Math.max(second, Math.min(first, votes[at]));
    first = Math.max(first, votes[at]);
  }
  return first - second;
}
