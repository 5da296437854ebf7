/** Each kind's answer from the question's text alone, by search, quadrature or coordinates where it can. */
import { evaluate, formulas } from "./evaluate.js";

type Curve = (x: number) => number;

const { abs, cos, hypot, sin, sqrt, PI } = Math;

function integers(text: string): number[] {
  return (text.match(/-?\d+/g) ?? []).map(Number);
}

/** The first group of every match. */
function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1]);
}

/** The right-hand sides of the question's equations, in order. */
function givens(question: string): string[] {
  return formulas(question).flatMap((formula) => formula.split(" = ").slice(1));
}

function rows(question: string): string[] {
  return captures(question, /\\begin\{cases\}(.*)\\end/g)[0].split("\\\\");
}

function curve(latex: string): Curve {
  return (x) => evaluate(latex, { x });
}

function range(from: number, to: number): number[] {
  return Array.from({ length: to - from + 1 }, (_, i) => from + i);
}

/** The midpoint rule. */
function integrate(f: Curve, from: number, to: number): number {
  const width = (to - from) / 1000;
  return range(0, 999).reduce((total, i) => total + f(from + (i + 0.5) * width) * width, 0);
}

function bisect(f: Curve, low: number, high: number): number {
  const middle = (low + high) / 2;
  if (high - low < 1e-9) return middle;
  return f(low) * f(middle) <= 0 ? bisect(f, low, middle) : bisect(f, middle, high);
}

export const ORACLES: Record<string, (question: string) => number | number[]> = {
  "linear-system"(question) {
    const [f, g] = rows(question).map((row) => curve(row.split("=")[1]));
    const x = bisect((at) => f(at) - g(at), -50, 50);
    return [x, f(x)];
  },
  "feasible-region"(question) {
    const limits = rows(question).filter((row) => row.includes("\\le"));
    const grid = range(0, 15).flatMap((x) => range(0, 15).map((y) => ({ x, y })));
    const feasible = grid.filter((at) => limits.every((row) => evaluate(row.replace("\\le", "-"), at) <= 0));
    return Math.max(...feasible.map((at) => evaluate(givens(question)[0], at)));
  },
  "parabola-triangle"(question) {
    const f = curve(givens(question)[0]);
    const [left, right] = range(-20, 20).filter((x) => f(x) === 0);
    return abs((right - left) * f(0)) / 2;
  },
  "circle-chord"(question) {
    const [, centre] = integers(question);
    const radius = evaluate(formulas(question)[1]);
    return 2 * radius * cos(Math.asin((Number(givens(question)[0]) - centre) / radius));
  },
  "vector-angle"(question) {
    const [ax, ay, bx, by, cx, cy] = integers(question);
    return cos(Math.atan2(by - ay, bx - ax) - Math.atan2(cy - ay, cx - ax));
  },
  "focal-triangle"(question) {
    const [, aa, , bb] = integers(question);
    const [a, b, c] = [aa, bb, aa - bb].map(sqrt);
    const right = bisect((t) => (a * cos(t) - c) * (a * cos(t) + c) + (b * sin(t)) ** 2, 0, PI / 2);
    return c * b * sin(right);
  },
  "root-tangent"(question) {
    const [f, x] = [curve(givens(question)[0]), Number(givens(question)[1])];
    return f(x) - (x * (f(x + 1e-5) - f(x - 1e-5))) / 2e-5;
  },
  "sine-area"(question) {
    const [f, from, to] = givens(question);
    return integrate((x) => abs(curve(f)(x)), evaluate(from), evaluate(to));
  },
  "piecewise-area"(question) {
    const [[left, condition], [right]] = rows(question).map((row) => row.split(", &"));
    const [[cut], end] = [integers(condition), Number(givens(question)[2])];
    return integrate(curve(left), 0, cut) + integrate((x) => abs(curve(right)(x)), cut, end);
  },
  "sine-wave"(question) {
    const heights = range(0, 20).map(curve(givens(question)[0]));
    const peak = heights.findIndex((y) => y > Math.max(...heights) - 1e-9);
    const trough = heights.findIndex((y) => y < Math.min(...heights) + 1e-9);
    return hypot(trough - peak, heights[trough] - heights[peak]);
  },
  "side-from-sines"(question) {
    const [angle, side, sine] = givens(question).map((value) => evaluate(value));
    return (side * sine) / sin(angle);
  },
  "cosine-rule"(question) {
    const [b, c, degrees] = integers(question);
    return hypot(b - c * cos((degrees * PI) / 180), c * sin((degrees * PI) / 180));
  },
  "altitude-to-hypotenuse"(question) {
    const [, piece, height] = givens(question).map((value) => evaluate(value));
    return hypot(piece, height) / cos(Math.atan2(height, piece));
  },
  "divided-side"(question) {
    const [area, top, bottom] = integers(question);
    // With B = (0, 0), C = (2 × area, 0) and A = (0, 1), the height of ABE is E's x.
    const midpointX = (2 * area * top) / bottom / 2;
    return midpointX / 2;
  },
  "inscribed-angle"(question) {
    const base = evaluate(givens(question)[0]);
    // A level chord of the unit circle, seen from the top of the circle.
    return (2 * Math.atan2(cos(base), 1 + sin(base)) * 180) / PI;
  },
  "box-diagonal"(question) {
    const [length, width, height] = integers(question);
    return sin(Math.atan2(height, hypot(length, width)));
  },
  "pyramid-volume"(question) {
    const [[side], edge] = [integers(question), evaluate(givens(question)[0])];
    const height = bisect((z) => hypot(side / 2, side / 2, z) - edge, 0, edge);
    return integrate((z) => (side * (1 - z / height)) ** 2, 0, height);
  },
  "rolled-cone"(question) {
    const [slant, degrees] = integers(question);
    return slant * cos(Math.asin(degrees / 360));
  },
  "linear-density"(question) {
    const [, end, , cut] = integers(question);
    return integrate((x) => x, cut, end) / integrate((x) => x, 0, end);
  },
  "pie-sector"(question) {
    const [known, count, wanted] = integers(question);
    const everyone = count / (known / 360);
    return everyone * (wanted / 360);
  },
  "bar-chart-mean"(question) {
    const [values, counts] = formulas(question).map(integers);
    const data = values.flatMap((value, i) => Array<number>(counts[i]).fill(value));
    return data.reduce((a, b) => a + b) / data.length;
  },
  translation(question) {
    const [ax, ay, , , cx, cy, dx, dy] = integers(question);
    return [cx + dx - ax, cy + dy - ay];
  },
  dilation(question) {
    const [ax, ay, bx, by, top, bottom] = integers(question);
    return (hypot(ax - bx, ay - by) * top) / bottom;
  },
  "quarter-turn"(question) {
    const [px, py, degrees, cx, cy] = integers(question);
    const turn = ((question.includes("counterclockwise") ? degrees : -degrees) * PI) / 180;
    const [radius, angle] = [hypot(px - cx, py - cy), Math.atan2(py - cy, px - cx) + turn];
    return [cx + radius * cos(angle), cy + radius * sin(angle)];
  },
};
