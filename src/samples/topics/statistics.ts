import type { Dice } from "../dice.js";
import { cases, fraction, sum, tex } from "../latex.js";
import { FIND, type Problem, SO, step, type Topic } from "../problem.js";
import {
  bars,
  caption,
  dashed,
  guide,
  names,
  notes,
  path,
  pie,
  type Point,
  point,
  polar,
  shade,
  spot,
} from "../scene.js";

const POLLS = [
  ["tea", "coffee"],
  ["tennis", "soccer"],
  ["cats", "dogs"],
  ["music", "art"],
  ["summer", "winter"],
];

function linearDensity(dice: Dice): Problem {
  const X = dice.pick(["X", "T", "Y"]);
  const end = dice.integer(2, 8);
  const cut = dice.integer(1, end - 1);
  const k = fraction(2, end ** 2);
  const [below, above] = [fraction(cut ** 2, end ** 2), fraction(end ** 2 - cut ** 2, end ** 2)];
  const [top, middle] = [end, cut].map((x) => spot(x, (2 * x) / end ** 2));
  return {
    question: tex`[[A random variable|The variable]] $${X}$ has density $f(x) = ${cases(tex`kx, & 0 \le x \le ${end}`, tex`0, & \text{otherwise}`)}$. ${FIND} $P(${X} > ${cut})$.`,
    space: "graph",
    steps: [
      step(
        tex`The [[graph|density]] [[bounds|encloses]] a triangle of area $1$, ${SO} $k = ${k}$.`,
        path(spot(0, 0), top, spot(end, 0)),
      ),
      step(
        tex`[[To the left of|Below]] $x = ${cut}$ [[lies|is]] a similar triangle, scaled by $${fraction(cut, end)}$.`,
        shade(spot(0, 0), spot(cut, 0), middle),
        dashed(spot(cut, 0), middle),
      ),
      step(tex`[[Its area is|Areas scale by the square, giving|It holds probability]] $${below}$.`),
      step(
        tex`[[The rest is|The complement is|That leaves]] $1 - ${below} = ${above}$.`,
        shade(spot(cut, 0), spot(end, 0), top, middle),
      ),
    ],
    answer: above,
  };
}

function pieSector(dice: Dice): Problem {
  const [A, B, C] = dice.letters();
  const [first, second] = dice.shuffle(dice.pick(POLLS));
  const unit = dice.pick([10, 15, 20]);
  const known = dice.integer(3, 7);
  const wanted = dice.integer(3, 8, (value) => value !== known);
  const each = dice.integer(2, 6);
  const [alpha, beta] = [known * unit, wanted * unit];
  const rim = [point(A, 1, 0), polar(B, 1, alpha), polar(C, 1, alpha + beta)];
  const inside = (degrees: number): Point => spot(...polar("", 0.6, degrees).at);
  return {
    question: tex`In a [[survey|poll]] pie chart with center $O$, $\angle ${A}O${B} = ${alpha}^\circ$ [[shows|stands for]] the $${known * each}$ [[people|students|voters]] who chose ${first}, and $\angle ${B}O${C} = ${beta}^\circ$ those who chose ${second}. How many chose ${second}?`,
    space: "graph",
    steps: [
      step(
        tex`[[Draw the chart|Sketch the sectors]]; the other choices [[take|fill]] $${360 - alpha - beta}^\circ$.`,
        pie([alpha, beta, 360 - alpha - beta], [first, second, "other"]),
      ),
      step(
        tex`Counts [[are proportional to|scale with]] angles, and $${alpha}^\circ$ [[holds|means]] $${known * each}$.`,
        names(...rim),
        notes([inside(alpha / 2), known * each]),
      ),
      step(
        tex`[[So the|Hence the|The]] count for ${second} is $${known * each} \cdot ${beta} / ${alpha} = ${wanted * each}$.`,
        notes([inside(alpha + beta / 2), wanted * each]),
      ),
    ],
    answer: String(wanted * each),
  };
}

function barChartMean(dice: Dice): Problem {
  const start = dice.integer(1, 5);
  const values = [0, 1, 2, 3].map((offset) => start + offset);
  const counts = values.map(() => dice.integer(1, 6));
  const products = values.map((value, i) => value * counts[i]);
  const [size, total] = [counts, products].map((items) => items.reduce((a, b) => a + b));
  const mean = fraction(total, size);
  const tops = values.map((value, i): [Point, number] => [spot(value, counts[i]), products[i]]);
  return {
    question: tex`A bar chart shows [[quiz scores|goals per match|ratings|family sizes]] of $${values.join(", ")}$ with frequencies $${counts.join(", ")}$. ${FIND} the [[mean|average]].`,
    space: "graph",
    steps: [
      step(
        tex`[[The bars hold|Adding the heights gives|In all there are]] $${sum(...counts)} = ${size}$ [[values|observations]].`,
        bars(values, counts),
      ),
      step(
        tex`[[Multiply each value by its frequency|Weight each value by its bar]]: $${products.join(", ")}$.`,
        dashed(...tops.map(([top]) => top)),
        notes(...tops),
      ),
      step(
        tex`[[These add up to|Their sum is|The total is]] $${total}$.`,
        ...(dice.chance(0.4) ? [caption("total", total)] : []),
      ),
      step(tex`[[Dividing by|Shared among]] $${size}$, the mean is $${mean}$.`, guide("x", total / size)),
    ],
    answer: mean,
  };
}

export const statistics: Topic = {
  name: "Statistics",
  kinds: { "linear-density": linearDensity, "pie-sector": pieSector, "bar-chart-mean": barChartMean },
};
