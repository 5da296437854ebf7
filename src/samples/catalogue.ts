import { Dice } from "./dice.js";
import type { Problem } from "./problem.js";
import { algebra } from "./topics/algebra.js";
import { analyticGeometry } from "./topics/analytic-geometry.js";
import { calculus } from "./topics/calculus.js";
import { planeGeometry } from "./topics/plane-geometry.js";
import { solidGeometry } from "./topics/solid-geometry.js";
import { statistics } from "./topics/statistics.js";
import { transformationalGeometry } from "./topics/transformational-geometry.js";
import { trigonometry } from "./topics/trigonometry.js";

const TOPICS = [
  algebra,
  analyticGeometry,
  calculus,
  trigonometry,
  planeGeometry,
  solidGeometry,
  statistics,
  transformationalGeometry,
];

// A kind has finitely many variants, so a very large sample has to repeat some.
const MAX_REDRAWS = 50;

/** A problem with its wording chosen. */
export interface PosedProblem extends Problem {
  topic: string;
  kind: string;
}

/** Topics take turns, and so do the kinds within a topic. A problem depends only on those before it. */
export function poseProblems(count: number, seed: number): PosedProblem[] {
  const seen = new Set<string>();
  return Array.from({ length: count }, (_, index) => {
    const topic = TOPICS[index % TOPICS.length];
    const kinds = Object.entries(topic.kinds);
    const [kind, pose] = kinds[Math.floor(index / TOPICS.length) % kinds.length];
    const dice = new Dice("problem", seed, index);

    // Compared before the wording is chosen, so that a mere paraphrase is a repeat too.
    let problem = pose(dice);
    for (let redraw = 0; seen.has(problem.question) && redraw < MAX_REDRAWS; redraw++) problem = pose(dice);
    seen.add(problem.question);

    const question = dice.phrase(problem.question);
    const steps = problem.steps.map(({ prose, marks }) => ({ prose: dice.phrase(prose), marks }));
    return { ...problem, question, steps, topic: topic.name, kind };
  });
}
