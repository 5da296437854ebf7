import type { Dice } from "../dice.js";
import { fraction, pair, root, tex, vector } from "../latex.js";
import { FIND, type Problem, SO, step, type Topic } from "../problem.js";
import {
  arrow,
  circle,
  dots,
  type NamedPoint,
  names,
  outline,
  path,
  type Point,
  point,
  shade,
  spokes,
  spot,
} from "../scene.js";

function translation(dice: Dice): Problem {
  const [A, B, C, D, E, F] = dice.letters();
  const a = point(A, dice.integer(0, 2), dice.integer(0, 1));
  const b = point(B, dice.integer(3, 5), dice.integer(0, 1));
  const c = point(C, dice.integer(1, 4), dice.integer(3, 5));
  const shift = [dice.integer(2, 5), dice.signed(4)];
  const image = (name: string, { at }: Point): NamedPoint => point(name, at[0] + shift[0], at[1] + shift[1]);
  const [d, e, f] = [image(D, a), image(E, b), image(F, c)];
  return {
    question: tex`$\triangle ${A}${B}${C}$ with $${A}${pair(a.at)}$, $${B}${pair(b.at)}$, $${C}${pair(c.at)}$ is [[translated|shifted|moved]] by $${vector(A, D)}$, where $${D} = ${pair(d.at)}$. ${FIND} the image $${F}$ of $${C}$.`,
    space: "plane",
    steps: [
      step(tex`[[Plot|Draw|Start from]] the [[original|given]] triangle.`, outline(a, b, c)),
      step(
        tex`[[The shift is|Every point moves by|Subtracting coordinates,]] $${vector(A, D)} = ${pair(shift)}$.`,
        arrow(a, d),
        names(a, b, c, d),
      ),
      step(
        tex`[[The same vector|This]] [[carries|takes|sends]] $${B}$ to $${E}${pair(e.at)}$.`,
        ...(dice.chance(0.5) ? [arrow(b, e)] : []),
      ),
      step(
        tex`[[Adding it to|Applying it to]] $${C}$[[ too|]], we get $${F}${pair(f.at)}$.`,
        shade(d, e, f),
        names(f),
      ),
    ],
    answer: pair(f.at),
  };
}

function dilation(dice: Dice): Problem {
  const [A, B, C, D] = dice.letters();
  const [top, bottom] = dice.pick([
    [1, 2],
    [3, 2],
    [5, 2],
    [2, 3],
    [4, 3],
  ]);
  // Multiples of the denominator, so that the images have whole coordinates too.
  const u = [dice.integer(2, 3), dice.integer(0, 1)];
  const v = [dice.integer(-1, 1), dice.integer(2, 3)];
  const scaled = (name: string, [x, y]: number[], by: number): NamedPoint => point(name, x * by, y * by);
  const [a, b, c, d] = [scaled(A, u, bottom), scaled(B, v, bottom), scaled(C, u, top), scaled(D, v, top)];
  const [run, rise] = [u[0] - v[0], v[1] - u[1]];
  const [before, after] = [bottom, top].map((by) => root(run ** 2 + rise ** 2, by));
  const ratio = fraction(top, bottom);
  return {
    question: tex`[[A dilation|A scaling]] about the origin $O$ [[maps|takes|sends]] $${A}${pair(a.at)}$ to $${C}$ and $${B}${pair(b.at)}$ to $${D}$, with $${vector("O", C)} = ${ratio}${vector("O", A)}$. ${FIND} the length $${C}${D}$.`,
    space: "plane",
    steps: [
      step(
        tex`[[First,|Before scaling,|The given segment has]] $${A}${B} = \sqrt{${run * bottom}^2 + ${rise * bottom}^2} = ${before}$.`,
        path(a, b),
      ),
      step(
        tex`The [[scale factor|ratio]] is $${ratio}$, and each image [[stays|lies]] on its ray from $O$.`,
        spokes(spot(0, 0), ...(top > bottom ? [c, d] : [a, b])),
        names(a, b),
      ),
      step(
        tex`[[So the images are|This gives|Scaling the coordinates gives]] $${C}${pair(c.at)}$ and $${D}${pair(d.at)}$.`,
        dots(c, d),
      ),
      step(tex`Lengths [[scale|change]] by the same factor, ${SO} $${C}${D} = ${after}$.`, path(c, d)),
    ],
    answer: after,
  };
}

function quarterTurn(dice: Dice): Problem {
  const [C, P, Q] = dice.letters();
  const c = point(C, dice.integer(0, 4), dice.integer(0, 4));
  const [x, y] = [dice.signed(4), dice.signed(3)];
  const clockwise = dice.chance(0.5);
  const turned = clockwise ? [y, -x] : [-y, x];
  const p = point(P, c.at[0] + x, c.at[1] + y);
  const q = point(Q, c.at[0] + turned[0], c.at[1] + turned[1]);
  return {
    question: tex`[[The point|Point]] $${P}${pair(p.at)}$ is [[rotated|turned]] $90^\circ$ ${clockwise ? "clockwise" : "counterclockwise"} [[about|around]] $${C}${pair(c.at)}$. ${FIND} [[its image|the image point]] $${Q}$.`,
    space: "plane",
    steps: [
      step(
        tex`[[Relative to|Seen from|Measured from]] the center, $${P}$ is at $${pair([x, y])}$.`,
        arrow(c, p),
      ),
      step(
        tex`The [[image|point]] stays on the circle of radius $${root(x ** 2 + y ** 2)}$ about $${C}$.`,
        circle(c, Math.hypot(x, y)),
        dots(c, p),
      ),
      step(
        tex`[[This quarter turn|The rotation]] [[sends|maps|takes]] $(x, y)$ to $${clockwise ? "(y, -x)" : "(-y, x)"}$.`,
      ),
      step(tex`[[The offset becomes|So the new offset is]] $${pair(turned)}$.`, arrow(c, q)),
      step(tex`[[Adding the center back gives|From the center this reaches]] $${Q}${pair(q.at)}$.`, dots(q)),
    ],
    answer: pair(q.at),
  };
}

export const transformationalGeometry: Topic = {
  name: "Transformational Geometry",
  kinds: { translation, dilation, "quarter-turn": quarterTurn },
};
