import { checkTask, crossValidate, representatives, type Predictions, type Task } from "./classifier.js";
import { addKernelRows, maximiseMargin } from "./margin.js";
import { argmax } from "./vector.js";

const COST = 1;

export interface SvmOptions {
  /** The cap on the solver's steps for each distinct training row of a pair of classes. */
  stepsPerRow?: number;
}

/** The distinct training rows of one class, and the cost of each: C for every copy of it. */
interface TrainingClass {
  label: number;
  rows: number[];
  costs: number[];
}

/**
 * scikit-learn's `SVC(kernel="linear", C=1)`: one against one, with tied votes going to the lowest class.
 * The bias is not penalised, so centring the rows changes no prediction.
 */
export function svm(task: Task, { stepsPerRow = 50 }: SvmOptions = {}): Predictions {
  checkTask(task);
  const { gram } = task;
  return crossValidate(task, ({ train, test }) => {
    const classes = trainingClasses(task, train);
    const votes = Array.from(test, () => new Int32Array(classes.length));
    const decisions = new Float64Array(test.length);
    let converged = true;
    for (let a = 0; a < classes.length; a++) {
      for (let b = a + 1; b < classes.length; b++) {
        const rows = classes[a].rows.concat(classes[b].rows);
        const signedCosts = new Float64Array(classes[a].costs.concat(classes[b].costs.map((cost) => -cost)));
        const margin = maximiseMargin(
          { gram, rows: new Int32Array(rows), signedCosts },
          stepsPerRow * rows.length,
        );
        converged &&= margin.converged;

        const support = rows.filter((_, i) => margin.coefficients[i] !== 0);
        const weights = Array.from(margin.coefficients).filter((coefficient) => coefficient !== 0);
        addKernelRows(gram, support, weights, test, decisions.fill(margin.bias));
        for (let i = 0; i < test.length; i++) votes[i][decisions[i] > 0 ? a : b]++;
      }
    }
    return { predicted: Int32Array.from(votes, (tally) => classes[argmax(tally)].label), converged };
  });
}

/** In ascending order, without the classes that have no training rows. */
function trainingClasses(task: Task, train: Int32Array): TrainingClass[] {
  const copies = new Map<number, number>();
  for (const row of representatives(task, train)) copies.set(row, (copies.get(row) ?? 0) + 1);
  const classes = Array.from({ length: task.classes }, (_, label): TrainingClass => ({
    label,
    rows: [],
    costs: [],
  }));
  for (const [row, count] of copies) {
    classes[task.labels[row]].rows.push(row);
    classes[task.labels[row]].costs.push(COST * count);
  }
  return classes.filter(({ rows }) => rows.length > 0);
}
