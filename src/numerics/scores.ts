/** The share of rows predicted correctly. */
export function accuracy(labels: ArrayLike<number>, predicted: ArrayLike<number>): number {
  checkLengths(labels, predicted);
  return Array.from(labels).filter((label, row) => label === predicted[row]).length / labels.length;
}

/** The mean recall of the classes that occur in `labels`. */
export function balancedAccuracy(labels: ArrayLike<number>, predicted: ArrayLike<number>): number {
  checkLengths(labels, predicted);
  const tallies = new Map<number, { rows: number; correct: number }>();
  for (let row = 0; row < labels.length; row++) {
    const tally = tallies.get(labels[row]) ?? { rows: 0, correct: 0 };
    tally.rows++;
    if (predicted[row] === labels[row]) tally.correct++;
    tallies.set(labels[row], tally);
  }
  return [...tallies.values()].reduce((total, { rows, correct }) => total + correct / rows, 0) / tallies.size;
}

function checkLengths(labels: ArrayLike<number>, predicted: ArrayLike<number>): void {
  if (labels.length === 0 || labels.length !== predicted.length) {
    throw new RangeError(`Cannot score ${predicted.length} predictions against ${labels.length} labels.`);
  }
}
