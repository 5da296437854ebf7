import type { Dice } from "../dice.js";
import { cases, fraction, pair, plain, sum, term, tex } from "../latex.js";
import { FIND, type Problem, step, type Topic } from "../problem.js";
import { areaUnder, caption, curve, dashed, dots, path, point, shade, spot, times } from "../scene.js";

function rootTangent(dice: Dice): Problem {
  const [P, Q] = dice.letters();
  const [k, s, c] = [dice.integer(1, 6), dice.integer(1, 3), dice.integer(-2, 3)];
  const [x, y] = [s ** 2, k * s + c];
  const slope = fraction(k, 2 * s);
  const derivative = k % 2 === 0 ? tex`\frac{${k / 2}}{\sqrt{x}}` : tex`\frac{${k}}{2\sqrt{x}}`;
  const intercept = fraction(k * s + 2 * c, 2);
  const [p, q] = [point(P, x, y), point(Q, 0, (k * s) / 2 + c)];
  return {
    question: tex`The tangent to [[the curve|the graph of]] $y = ${sum(term(k, tex`\sqrt{x}`), c)}$ at $x = ${x}$ [[meets|crosses|cuts]] the $y$-axis at $${Q}$. ${FIND} the [[height|$y$-coordinate]] of $${Q}$.`,
    space: "graph",
    steps: [
      step(
        tex`[[Sketch the curve|Plot the function|The curve is defined]] for $x \ge 0$.`,
        curve(sum(times(k, "np.sqrt(x)"), c), 0, x + 3),
      ),
      step(
        tex`The [[point of contact|tangent point]] is $${P}${pair(p.at)}$.`,
        dots(p),
        dashed(spot(x, 0), p, spot(0, y)),
      ),
      step(
        tex`[[Differentiating,|The derivative is|By the power rule,]] $y' = ${derivative}$, so the slope at $${P}$ is $${slope}$.`,
        ...(dice.chance(0.5) ? [caption("slope", plain(slope))] : []),
      ),
      step(
        tex`[[Following the tangent back to|Along the tangent, at]] $x = 0$, $y = ${y} - ${slope} \cdot ${x} = ${intercept}$.`,
        path(q, p),
        dots(q),
      ),
    ],
    answer: intercept,
  };
}

function sineArea(dice: Dice): Problem {
  const [a, k] = [dice.integer(1, 9), dice.integer(1, 4)];
  // The phase kx at the right edge is sixths × π/6, where the cosine is halves / 2.
  const [sixths, halves] = dice.pick([
    [2, 1],
    [3, 0],
    [4, -1],
  ]);
  const edge = fraction(sixths, 6 * k, tex`\pi`);
  const end = (sixths * Math.PI) / (6 * k);
  const formula = times(a, `np.sin(${times(k, "x")})`);
  const area = fraction(a * (2 - halves), 2 * k);
  return {
    question: tex`${FIND} the area [[under|beneath|between the $x$-axis and]] $y = ${term(a, tex`\sin ${term(k, "x")}`)}$ from $x = 0$ to $x = ${edge}$.`,
    space: "graph",
    steps: [
      step(
        tex`The [[curve|graph|first arch]] stays above the axis [[until|up to]] $x = ${fraction(1, k, tex`\pi`)}$.`,
        curve(formula, 0, Math.PI / k),
      ),
      step(
        tex`[[So the area is the integral|We need the integral|Shade the region and integrate]] from $0$ to $${edge}$.`,
        areaUnder(formula, 0, end),
        dashed(spot(end, 0), spot(end, a * Math.sin(k * end))),
      ),
      step(
        tex`[[An antiderivative is|Integrating gives|A primitive is]] $${fraction(-a, k, tex`\cos ${term(k, "x")}`)}$.`,
      ),
      step(
        tex`[[Between the limits this gives|Its change over the interval is|Upper minus lower limit:]] $${fraction(-a * halves, 2 * k)} + ${fraction(a, k)} = ${area}$.`,
        caption("area", plain(area)),
      ),
    ],
    answer: area,
  };
}

function piecewiseArea(dice: Dice): Problem {
  const f = dice.pick(["f", "g", "h"]);
  const p = dice.integer(1, 3);
  const a = dice.integer(1, 4 - p);
  const width = dice.integer(1, 4);
  const top = a * p ** 2;
  const slope = dice.integer(-2, 2, (value) => top + value * width > 0);
  const [q, last] = [p + width, top + slope * width];
  const [left, right] = [fraction(top * p, 3), fraction((top + last) * width, 2)];
  const total = fraction(2 * top * p + 3 * (top + last) * width, 6);
  const formula = times(a, "x**2");
  const pieces = cases(
    tex`${term(a, "x^2")}, & x \le ${p}`,
    tex`${sum(term(slope, "x"), top - slope * p)}, & x > ${p}`,
  );
  return {
    question: tex`[[Let|Suppose|Define]] $${f}(x) = ${pieces}$. ${FIND} the area [[under|beneath]] its graph from $x = 0$ to $x = ${q}$.`,
    space: "graph",
    steps: [
      step(
        tex`[[Split the region|The formula changes|Cut the area in two]] at $x = ${p}$.`,
        curve(formula, 0, p),
      ),
      step(
        tex`The [[left|curved|first]] part [[is|has area]] $\int_0^${p} ${term(a, "x^2")}\,dx = ${left}$.`,
        areaUnder(formula, 0, p),
        dashed(spot(p, 0), spot(p, top)),
      ),
      step(
        tex`The [[rest|right part|second part]] is a ${slope === 0 ? "rectangle" : "trapezoid"} of width $${width}$ and area $${right}$.`,
        shade(spot(p, 0), spot(q, 0), spot(q, last), spot(p, top)),
      ),
      step(
        tex`[[Together they make|Adding the parts,|The total is]] $${left} + ${right} = ${total}$.`,
        ...(dice.chance(0.6) ? [caption("area", plain(total))] : []),
      ),
    ],
    answer: total,
  };
}

export const calculus: Topic = {
  name: "Calculus",
  kinds: { "root-tangent": rootTangent, "sine-area": sineArea, "piecewise-area": piecewiseArea },
};
