/** Spellings of the marks that are sampled along a parameter. */
import { sum } from "../latex.js";
import { type MarkOf, times } from "../scene.js";
import { declare, indent, list, number, type Pen, refer, type Spellings } from "./pen.js";

export function spellCurve({ formula, from, to, shaded }: MarkOf<"curve">, pen: Pen): Spellings {
  const { ax, dice } = pen;
  const x = dice.pick(["x", "x", "xs", "t", "u"]);
  const y = dice.pick(["y", "ys", "vals", "heights"]);
  const f = dice.pick(["f", "g", "func", "curve"]);
  const of = (variable: string): string => formula.replace(/\bx\b/g, variable);
  const grid = `${x} = np.linspace(${number(from)}, ${number(to)})`;
  const draw = (values: string): string =>
    shaded ? `${ax}.fill_between(${x}, ${values}, alpha=0.3)` : `${ax}.plot(${x}, ${values})`;
  return {
    brief: [() => [grid, draw(of(x))]],
    full: [
      () => [grid, `${y} = ${of(x)}`, draw(y)],
      () => [grid, `${y} = [${of("v")} for v in ${x}]`, draw(y)],
      () => [grid, draw(`np.array([${of("a")} for a in ${x}])`)],
      () => [`def ${f}(x):`, ...indent(`return ${formula}`), grid, draw(`${f}(${x})`)],
      () => [`span = ${list([from, to])}`, `${x} = np.linspace(*span)`, draw(of(x))],
      () => [
        `${x}, ${y} = np.linspace(${number(from)}, ${number(to)}), []`,
        `for v in ${x}:`,
        ...indent(`${y}.append(${of("v")})`),
        draw(y),
      ],
    ],
  };
}

export function spellEllipse({ centre, radii }: MarkOf<"ellipse">, pen: Pen): Spellings {
  const { ax, dice } = pen;
  const t = dice.pick(["t", "a", "theta", "phi"]);
  const grid = `${t} = np.linspace(0, 2 * np.pi)`;
  const coordinates = (angle: string): string =>
    ["cos", "sin"]
      .map((wave, axis) =>
        sum(times(Number(number(radii[axis])), `np.${wave}(${angle})`), number(centre.at[axis])),
      )
      .join(", ");
  const sampled = (): string[] => [grid, `${ax}.plot(${coordinates(t)})`];
  const patch = (): string[] => [
    ...declare([centre], pen),
    `${ax === "ax" ? ax : "plt.gca()"}.add_patch(plt.Circle(${refer(centre, pen)}, ${number(radii[0])}, fill=False))`,
  ];
  return {
    brief: radii[0] === radii[1] && !pen.solid ? [sampled, patch] : [sampled],
    full: [
      () => [grid, `xs, ys = ${coordinates(t)}`, `${ax}.plot(xs, ys)`],
      () => [grid, `rim = [(${coordinates("v")}) for v in ${t}]`, `${ax}.plot(*zip(*rim))`],
    ],
  };
}
