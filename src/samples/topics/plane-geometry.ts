import type { Dice } from "../dice.js";
import { fraction, root, tex, vector } from "../latex.js";
import { FIND, type Problem, SO, step, type Topic } from "../problem.js";
import {
  caption,
  circle,
  dashed,
  midpoint,
  names,
  notes,
  outline,
  path,
  point,
  polar,
  shade,
  spokes,
} from "../scene.js";

function altitudeToHypotenuse(dice: Dice): Problem {
  const [A, B, C, D] = dice.letters();
  const p = dice.integer(2, 6);
  const q = dice.integer(2, 7, (value) => !Number.isInteger(Math.sqrt(p * value)));
  const [a, b, c, d] = [point(A, 0, 0), point(B, p + q, 0), point(C, p, Math.sqrt(p * q)), point(D, p, 0)];
  return {
    question: tex`In $\triangle ${A}${B}${C}$, $\angle ${C} = 90^\circ$ and $${C}${D}$ is [[an altitude|the altitude to the hypotenuse]]. [[If|Given]] $${A}${D} = ${p}$ and $${C}${D} = ${root(p * q)}$, [[find|compute|determine]] $${A}${B}$.`,
    space: "plane",
    steps: [
      step(
        tex`[[Draw the triangle on|Rest the triangle on|As the base, take]] its hypotenuse $${A}${B}$.`,
        outline(a, b, c),
      ),
      step(
        tex`The altitude [[makes|creates|leaves]] two similar triangles, ${SO} $${C}${D}^2 = ${A}${D} \cdot ${D}${B}$.`,
        dashed(c, d),
        names(a, b, c, d),
      ),
      step(
        tex`[[Then|Solving,|This means]] $${D}${B} = ${p * q} / ${p} = ${q}$.`,
        dice.pick([shade(d, b, c), notes([midpoint(d, b), q])]),
      ),
      step(
        tex`[[Adding the two pieces,|The whole hypotenuse is|Finally]] $${A}${B} = ${p} + ${q} = ${p + q}$.`,
        caption(A + B, p + q),
      ),
    ],
    answer: String(p + q),
  };
}

function dividedSide(dice: Dice): Problem {
  const [A, B, C, D, E] = dice.letters();
  const parts = dice.integer(3, 5);
  const taken = dice.integer(1, parts - 1, (value) => 2 * value !== parts);
  const [unit, height] = [dice.integer(1, 2), 2 * dice.integer(1, 3)];
  const [whole, part] = [parts, taken].map((count) => (count * unit * height) / 2);
  const [a, b, c] = [
    point(A, dice.integer(1, parts * unit - 1), height),
    point(B, 0, 0),
    point(C, parts * unit, 0),
  ];
  const d = point(D, taken * unit, 0);
  const e = point(E, ...midpoint(a, d).at);
  const ratio = fraction(taken, parts);
  return {
    question: tex`[[The area of|Suppose the area of]] $\triangle ${A}${B}${C}$ is $${whole}$. [[Point|The point]] $${D}$ satisfies $${vector(B, D)} = ${ratio}${vector(B, C)}$, and $${E}$ [[bisects|is the midpoint of]] $${A}${D}$. ${FIND} the area of $\triangle ${A}${B}${E}$.`,
    space: "plane",
    steps: [
      step(
        tex`[[Any|One]] triangle of [[that|the given]] area will do: base $${parts * unit}$, height $${height}$.`,
        outline(a, b, c),
      ),
      step(
        tex`$${D}$ [[lies|sits|is]] $${ratio}$ of the way from $${B}$ to $${C}$.`,
        path(a, d),
        names(a, b, c, d),
      ),
      step(
        tex`[[With the same height,|Areas scale with bases, so]] $${A}${B}${D}$ has area $${ratio} \cdot ${whole} = ${part}$.`,
      ),
      step(
        tex`The median $${B}${E}$ [[halves that triangle|splits it into equal areas]].`,
        shade(a, b, e),
        names(e),
      ),
      step(tex`[[Each half has area|So the area is|That leaves]] $${fraction(part, 2)}$.`),
    ],
    answer: fraction(part, 2),
  };
}

function inscribedAngle(dice: Dice): Problem {
  const [A, B, C] = dice.letters();
  const base = dice.integer(20, 60);
  const radius = dice.integer(2, 6);
  const [central, inscribed] = [180 - 2 * base, 90 - base];
  const o = point("O", 0, 0);
  const [a, b, c] = [
    point(A, radius, 0),
    polar(B, radius, central),
    dice.pick([point(C, -radius, 0), point(C, 0, -radius)]),
  ];
  return {
    question: tex`[[Points|The points]] $${A}$, $${B}$, $${C}$ lie on a circle [[with center|centered at]] $O$, with $${C}$ on the major arc $${A}${B}$. [[If|Given]] $\angle O${A}${B} = ${base}^\circ$, [[find|compute|determine]] $\angle ${A}${C}${B}$ in degrees.`,
    space: "plane",
    steps: [
      step(
        tex`[[The radius does not matter, so take|Draw the circle, say with]] $r = ${radius}$.`,
        circle(o, radius),
      ),
      step(
        tex`[[Two radii make|Since $O${A} = O${B}$, we have]] an isosceles triangle with base angles of $${base}^\circ$.`,
        names(o, a, b),
        outline(o, a, b),
      ),
      step(
        tex`The [[central angle|angle at $O$]] is $180^\circ - 2 \cdot ${base}^\circ = ${central}^\circ$.`,
        ...(dice.chance(0.5) ? [caption(`${A}O${B}`, central)] : []),
      ),
      step(
        tex`[[An inscribed angle|The angle at the circumference]] is half of [[that|it]], $${inscribed}^\circ$.`,
        spokes(c, a, b),
        names(c),
      ),
    ],
    answer: String(inscribed),
  };
}

export const planeGeometry: Topic = {
  name: "Plane Geometry",
  kinds: {
    "altitude-to-hypotenuse": altitudeToHypotenuse,
    "divided-side": dividedSide,
    "inscribed-angle": inscribedAngle,
  },
};
