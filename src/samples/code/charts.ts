/** Spellings of statistical charts. */
import type { MarkOf } from "../scene.js";
import { indent, list, type Pen, type Spellings } from "./pen.js";

export function spellBars({ values, heights }: MarkOf<"bars">, { ax, dice }: Pen): Spellings {
  const name = dice.pick(["counts", "freq", "tally"]);
  const entries = values.map((value, i) => `${value}: ${heights[i]}`).join(", ");
  return {
    brief: [
      () => [`${ax}.bar(${list(values)}, ${list(heights)})`],
      () => [`${name} = ${list(heights)}`, `${ax}.bar(${list(values)}, ${name})`],
    ],
    full: [
      () => [`${name} = {${entries}}`, `${ax}.bar(list(${name}), list(${name}.values()))`],
      () => [`for v, n in zip(${list(values)}, ${list(heights)}):`, ...indent(`${ax}.bar(v, n)`)],
    ],
  };
}

export function spellPie({ angles, names }: MarkOf<"pie">, { ax, dice }: Pen): Spellings {
  const name = dice.pick(["angles", "sectors", "shares"]);
  const labels = list(names.map((text) => `"${text}"`));
  const entries = names.map((text, i) => `"${text}": ${angles[i]}`).join(", ");
  return {
    brief: [() => [`${ax}.pie(${list(angles)}, labels=${labels})`]],
    full: [
      () => [`${name} = {${entries}}`, `${ax}.pie(list(${name}.values()), labels=list(${name}))`],
      () => [
        `${name} = ${list(angles.slice(0, -1))}`,
        `${name} += [360 - sum(${name})]`,
        `${ax}.pie(${name}, labels=${labels})`,
      ],
    ],
  };
}
