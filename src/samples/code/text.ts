/** Spellings of the marks that put words on the diagram. */
import type { Label, MarkOf } from "../scene.js";
import {
  colour,
  declare,
  indent,
  list,
  type Pen,
  refer,
  referAll,
  type Spelling,
  type Spellings,
  spread,
} from "./pen.js";

export function spellLabels({ labels, dots }: MarkOf<"labels">, pen: Pen): Spellings {
  return labels.length === 1 ? spellOneLabel(labels[0], dots, pen) : spellManyLabels(labels, dots, pen);
}

/** The lines that put a text, and perhaps a dot, at a point given both whole and as arguments. */
function place(whole: string, parts: string, text: string, dot: boolean, pen: Pen): string[] {
  const { ax, dice, solid } = pen;
  const words =
    solid || dice.chance(0.55) ? `${ax}.text(${parts}, ${text})` : `${ax}.annotate(${text}, ${whole})`;
  if (!dot) return [words];
  return [dice.chance(0.65) ? `${ax}.scatter(${parts})` : `${ax}.plot(${parts}, "o")`, words];
}

function spellOneLabel({ point, text }: Label, dot: boolean, pen: Pen): Spellings {
  const { ax, dice } = pen;
  const direct = (): string[] => place(refer(point, pen), spread(point, pen), `"${text}"`, dot, pen);
  const declared = (): string[] => [...declare([point], pen), ...direct()];
  const p = dice.pick(["p", "pos", "where", "spot"]);
  const draw = dice.pick(["mark", "tag", "put", "show"]);
  const table = dice.pick(["marks", "found", "extra", "notes"]);
  return {
    brief: dot ? [direct, declared, declared] : [direct],
    full: [
      declared,
      () => [
        `def ${draw}(${p}, s):`,
        ...indent(...place(p, `*${p}`, "s", dot, pen)),
        `${draw}(${refer(point, pen)}, "${text}")`,
      ],
      () => [
        `${table} = {"${text}": ${refer(point, pen)}}`,
        `for key, ${p} in ${table}.items():`,
        ...indent(...place(p, `*${p}`, "key", dot, pen)),
      ],
      () => [
        `${p}, font = ${refer(point, pen)}, {"color": "${colour(pen)}"}`,
        ...(dot ? [`${ax}.scatter(*${p}, **font)`] : []),
        `${ax}.text(*${p}, "${text}", **font)`,
      ],
      () => [
        `${p} = np.array(${list(point.at)})`,
        ...(dot ? [`${ax}.scatter(*${p})`] : []),
        `${ax}.text(*${p}, "${text}", ha="left" if ${p}[0] > 0 else "right")`,
      ],
    ],
  };
}

function spellManyLabels(labels: Label[], dots: boolean, pen: Pen): Spellings {
  const { ax, dice } = pen;
  const points = labels.map(({ point }) => point);
  const texts = labels.every(({ text }) => text.length === 1)
    ? `"${labels.map(({ text }) => text).join("")}"`
    : list(labels.map(({ text }) => `"${text}"`));
  const p = dice.pick(["p", "pt", "pos", "v", "q"]);
  const s = dice.pick(["name", "s", "tag", "label", "key"]);
  const i = dice.pick(["i", "j", "k", "n"]);
  const all = dice.pick(["pts", "spots", "places", "marks", "nodes"]);
  const body = (at: string, text: string): string[] => indent(...place(at, `*${at}`, text, dots, pen));
  const places = (): string => `[${referAll(points, pen)}]`;
  const entries = (join: (text: string, at: string) => string): string =>
    labels.map(({ point, text }) => join(`"${text}"`, refer(point, pen))).join(", ");
  const scatter = dots ? [`${ax}.scatter(*zip(*${all}))`] : [];
  const zipped = (): string[] => [`for ${s}, ${p} in zip(${texts}, ${places()}):`, ...body(p, s)];
  const paired = (): string[] => [
    `for ${s}, ${p} in [${entries((text, at) => `(${text}, ${at})`)}]:`,
    ...body(p, s),
  ];
  const oneByOne = (): string[] =>
    labels.flatMap(({ point, text }) => place(refer(point, pen), spread(point, pen), `"${text}"`, dots, pen));
  // A dict would lose a repeated text.
  const distinct = new Set(labels.map(({ text }) => text)).size === labels.length;
  const keyed: Spelling[] = [
    () => [
      `${all} = {${entries((text, at) => `${text}: ${at}`)}}`,
      `for ${s}, ${p} in ${all}.items():`,
      ...body(p, s),
    ],
    () => [`${all} = dict(zip(${texts}, ${places()}))`, `for ${s} in ${all}:`, ...body(`${all}[${s}]`, s)],
  ];
  return {
    brief: labels.length === 2 && !dots ? [zipped, oneByOne] : [zipped],
    full: [
      () => [...declare(points, pen), ...zipped()],
      () => [...declare(points, pen), ...paired()],
      ...(distinct ? keyed : []),
      () => [`${all} = ${places()}`, `for ${i}, ${p} in enumerate(${all}):`, ...body(p, `${texts}[${i}]`)],
      () => [
        `${all} = ${places()}`,
        ...scatter,
        `for ${i} in range(len(${all})):`,
        ...indent(`${ax}.text(*${all}[${i}], ${texts}[${i}])`),
      ],

      () => [
        `for ${i}, ${p} in enumerate(${places()}):`,
        ...indent(
          ...(dots ? [`${ax}.scatter(*${p})`] : []),
          `side = "bottom" if ${p}[1] > 0 else "top"`,
          `${ax}.text(*${p}, ${texts}[${i}], va=side)`,
        ),
      ],
      () => [
        `${all}, todo = ${places()}, ${texts.startsWith("[") ? texts : `list(${texts})`}`,
        ...scatter,
        "while todo:",
        ...indent(`${ax}.text(*${all}.pop(), todo.pop())`),
      ],
    ],
  };
}

export function spellCaption({ quantity, value }: MarkOf<"caption">, pen: Pen): Spellings {
  const title = pen.ax === "ax" ? "ax.set_title" : "plt.title";
  const result = pen.dice.pick(["result", "value", "total", "ans"]);
  const literal = /^-?\d+$/.test(value) ? value : `"${value}"`;
  return {
    brief: [() => [`${title}("${quantity} = ${value}")`]],
    full: [
      () => [`${result} = ${literal}`, `${title}(f"${quantity} = {${result}}")`],
      () => [`parts = ["${quantity}", "${value}"]`, `${title}(" = ".join(parts))`],
    ],
  };
}
