import type { Dice } from "../dice.js";
import { fraction, pair, plain, root, sum, term, tex, vector } from "../latex.js";
import { FIND, type Problem, step, type Topic } from "../problem.js";
import {
  caption,
  curve,
  dashed,
  dots,
  midpoint,
  names,
  notes,
  outline,
  path,
  point,
  polar,
  shade,
  spot,
  times,
} from "../scene.js";

function sineWave(dice: Dice): Problem {
  const [P, Q] = dice.letters();
  const [a, c, half] = [dice.integer(1, 4), dice.integer(-1, 3), 2 * dice.integer(1, 3)];
  const [p, q] = [point(P, half / 2, c + a), point(Q, (3 * half) / 2, c - a)];
  const distance = root(half ** 2 + 4 * a ** 2);
  return {
    question: tex`On [[the graph of|the curve|the wave]] $y = ${sum(term(a, tex`\sin\frac{\pi x}{${half}}`), c)}$, $${P}$ is a [[highest point|peak|maximum]] and $${Q}$ is the next [[lowest point|trough|minimum]]. ${FIND} the distance $${P}${Q}$.`,
    space: "graph",
    steps: [
      step(
        tex`The [[wave|function|curve]] has amplitude $${a}$ and period $${2 * half}$.`,
        curve(sum(times(a, `np.sin(np.pi * x / ${half})`), c), 0, 2 * half),
      ),
      step(
        tex`[[Take|Choose|We may use]] $${P}${pair(p.at)}$; half a period later [[comes|we reach]] $${Q}${pair(q.at)}$.`,
        dots(p, q),
        dashed(p, spot(half / 2, c - a), q),
      ),
      step(
        tex`[[By Pythagoras,|The distance formula gives|Therefore]] $${P}${Q} = \sqrt{${half}^2 + ${2 * a}^2} = ${distance}$.`,
        path(p, q),
      ),
    ],
    answer: distance,
  };
}

function sideFromSines(dice: Dice): Problem {
  const [A, B, C, H] = dice.letters();
  // The sine of the angle at A is √radicand / 2.
  const [degrees, radicand] = dice.pick([
    [30, 1],
    [45, 2],
    [60, 3],
  ]);
  const [top, bottom] = dice.pick([
    [3, 5],
    [4, 5],
    [2, 3],
    [3, 4],
    [1, 3],
  ]);
  const scale = dice.integer(1, 3);
  const [side, height] = [bottom * scale, top * scale];
  const run = height / Math.tan((degrees * Math.PI) / 180);
  const [a, b, c] = [point(A, -run, 0), point(B, Math.sqrt(side ** 2 - height ** 2), 0), point(C, 0, height)];
  const foot = point(H, 0, 0);
  const length = root(radicand, 2 * height, radicand);
  return {
    question: tex`In $\triangle ${A}${B}${C}$, $\angle ${A} = ${degrees}^\circ$, $${B}${C} = ${side}$ and $${B}$ is acute with $\sin ${B} = ${fraction(top, bottom)}$. ${FIND} [[the side|the length of|the length]] $${A}${C}$.`,
    space: "plane",
    steps: [
      step(
        tex`[[Draw the triangle with|Place the figure with|Sketch it with]] $${A}${B}$ [[horizontal|as the base|on the $x$-axis]].`,
        outline(a, b, c),
      ),
      step(
        tex`[[Drop|Draw|Add]] the [[altitude|height]] $${C}${H}$, which [[makes|forms]] two right triangles.`,
        dashed(c, foot),
        names(a, b, c, foot),
      ),
      step(
        tex`[[In one of them,|On the side of $${B}$,|First,]] $${C}${H} = ${side} \cdot ${fraction(top, bottom)} = ${height}$.`,
        notes([midpoint(c, foot), height]),
      ),
      step(
        tex`[[In the other,|On the side of $${A}$,|Then]] $${A}${C} = ${height} / \sin ${degrees}^\circ = ${length}$.`,
        dice.pick([shade(a, foot, c), caption(A + C, plain(length))]),
      ),
    ],
    answer: length,
  };
}

function cosineRule(dice: Dice): Problem {
  const [A, B, C] = dice.letters();
  const first = dice.integer(2, 8);
  const second = dice.integer(2, 8, (value) => value !== first);
  const degrees = dice.pick([60, 120]);
  const sign = degrees === 60 ? 1 : -1;
  const [a, b, c] = [point(A, 0, 0), point(B, first, 0), polar(C, second, degrees)];
  const squared = first ** 2 + second ** 2 - sign * first * second;
  const given = dice.chance(0.6)
    ? tex`$\angle ${B}${A}${C} = ${degrees}^\circ$`
    : tex`$${vector(A, B)}$ makes $${degrees}^\circ$ with $${vector(A, C)}$`;
  return {
    question: tex`In [[triangle $|$\triangle ]]${A}${B}${C}$, $${A}${B} = ${first}$, $${A}${C} = ${second}$ and ${given}. ${FIND} [[the side|the length of|the third side]] $${B}${C}$.`,
    space: "plane",
    steps: [
      step(tex`[[Put|Place]] $${A}$ at the origin and draw the two [[known|given]] sides.`, path(b, a, c)),
      step(
        tex`The [[unknown|missing|third]] side [[faces|is opposite]] the given angle, and $\cos ${degrees}^\circ = ${fraction(sign, 2)}$.`,
        dashed(b, c),
        names(a, b, c),
      ),
      step(
        tex`[[By the law of cosines,|The cosine rule gives]] $${B}${C}^2 = ${sum(first ** 2, second ** 2, -sign * first * second)} = ${squared}$.`,
      ),
      step(
        tex`[[Taking the positive root,|A length is positive, so|Hence]] $${B}${C} = ${root(squared)}$.`,
        notes([midpoint(b, c), plain(root(squared))]),
      ),
    ],
    answer: root(squared),
  };
}

export const trigonometry: Topic = {
  name: "Trigonometry",
  kinds: { "sine-wave": sineWave, "side-from-sines": sideFromSines, "cosine-rule": cosineRule },
};
