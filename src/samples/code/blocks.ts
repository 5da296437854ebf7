import type { Dice } from "../dice.js";
import type { Mark, Space } from "../scene.js";
import { spellBars, spellPie } from "./charts.js";
import { spellCurve, spellEllipse } from "./curves.js";
import { spellArrow, spellGuide, spellPath, spellPolygon, spellPrism, spellSpokes } from "./lines.js";
import type { Pen, Spellings } from "./pen.js";
import { spellCaption, spellLabels } from "./text.js";

interface Allowance {
  /** How often a mark gets one of its full spellings. */
  fullShare: number;
  /** Lines of drawing to aim for at most. Imports and the making of the axes come on top. */
  lines: number;
  /** How many drafts compete on richness. More would make one spelling crowd out the others. */
  rivals: number;
}

interface Draft {
  lines: string[];
  declared: Set<string>;
}

// Only the middle block is labelled by its syntax, so that is where the tokens are spent.
const MIDDLE: Allowance = { fullShare: 1, lines: 6, rivals: 3 };
const FIRST: Allowance = { fullShare: 0.4, lines: 2, rivals: 1 };
const OTHER: Allowance = { fullShare: 0.5, lines: 4, rivals: 1 };
const DRAFTS = 16;

/** Python for each step's marks, or "" for a step without any. The blocks run in order as one program. */
export function writeBlocks(steps: Mark[][], space: Space, dice: Dice): string[] {
  const solid = space === "solid";
  const pen: Pen = { dice, solid, ax: solid || dice.chance(0.45) ? "ax" : "plt", declared: new Set() };
  const drawing = steps.filter((marks) => marks.length > 0);
  const middle = drawing[Math.ceil(drawing.length / 2) - 1];
  const blocks = steps.map((marks, index) =>
    writeBlock(marks, marks === middle ? MIDDLE : index === 0 ? FIRST : OTHER, pen),
  );

  const imports = ["import matplotlib.pyplot as plt"];
  if (blocks.flat().some((line) => line.includes("np."))) imports.push("import numpy as np");
  blocks[0].unshift(...dice.shuffle(imports), ...openAxes(space, pen));

  const quote = dice.pick(['"', "'"]);
  return blocks.map((lines) => lines.join("\n").replaceAll('"', quote));
}

/** The richest of a few drafts that fit the allowance, or the shortest draft if none does. */
function writeBlock(marks: Mark[], allowance: Allowance, pen: Pen): string[] {
  const drafts = Array.from({ length: DRAFTS }, () => draft(marks, allowance, pen));
  const limit = Math.max(allowance.lines, Math.min(...drafts.map(({ lines }) => lines.length)));
  const rivals = drafts.filter(({ lines }) => lines.length <= limit).slice(0, allowance.rivals);
  const best = rivals.reduce((a, b) => (richness(b) > richness(a) ? b : a));
  pen.declared = best.declared;
  return best.lines;
}

/** Roughly the number of syntax nodes. Control flow is the rarest kind, so it counts double. */
function richness({ lines }: Draft): number {
  const count = (pattern: RegExp): number => lines.join("\n").match(pattern)?.length ?? 0;
  return count(/\(|(?<!\w)[[{]| [+-]?= /g) + 2 * count(/\b(for|while|if|return)\b/g);
}

function draft(marks: Mark[], { fullShare }: Allowance, pen: Pen): Draft {
  const trial = { ...pen, declared: new Set(pen.declared) };
  const lines = marks.flatMap((mark) => {
    const { brief, full } = spell(mark, trial);
    return pen.dice.pick(pen.dice.chance(fullShare) ? full : brief)();
  });
  return { lines, declared: trial.declared };
}

function openAxes(space: Space, { ax, dice }: Pen): string[] {
  switch (space) {
    case "solid":
      return [`ax = plt.${dice.pick(["axes", "subplot", "figure().add_subplot"])}(projection="3d")`];
    case "plane":
      return [
        ax === "plt" ? 'plt.axis("equal")' : `ax = plt.${dice.pick(["axes", "subplot"])}(aspect="equal")`,
      ];
    case "graph":
      return ax === "plt" ? [] : [dice.pick(["fig, ax = plt.subplots()", "ax = plt.gca()"])];
  }
}

function spell(mark: Mark, pen: Pen): Spellings {
  switch (mark.type) {
    case "labels":
      return spellLabels(mark, pen);
    case "path":
      return spellPath(mark, pen);
    case "spokes":
      return spellSpokes(mark, pen);
    case "polygon":
      return spellPolygon(mark, pen);
    case "prism":
      return spellPrism(mark, pen);
    case "arrow":
      return spellArrow(mark, pen);
    case "ellipse":
      return spellEllipse(mark, pen);
    case "curve":
      return spellCurve(mark, pen);
    case "guide":
      return spellGuide(mark, pen);
    case "bars":
      return spellBars(mark, pen);
    case "pie":
      return spellPie(mark, pen);
    case "caption":
      return spellCaption(mark, pen);
  }
}
