import type { Dice } from "../dice.js";
import type { Point } from "../scene.js";

/** The state of one trace's program while it is being written. */
export interface Pen {
  dice: Dice;
  /** What plotting methods are called on. */
  ax: "ax" | "plt";
  solid: boolean;
  /** Points that earlier lines assigned to variables. No other name is relied on between marks. */
  declared: Set<string>;
}

/** One way to draw a mark, as lines of Python. Lazy, because writing it may declare points. */
export type Spelling = () => string[];

export interface Spellings {
  /** As few tokens as will do. */
  brief: Spelling[];
  /** With loops, functions, assignments and literals. */
  full: Spelling[];
}

export function number(value: number): string {
  return String(Math.round(value * 100) / 100);
}

export function list(items: readonly (string | number)[]): string {
  return `[${items.map((item) => (typeof item === "number" ? number(item) : item)).join(", ")}]`;
}

export function tuple(coordinates: readonly number[]): string {
  return `(${coordinates.map(number).join(", ")})`;
}

export function indent(...lines: string[]): string[] {
  return lines.map((line) => `    ${line}`);
}

function variableOf(point: Point, pen: Pen): string | undefined {
  return point.name !== undefined && pen.declared.has(point.name) ? point.name : undefined;
}

/** The point as one expression: its variable if it has one, or else a tuple. */
export function refer(point: Point, pen: Pen): string {
  return variableOf(point, pen) ?? tuple(point.at);
}

export function referAll(points: Point[], pen: Pen): string {
  return points.map((point) => refer(point, pen)).join(", ");
}

/** The point as separate arguments. */
export function spread(point: Point, pen: Pen): string {
  const variable = variableOf(point, pen);
  return variable ? `*${variable}` : point.at.map(number).join(", ");
}

/** One list for each axis, as `plot` takes them. */
export function columns(points: Point[]): string {
  return points[0].at.map((_, axis) => list(points.map(({ at }) => at[axis]))).join(", ");
}

/** The line that assigns those named points that have no variable yet, if there are any. */
export function declare(points: Point[], pen: Pen): string[] {
  const fresh = new Map<string, string>();
  for (const { name, at } of points) {
    if (name === undefined || pen.declared.has(name)) continue;
    fresh.set(name, tuple(at));
    pen.declared.add(name);
  }
  return fresh.size === 0 ? [] : [`${[...fresh.keys()].join(", ")} = ${[...fresh.values()].join(", ")}`];
}

export function colour({ dice }: Pen): string {
  return dice.pick(["red", "blue", "green", "gray", "black", "orange", "purple"]);
}
