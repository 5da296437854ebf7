/** What a problem can draw. Coordinates are exact; only the code writer rounds them. */

export interface Point {
  /** [x, y], or [x, y, z] in a solid scene. */
  at: readonly number[];
  name?: string;
}

export interface NamedPoint extends Point {
  name: string;
}

export interface Label {
  point: Point;
  text: string;
}

export type Mark =
  | { type: "labels"; labels: Label[]; dots: boolean }
  | { type: "path"; points: Point[]; dashed: boolean }
  | { type: "spokes"; hub: Point; ends: Point[] }
  | { type: "polygon"; points: Point[]; shaded: boolean }
  | { type: "prism"; base: Point[]; height: number }
  | { type: "arrow"; from: Point; to: Point }
  | { type: "ellipse"; centre: Point; radii: [number, number] }
  | { type: "curve"; formula: string; from: number; to: number; shaded: boolean }
  | { type: "guide"; axis: "x" | "y"; value: number }
  | { type: "bars"; values: number[]; heights: number[] }
  | { type: "pie"; angles: number[]; names: string[] }
  | { type: "caption"; quantity: string; value: string };

export type MarkOf<Type extends Mark["type"]> = Extract<Mark, { type: Type }>;

/** A graph scales its two axes freely, a plane keeps angles true, and a solid has three axes. */
export type Space = "graph" | "plane" | "solid";

export function point(name: string, ...at: number[]): NamedPoint {
  return { name, at };
}

export function spot(...at: number[]): Point {
  return { at };
}

export function midpoint(a: Point, b: Point): Point {
  return { at: a.at.map((value, axis) => (value + b.at[axis]) / 2) };
}

export function polar(name: string, radius: number, degrees: number): NamedPoint {
  const angle = (degrees * Math.PI) / 180;
  return point(name, radius * Math.cos(angle), radius * Math.sin(angle));
}

/** A dot and a name at each point. */
export function dots(...points: NamedPoint[]): Mark {
  return { type: "labels", labels: points.map((point) => ({ point, text: point.name })), dots: true };
}

/** Names alone, for the corners of something drawn. */
export function names(...points: NamedPoint[]): Mark {
  return { type: "labels", labels: points.map((point) => ({ point, text: point.name })), dots: false };
}

export function notes(...entries: [Point, string | number][]): Mark {
  const labels = entries.map(([point, text]) => ({ point, text: String(text) }));
  return { type: "labels", labels, dots: false };
}

export function path(...points: Point[]): Mark {
  return { type: "path", points, dashed: false };
}

export function dashed(...points: Point[]): Mark {
  return { type: "path", points, dashed: true };
}

/** A segment from the hub to each end. */
export function spokes(hub: Point, ...ends: Point[]): Mark {
  return { type: "spokes", hub, ends };
}

export function outline(...points: Point[]): Mark {
  return { type: "polygon", points, shaded: false };
}

export function shade(...points: Point[]): Mark {
  return { type: "polygon", points, shaded: true };
}

/** The upright edges and the top face over a base that lies in z = 0. */
export function prism(base: Point[], height: number): Mark {
  return { type: "prism", base, height };
}

export function arrow(from: Point, to: Point): Mark {
  return { type: "arrow", from, to };
}

/** In a solid scene it lies in z = 0. */
export function ellipse(centre: Point, width: number, height: number): Mark {
  return { type: "ellipse", centre, radii: [width, height] };
}

export function circle(centre: Point, radius: number): Mark {
  return ellipse(centre, radius, radius);
}

/** The formula is a NumPy expression in `x`. */
export function curve(formula: string, from: number, to: number): Mark {
  return { type: "curve", formula, from, to, shaded: false };
}

export function areaUnder(formula: string, from: number, to: number): Mark {
  return { type: "curve", formula, from, to, shaded: true };
}

/** The whole line on which that coordinate has that value. */
export function guide(axis: "x" | "y", value: number): Mark {
  return { type: "guide", axis, value };
}

export function bars(values: number[], heights: number[]): Mark {
  return { type: "bars", values, heights };
}

/** Sectors of the unit circle, in degrees, anticlockwise from the x axis. */
export function pie(angles: number[], names: string[]): Mark {
  return { type: "pie", angles, names };
}

export function caption(quantity: string, value: string | number): Mark {
  return { type: "caption", quantity, value: String(value) };
}

/** A coefficient and a NumPy expression as one term, for `sum` to join. */
export function times(coefficient: number, expression: string): string {
  if (coefficient === 0) return "0";
  if (Math.abs(coefficient) === 1) return coefficient < 0 ? `-${expression}` : expression;
  return `${coefficient} * ${expression}`;
}
