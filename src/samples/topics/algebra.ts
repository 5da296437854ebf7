import type { Dice } from "../dice.js";
import { cases, factor, fraction, pair, sum, term, tex } from "../latex.js";
import { FIND, type Problem, SO, step, type Topic } from "../problem.js";
import { curve, dots, guide, notes, path, type Point, point, shade, spot, times } from "../scene.js";

function linearSystem(dice: Dice): Problem {
  const [A, B, P] = dice.letters();
  const [x, y] = [dice.signed(3), dice.signed(4)];
  const m = dice.signed(3);
  const n = dice.integer(-3, 3, (slope) => slope !== 0 && slope !== m);
  const [b, c] = [y - m * x, y - n * x];
  const [first, second] = [sum(term(m, "x"), b), sum(term(n, "x"), c)];
  const ends = (slope: number, cut: number): Point[] => [-4, 4].map((at) => spot(at, slope * at + cut));
  return {
    question: tex`[[The lines|The graphs of|The two lines]] $${cases(`y = ${first}`, `y = ${second}`)}$ [[meet|cross|intersect]] at $${P}$. ${FIND} [[its coordinates|the coordinates of $${P}$]].`,
    space: "graph",
    steps: [
      step(
        tex`[[The first line has|Start with the line of|Draw the line with]] slope $${m}$ and intercept $${b}$.`,
        path(...ends(m, b)),
      ),
      step(
        tex`[[The second has slope|Add the line of slope]] $${n}$. They [[cut|meet]] the $y$-axis at $${A}(0, ${b})$ and $${B}(0, ${c})$.`,
        path(...ends(n, c)),
        dots(point(A, 0, b), point(B, 0, c)),
      ),
      step(
        tex`[[At the crossing,|Where they meet,|Equating them,]] $${first} = ${second}$, ${SO} $x = ${x}$.`,
        guide("x", x),
      ),
      step(
        tex`[[Substituting back gives|The first equation then gives|It follows that]] $y = ${sum(tex`${m} \cdot ${factor(x)}`, b)} = ${y}$.`,
        dots(point(P, x, y)),
      ),
    ],
    answer: pair([x, y]),
  };
}

function feasibleRegion(dice: Dice): Problem {
  const [P] = dice.letters();
  const [p, q] = [2 * dice.integer(1, 3), dice.integer(1, 3)];
  const u = dice.integer(1, 4);
  const v = dice.integer(1, 6, (weight) => weight !== u && weight !== 2 * u);
  const [s, t] = [p + q, p + 2 * q];
  const corners = [spot(0, 0), spot(s, 0), point(P, p, q), spot(0, t / 2)];
  const values = corners.map(({ at }) => u * at[0] + v * at[1]);
  const best = Math.max(...values);
  return {
    question: tex`${FIND} the [[maximum|largest value|greatest value]] of $z = ${sum(term(u, "x"), term(v, "y"))}$ [[subject to|given|on the region]] $${cases(tex`x + y \le ${s}`, tex`x + 2y \le ${t}`, tex`x, y \ge 0`)}$.`,
    space: "plane",
    steps: [
      step(
        tex`[[Draw the boundary|One edge of the region lies on|Begin with the line]] $x + y = ${s}$.`,
        path(spot(s, 0), spot(0, s)),
      ),
      step(
        tex`[[The line|The other boundary]] $x + 2y = ${t}$ [[crosses|meets]] it at $${P}${pair([p, q])}$.`,
        path(spot(t, 0), spot(0, t / 2)),
        dots(point(P, p, q)),
      ),
      step(
        tex`The [[other|remaining]] corners are the origin, $(${s}, 0)$ and $(0, ${t / 2})$.`,
        shade(...corners),
      ),
      step(
        tex`[[At these three,|There]] $z$ [[is|equals]] $0$, $${values[1]}$ and $${values[3]}$; at $${P}$ it is $${values[2]}$.`,
        notes([corners[1], values[1]], [corners[3], values[3]]),
      ),
      step(tex`A linear function [[peaks|is largest]] at a corner, so the maximum is $${best}$.`),
    ],
    answer: String(best),
  };
}

function parabolaTriangle(dice: Dice): Problem {
  const [A, B, C] = dice.letters();
  const r = dice.integer(-4, 2, (value) => value !== 0);
  const s = dice.integer(r + 2, 5, (value) => value !== 0);
  const [a, b, c] = [point(A, r, 0), point(B, s, 0), point(C, 0, r * s)];
  const area = fraction((s - r) * Math.abs(r * s), 2);
  return {
    question: tex`The [[parabola|graph of|curve]] $y = ${sum("x^2", term(-r - s, "x"), r * s)}$ [[meets|cuts|crosses]] the $x$-axis at $${A}$ and $${B}$ and the $y$-axis at $${C}$. ${FIND} the area of $\triangle ${A}${B}${C}$.`,
    space: "graph",
    steps: [
      step(
        tex`[[Factor the quadratic:|The right side factors:|In factored form,]] $y = (${sum("x", -r)})(${sum("x", -s)})$.`,
        curve(sum("x**2", times(-r - s, "x"), r * s), Math.min(r, 0) - 1, Math.max(s, 0) + 1),
      ),
      step(
        tex`[[The roots give|Its zeros are at|So we have]] $${A}(${r}, 0)$ and $${B}(${s}, 0)$, [[and|with]] $${A}${B} = ${s - r}$.`,
        dots(a, b),
        path(a, b),
      ),
      step(
        tex`[[Setting|Putting]] $x = 0$ gives $${C}(0, ${r * s})$, so the height is $${Math.abs(r * s)}$.`,
        dots(c),
      ),
      step(
        tex`[[The area is|Half of base times height is|The triangle has area]] $\frac{1}{2} \cdot ${s - r} \cdot ${Math.abs(r * s)} = ${area}$.`,
        shade(a, b, c),
      ),
    ],
    answer: area,
  };
}

export const algebra: Topic = {
  name: "Algebra",
  kinds: {
    "linear-system": linearSystem,
    "feasible-region": feasibleRegion,
    "parabola-triangle": parabolaTriangle,
  },
};
