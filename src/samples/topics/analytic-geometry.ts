import type { Dice } from "../dice.js";
import { factor, pair, plain, root, tex, vector } from "../latex.js";
import { FIND, type Problem, SO, step, type Topic } from "../problem.js";
import {
  arrow,
  caption,
  circle,
  dashed,
  dots,
  ellipse,
  midpoint,
  names,
  notes,
  path,
  point,
  shade,
  spokes,
  spot,
} from "../scene.js";

function circleChord(dice: Dice): Problem {
  const [A, B, C, M] = dice.letters();
  const [x, y] = [dice.integer(-2, 4), dice.integer(-2, 4)];
  const offset = dice.signed(3);
  const half = dice.integer(1, 5, (value) => !Number.isInteger(Math.hypot(value, offset)));
  const squared = offset ** 2 + half ** 2;
  const level = y + offset;
  const [centre, foot] = [point(C, x, y), point(M, x, level)];
  const [a, b] = [point(A, x - half, level), point(B, x + half, level)];
  return {
    question: tex`[[A circle has|Consider the circle with]] center $${C}${pair([x, y])}$ and radius $${root(squared)}$. The line $y = ${level}$ [[cuts|meets|crosses]] it at $${A}$ and $${B}$. ${FIND} [[the chord length|the length of|the distance]] $${A}${B}$.`,
    space: "plane",
    steps: [
      step(
        tex`[[Draw the circle, with|The circle has|For this circle]] $r^2 = ${squared}$.`,
        circle(centre, Math.sqrt(squared)),
      ),
      step(
        tex`The perpendicular from $${C}$ [[meets|reaches]] the line at $${M}${pair(foot.at)}$, ${SO} $${C}${M} = ${Math.abs(offset)}$.`,
        dots(centre, foot),
        dashed(centre, foot),
      ),
      step(
        tex`[[By Pythagoras,|The right triangle gives|With the radius as hypotenuse,]] $${A}${M} = \sqrt{${squared} - ${offset ** 2}} = ${half}$.`,
        dashed(centre, a),
      ),
      step(
        tex`$${M}$ [[bisects|is the midpoint of|halves]] the chord, ${SO} $${A}${B} = ${2 * half}$.`,
        path(a, b),
        names(a, b),
      ),
    ],
    answer: String(2 * half),
  };
}

function vectorAngle(dice: Dice): Problem {
  const [A, B, C] = dice.letters();
  const a = point(A, dice.integer(0, 3), dice.integer(0, 3));
  const u = [dice.integer(1, 4), dice.signed(2)];
  const across = dice.signed(3);
  const v = [across, dice.integer(1, 4, (up) => u[0] * up !== u[1] * across)];
  const [b, c] = [point(B, a.at[0] + u[0], a.at[1] + u[1]), point(C, a.at[0] + v[0], a.at[1] + v[1])];
  const dot = u[0] * v[0] + u[1] * v[1];
  const [uu, vv] = [u, v].map(([x, y]) => x ** 2 + y ** 2);
  const cosine = root(uu * vv, dot, uu * vv);
  return {
    question: tex`[[Given|For|With]] $${A}${pair(a.at)}$, $${B}${pair(b.at)}$ and $${C}${pair(c.at)}$, use $${vector(A, B)}$ and $${vector(A, C)}$ to [[find|compute]] $\cos\angle ${B}${A}${C}$.`,
    space: "plane",
    steps: [
      step(
        tex`[[Subtracting coordinates,|The first vector is|We have]] $${vector(A, B)} = ${pair(u)}$.`,
        arrow(a, b),
      ),
      step(
        tex`[[Likewise|In the same way,|The second is]] $${vector(A, C)} = ${pair(v)}$.`,
        arrow(a, c),
        names(a, b, c),
      ),
      step(
        tex`Their [[dot|scalar|inner]] product is $${u[0]} \cdot ${factor(v[0])} + ${factor(u[1])} \cdot ${v[1]} = ${dot}$.`,
      ),
      step(
        tex`[[Their lengths are|The norms are|They have lengths]] $${root(uu)}$ and $${root(vv)}$.`,
        notes([midpoint(a, b), plain(root(uu))], [midpoint(a, c), plain(root(vv))]),
      ),
      step(
        tex`[[Dividing by both lengths,|So|Therefore]] the cosine is $${cosine}$.`,
        ...(dice.chance(0.5) ? [caption("cos", plain(cosine))] : []),
      ),
    ],
    answer: cosine,
  };
}

function focalTriangle(dice: Dice): Problem {
  const [E, F, P] = dice.letters();
  const c = dice.integer(2, 5);
  // The circle on the foci reaches the ellipse only if b ≤ c.
  const bb = dice.integer(2, c ** 2 - 1);
  const aa = bb + c ** 2;
  const [e, f] = [point(E, -c, 0), point(F, c, 0)];
  const p = point(P, Math.sqrt(c ** 2 - (bb / c) ** 2), bb / c);
  return {
    question: tex`The ellipse $\frac{x^2}{${aa}} + \frac{y^2}{${bb}} = 1$ has foci $${E}$ and $${F}$. [[A point|The point]] $${P}$ on it [[has|satisfies|makes]] $\angle ${E}${P}${F} = 90^\circ$. ${FIND} the area of $\triangle ${E}${P}${F}$.`,
    space: "plane",
    steps: [
      step(
        tex`[[Here|For this ellipse|From the equation,]] $c^2 = ${aa} - ${bb} = ${c ** 2}$.`,
        ellipse(spot(0, 0), Math.sqrt(aa), Math.sqrt(bb)),
      ),
      step(
        tex`The foci [[are|lie at]] $(\pm ${c}, 0)$. [[Write|Let]] $m = ${P}${E}$ and $n = ${P}${F}$.`,
        dots(e, f, p),
        spokes(p, e, f),
      ),
      step(tex`[[By definition|On the ellipse|As $m + n = 2a$,]] $(m + n)^2 = ${4 * aa}$.`),
      step(tex`[[The right angle gives|By Pythagoras,]] $m^2 + n^2 = ${4 * c ** 2}$.`, shade(e, p, f)),
      step(tex`[[Subtracting,|The difference is]] $2mn = ${4 * bb}$.`),
      step(tex`[[The area is|So the triangle has area]] $\frac{1}{2}mn = ${bb}$.`),
    ],
    answer: String(bb),
  };
}

export const analyticGeometry: Topic = {
  name: "Analytic Geometry",
  kinds: { "circle-chord": circleChord, "vector-angle": vectorAngle, "focal-triangle": focalTriangle },
};
