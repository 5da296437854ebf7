import { describe, expect, it } from "vitest";
import { poseProblems, type PosedProblem } from "../../src/samples/catalogue.js";
import type { Mark, Point } from "../../src/samples/scene.js";
import { evaluate, formulas, UnknownSymbol } from "./evaluate.js";
import { ORACLES } from "./oracles.js";

const problems = poseProblems(960, 7);
const kinds = [...new Set(problems.map(({ kind }) => kind))];

function formulasOf({ question, steps }: PosedProblem): string[] {
  return [question, ...steps.map(({ prose }) => prose)].flatMap(formulas);
}

/** The sides of an equation that hold no unknown. */
function constantSides(formula: string): number[] {
  return formula.split(" = ").flatMap((side) => {
    try {
      return [evaluate(side)];
    } catch (error) {
      if (error instanceof UnknownSymbol) return [];
      throw error;
    }
  });
}

function pointsOf(mark: Mark): Point[] {
  switch (mark.type) {
    case "labels":
      return mark.labels.map(({ point }) => point);
    case "path":
    case "polygon":
      return mark.points;
    case "spokes":
      return [mark.hub, ...mark.ends];
    case "arrow":
      return [mark.from, mark.to];
    default:
      return [];
  }
}

/** What the diagram says that a formula's left side is worth, if it is a length or an angle. */
function measure(side: string, { steps }: PosedProblem): number | undefined {
  const drawn = steps.flatMap(({ marks }) => marks.flatMap(pointsOf));
  const match = /^(?:([A-Z]{2})|\\angle ([A-Z]{3}))$/.exec(side);
  const corners = [...(match?.[1] ?? match?.[2] ?? "")].map((name) => drawn.find((p) => p.name === name));
  if (!match || !corners.every((corner) => corner !== undefined)) return undefined;
  const length = (i: number, j: number): number =>
    Math.hypot(...corners[i].at.map((value, axis) => value - corners[j].at[axis]));
  if (corners.length === 2) return length(0, 1);
  const [a, b, c] = [length(0, 1), length(1, 2), length(0, 2)];
  return Math.acos((a ** 2 + b ** 2 - c ** 2) / (2 * a * b));
}

describe("answers", () => {
  it.each(kinds)("of %s follow from the question", (kind) => {
    for (const { question, answer } of problems.filter((problem) => problem.kind === kind)) {
      const expected = [ORACLES[kind](question)].flat();
      const parts = answer.startsWith("(") ? answer.slice(1, -1).split(",") : [answer];
      const values = parts.map((part) => evaluate(part));
      expect(values, question).toEqual(expected.map((value) => expect.closeTo(value, 3)));
    }
  });
});

describe("working", () => {
  it("states only true arithmetic", () => {
    const equations = problems.flatMap(formulasOf).filter((text) => constantSides(text).length > 1);
    expect(equations.length).toBeGreaterThan(700);
    for (const equation of equations) {
      const [first, ...others] = constantSides(equation);
      for (const other of others) expect(other, equation).toBeCloseTo(first, 9);
    }
  });

  it("is written as a person would write it", () => {
    const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));
    for (const formula of problems.flatMap((problem) => [...formulasOf(problem), problem.answer])) {
      expect(formula).not.toMatch(/[+-] -|--|\\cdot -|[+-] 0\b|\d\.\d|NaN|undefined|Infinity/);
      expect(formula).not.toMatch(/(?<![\d^])[01](?:[xy]|\\(?:sqrt|sin|cos|pi))/);
      expect(formula.split("{").length, formula).toBe(formula.split("}").length);
      for (const [, top, bottom] of formula.matchAll(/\\frac\{(\d+)(?:\\.*?)?\}\{(\d+)\}/g)) {
        expect(gcd(Number(top), Number(bottom)), formula).toBe(1);
        expect(bottom, formula).not.toBe("1");
      }
      for (const [, radicand] of formula.matchAll(/\\sqrt\{(\d+)\}/g)) {
        const squares = [4, 9, 25, 49, 121].filter((square) => Number(radicand) % square === 0);
        expect(squares, formula).toEqual([]);
      }
    }
  });
});

describe("diagrams", () => {
  it("have the lengths and angles that the text states", () => {
    let checked = 0;
    for (const problem of problems) {
      for (const formula of formulasOf(problem)) {
        const measured = measure(formula.split(" = ")[0], problem);
        const stated = constantSides(formula).at(-1);
        if (measured === undefined || stated === undefined) continue;
        expect(measured, `${formula} in ${problem.question}`).toBeCloseTo(stated, 6);
        checked++;
      }
    }
    expect(checked).toBeGreaterThan(1000);
  });

  it("put each point where the text says it is", () => {
    let checked = 0;
    for (const problem of problems) {
      const drawn = problem.steps.flatMap(({ marks }) => marks.flatMap(pointsOf));
      for (const formula of formulasOf(problem)) {
        const match = /^([A-Z])\((-?\d+), (-?\d+)\)$/.exec(formula);
        if (!match) continue;
        for (const { at } of drawn.filter(({ name }) => name === match[1])) {
          expect(at.join(), problem.question).toBe(`${match[2]},${match[3]}`);
          checked++;
        }
      }
    }
    expect(checked).toBeGreaterThan(1000);
  });
});
