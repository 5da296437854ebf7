import type { Dice } from "../dice.js";
import { fraction, plain, root, tex } from "../latex.js";
import { FIND, type Problem, SO, step, type Topic } from "../problem.js";
import { caption, circle, dashed, names, outline, point, prism, spokes, spot } from "../scene.js";

function boxDiagonal(dice: Dice): Problem {
  const [A, B, C, D, E, F, G, H] = dice.letters();
  const [length, width, height] = [dice.integer(2, 6), dice.integer(1, 4), dice.integer(1, 5)];
  const [a, c, g] = [point(A, 0, 0, 0), point(C, length, width, 0), point(G, length, width, height)];
  const base = [a, point(B, length, 0, 0), c, point(D, 0, width, 0)];
  const flat = length ** 2 + width ** 2;
  const squared = flat + height ** 2;
  const sine = root(squared, height, squared);
  return {
    question: tex`[[A box|A cuboid|The rectangular box]] $${A}${B}${C}${D}$-$${E}${F}${G}${H}$ has $${A}${B} = ${length}$, $${B}${C} = ${width}$ and height $${C}${G} = ${height}$. ${FIND} $\sin\angle ${G}${A}${C}$.`,
    space: "solid",
    steps: [
      step(
        tex`[[In the base,|The base diagonal has|On the floor,]] $${A}${C}^2 = ${length ** 2} + ${width ** 2} = ${flat}$.`,
        outline(...base),
      ),
      step(
        tex`$${C}${G}$ is [[vertical|perpendicular to the base]], so the angle $${A}${C}${G}$ is right.`,
        prism(base, height),
        names(a, c, g),
      ),
      step(
        tex`[[The space diagonal is|By Pythagoras,|Then]] $${A}${G} = \sqrt{${flat} + ${height ** 2}} = ${root(squared)}$.`,
        dashed(c, a, g),
      ),
      step(
        tex`[[The sine is|Opposite over hypotenuse is]] $${C}${G} / ${A}${G} = ${sine}$.`,
        ...(dice.chance(0.5) ? [caption("sin", plain(sine))] : []),
      ),
    ],
    answer: sine,
  };
}

function pyramidVolume(dice: Dice): Problem {
  const [A, B, C, D, V] = dice.letters();
  const half = dice.integer(1, 3);
  const height = dice.integer(2, 7, (value) => !Number.isInteger(Math.sqrt(2 * half ** 2 + value ** 2)));
  const [side, reach] = [2 * half, 2 * half ** 2];
  const base = [point(A, 0, 0, 0), point(B, side, 0, 0), point(C, side, side, 0), point(D, 0, side, 0)];
  const [apex, centre] = [point(V, half, half, height), spot(half, half, 0)];
  const volume = fraction(side ** 2 * height, 3);
  return {
    question: tex`A [[right|regular]] pyramid has a square base $${A}${B}${C}${D}$ of side $${side}$ and apex $${V}$, [[with|where]] $${V}${A} = ${root(reach + height ** 2)}$. ${FIND} its volume.`,
    space: "solid",
    steps: [
      step(tex`The [[base|square]] has area $${side}^2 = ${side ** 2}$.`, outline(...base)),
      step(
        tex`The apex [[is|stands|lies]] above the center, which is $${root(reach)}$ from [[each|every]] corner.`,
        spokes(apex, ...base),
        names(base[0], apex),
      ),
      step(
        tex`[[The height is|By Pythagoras the height is|This gives a height of]] $\sqrt{${reach + height ** 2} - ${reach}} = ${height}$.`,
        dashed(apex, centre),
      ),
      step(
        tex`[[The volume is|A third of base times height is]] $\frac{1}{3} \cdot ${side ** 2} \cdot ${height} = ${volume}$.`,
        caption("volume", plain(volume)),
      ),
    ],
    answer: volume,
  };
}

function rolledCone(dice: Dice): Problem {
  const [V, P] = dice.letters();
  const slant = dice.pick([3, 4, 5, 6, 8, 9, 10, 12]);
  const radius = dice.integer(2, slant - 1);
  const degrees = (360 * radius) / slant;
  const squared = slant ** 2 - radius ** 2;
  const [apex, rim] = [point(V, 0, 0, Math.sqrt(squared)), point(P, radius, 0, 0)];
  const centre = spot(0, 0, 0);
  return {
    question: tex`A [[paper sector|sector]] of radius $${slant}$ and angle $${degrees}^\circ$ is [[rolled|bent|curled]] into a cone with apex $${V}$. ${FIND} [[the height of the cone|the cone's height]].`,
    space: "solid",
    steps: [
      step(
        tex`The arc [[becomes|closes into]] the base circle, ${SO} $r = ${slant} \cdot ${degrees} / 360 = ${radius}$.`,
        circle(centre, radius),
      ),
      step(
        tex`The [[sector's radius|old radius]] [[becomes|is now]] the slant height $${V}${P} = ${slant}$.`,
        spokes(apex, rim, spot(-radius, 0, 0)),
        names(apex, rim),
      ),
      step(
        tex`[[By Pythagoras,|In the axial section,|The right triangle gives]] $h = \sqrt{${slant ** 2} - ${radius ** 2}} = ${root(squared)}$.`,
        dashed(apex, centre, rim),
      ),
    ],
    answer: root(squared),
  };
}

export const solidGeometry: Topic = {
  name: "Solid Geometry",
  kinds: { "box-diagonal": boxDiagonal, "pyramid-volume": pyramidVolume, "rolled-cone": rolledCone },
};
