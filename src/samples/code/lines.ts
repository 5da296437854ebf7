/** Spellings of the marks made of straight lines. */
import type { MarkOf, Point } from "../scene.js";
import {
  colour,
  columns,
  declare,
  indent,
  list,
  number,
  type Pen,
  refer,
  referAll,
  type Spellings,
  spread,
} from "./pen.js";

/** Ways to pass the points to a method, such as `plot` or `fill`, that takes one sequence for each axis. */
function spellThrough(points: Point[], call: (axes: string) => string, name: string, pen: Pen): Spellings {
  const p = pen.dice.pick(["p", "v", "q"]);
  const axes = pen.solid ? "xs, ys, zs" : pen.dice.pick(["xs, ys", "px, py", "u, w"]);
  const all = (): string => referAll(points, pen);
  const zipped = (): string[] => [...declare(points, pen), call(`*zip(${all()})`)];
  const named = points.some((point) => point.name !== undefined);
  const known = points.every((point) => pen.declared.has(point.name ?? ""));
  const literal = (): string[] => [call(columns(points))];
  return {
    brief: known || (named && points.length > 2) ? [zipped] : named ? [zipped, literal] : [literal],
    full: [
      () => [`${axes} = zip(${all()})`, call(axes)],
      () => [`${axes} = ${columns(points)}`, call(axes)],
      () => [`${name} = np.array([${all()}])`, call(`*${name}.T`)],
      () => [...declare(points, pen), `${name} = np.array([${all()}]).T`, call(`*${name}`)],
      () => [
        `${name} = [${all()}]`,
        pen.solid
          ? call(`*[[${p}[i] for ${p} in ${name}] for i in range(3)]`)
          : call(`[${p}[0] for ${p} in ${name}], [${p}[1] for ${p} in ${name}]`),
      ],
      () => [
        `${name} = [${referAll(points.slice(0, -1), pen)}]`,
        `${name} += [${referAll(points.slice(-1), pen)}]`,
        call(`*zip(*${name})`),
      ],
    ],
  };
}

export function spellPath({ points, dashed }: MarkOf<"path">, pen: Pen): Spellings {
  const { ax, dice } = pen;
  const name = dice.pick(["seg", "line", "route", "ends", "link"]);
  const style = dashed
    ? dice.pick([', "--"', ', ":"', ', "k--"', ', ls="--"'])
    : dice.pick(["", "", ", lw=2"]);
  const { brief, full } = spellThrough(points, (axes) => `${ax}.plot(${axes}${style})`, name, pen);
  const join = dice.pick(["join", "connect", "draw"]);
  return {
    brief,
    full: [
      ...full,
      () => [
        `${name} = [${referAll(points, pen)}]`,
        `for i in range(1, len(${name})):`,
        ...indent(`${ax}.plot(*zip(${name}[i - 1], ${name}[i])${style})`),
      ],
      () => [
        `style = {"color": "${colour(pen)}"${dashed ? ', "ls": "--"' : ""}}`,
        `${ax}.plot(${columns(points)}, **style)`,
      ],
      () => [
        `def ${join}(ends):`,
        ...indent(`return ${ax}.plot(*zip(*ends)${style})`),
        `${name} = ${join}([${referAll(points, pen)}])`,
      ],
    ],
  };
}

export function spellPolygon({ points, shaded }: MarkOf<"polygon">, pen: Pen): Spellings {
  const { ax, dice } = pen;
  const name = dice.pick(["shape", "corners", "ring", "poly", points.length === 3 ? "tri" : "quad"]);
  if (shaded) {
    const alpha = dice.pick([0.2, 0.3, 0.4]);
    return spellThrough(points, (axes) => `${ax}.fill(${axes}, alpha=${alpha})`, name, pen);
  }
  const corners = (): string => `${name} = [${referAll(points, pen)}]`;
  const closed = spellThrough([...points, points[0]], (axes) => `${ax}.plot(${axes})`, name, pen);
  const hollow = spellThrough(points, (axes) => `${ax}.fill(${axes}, fill=False)`, name, pen);
  return {
    brief: pen.solid ? closed.brief : [...closed.brief, ...hollow.brief],
    full: [
      ...dice.shuffle(closed.full).slice(0, 2),
      () => [corners(), `${name}.append(${name}[0])`, `${ax}.plot(*zip(*${name}))`],
      () => [
        corners(),
        `for i in range(${points.length}):`,
        ...indent(`${ax}.plot(*zip(${name}[i - 1], ${name}[i]), "k")`),
      ],
    ],
  };
}

export function spellSpokes({ hub, ends }: MarkOf<"spokes">, pen: Pen): Spellings {
  const { ax, dice } = pen;
  const end = dice.pick(["end", "tip", "p", "corner"]);
  const name = dice.pick(["edges", "rays", "sides"]);
  const targets = (): string => `[${referAll(ends, pen)}]`;
  const loop = (): string[] => [
    ...declare([hub], pen),
    `for ${end} in ${targets()}:`,
    ...indent(`${ax}.plot(*zip(${refer(hub, pen)}, ${end}))`),
  ];
  return {
    brief:
      ends.length === 2
        ? spellPath({ type: "path", points: [ends[0], hub, ends[1]], dashed: false }, pen).brief
        : [loop],
    full: [
      () => [...declare([hub, ...ends], pen), ...loop()],
      () => [
        `${name} = ${targets()}`,
        `for i in range(len(${name})):`,
        ...indent(`${ax}.plot(*zip(${refer(hub, pen)}, ${name}[i]))`),
      ],
      () => [
        `${name} = [np.array([${refer(hub, pen)}, ${end}]).T for ${end} in ${targets()}]`,
        `while ${name}:`,
        ...indent(`${ax}.plot(*${name}.pop())`),
      ],
      () => [
        `${name} = [(${refer(hub, pen)}, ${end}) for ${end} in ${targets()}]`,
        `for a, b in ${name}:`,
        ...indent(`${ax}.plot(*zip(a, b), "k")`),
      ],
      () => [
        `for ${end} in ${targets()}:`,
        ...indent(`seg = np.array([${refer(hub, pen)}, ${end}])`, `${ax}.plot(*seg.T)`),
      ],
    ],
  };
}

export function spellPrism({ base, height }: MarkOf<"prism">, pen: Pen): Spellings {
  const ring = (): string => referAll([...base, base[0]], pen);
  const unzipped = (): string[] => [
    `xs, ys, _ = zip(${ring()})`,
    `ax.plot(xs, ys, ${height})`,
    "for x, y in zip(xs, ys):",
    ...indent(`ax.plot([x, x], [y, y], [0, ${height}])`),
  ];
  return {
    brief: [unzipped],
    full: [
      unzipped,
      () => [
        `low = np.array([${ring()}])`,
        `top = low + [0, 0, ${height}]`,
        "for edge in [top, *zip(low, top)]:",
        ...indent("ax.plot(*zip(*edge))"),
      ],
      () => [
        `lid = [(x, y, ${height}) for x, y, _ in [${ring()}]]`,
        "ax.plot(*zip(*lid))",
        "for x, y, z in lid:",
        ...indent("ax.plot([x, x], [y, y], [0, z])"),
      ],
    ],
  };
}

export function spellArrow({ from, to }: MarkOf<"arrow">, pen: Pen): Spellings {
  const { ax, dice } = pen;
  const shift = to.at.map((value, axis) => value - from.at[axis]);
  const name = dice.pick(["vec", "move", "shift", "delta"]);
  const call = (parts: string): string =>
    `${ax}.arrow(${spread(from, pen)}, ${parts}, head_width=0.2, length_includes_head=True)`;
  return {
    brief: [() => [call(shift.map(number).join(", "))]],
    full: [
      () => [`${name} = np.array(${list(shift)})`, call(`*${name}`)],
      () => [`dx, dy = np.subtract(${referAll([to, from], pen)})`, call("dx, dy")],
      () => [`${name} = [b - a for a, b in zip(${referAll([from, to], pen)})]`, call(`*${name}`)],
      () => [`${name} = np.array(${refer(to, pen)})`, `${name} -= ${refer(from, pen)}`, call(`*${name}`)],
    ],
  };
}

export function spellGuide({ axis, value }: MarkOf<"guide">, pen: Pen): Spellings {
  const method = `${pen.ax}.${axis === "x" ? "axvline" : "axhline"}`;
  const at = number(value);
  const level = pen.dice.pick(["level", "cut", `${axis}0`]);
  return {
    brief: [() => [`${method}(${at}, c="k")`], () => [`${method}(${at}, c="r", ls=":")`]],
    full: [
      () => [`${level} = ${at}`, `${method}(${level}, color="${colour(pen)}")`],
      () => [`look = {"ls": ":", "c": "${colour(pen)}"}`, `${method}(${at}, **look)`],
    ],
  };
}
