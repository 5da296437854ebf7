import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sameAnswer } from "../../src/evaluate/same-answer.js";

/** Lines of `prediction == reference`, or `prediction =/= reference`. */
function cases(lines: TemplateStringsArray) {
  return lines.raw[0]
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/ +(==|=\/=) +/));
}

const POLICIES = {
  numbers: cases`
    \frac{6}{8} == 0.75
    \dfrac34 == 3/4
    \frac 3{4} == \tfrac{3}4
    -\frac{1}{2} == \frac{1}{-2}
    −7 == -7
    -7 =/= 7
    007 == 7
    42.0 == 42
    2\frac{1}{3} == 7/3
    -2\frac{1}{3} == -7/3
    2 1/3 == \frac{7}{3}
    2 1/3 =/= 21/3
    2½ == 2.5
    2\frac{\sqrt3}{3} == \frac{2}{\sqrt3}
    2^\frac{1}{2} == \sqrt2
    0.1\overline{6} == 1/6
    0.5(3) == 1.5
    1.5^2 == 2.25
    3/1.5 == 2
    6/2\cdot10^{3} == 3000
    1/2\cdot\ln(4) == \ln 2
    \sin x\cdot\cos x == \sin(2x)/2
    -0.5^2 == -0.25
    2 3 =/= 23
    1.5e3 == 1500
    1.5\times10^{-3} == 0.0015
    3 million == 3,000,000
    3 million =/= 3
    \sqrt{12} == 2\sqrt3
    √12 == 2*sqrt(3)
    \sqrt[3]{-27} == -3
    \sqrt{3+2\sqrt2} == 1+\sqrt2
    2**10 == 2^10
    -2^2 =/= 4
    2π/3 == \frac{2\pi}{3}
    3\pi =/= 3
    3 pi =/= 3
    \binom{6}{2} == 15
    5! == 120
    \log_2 32 == 5
    \ln(e^2) == 2
    \cos\frac{\pi}{2} == 0
    \sin 30^\circ == 1/2
    \sin 30^\circ =/= \sin 30
    \sin^{-1}(1) == \pi/2
    (1+i)^2 == 2i
    3 + 4*I == 3+4i
    3+4i =/= 3-4i
    \sqrt{-4} == 2i
    1/0 =/= 2/0
    +\infty == oo
    -\infty =/= \infty`,
  "large and small numbers": cases`
    9007199254740993 =/= 9007199254740992
    9007199254740993.0 =/= 9007199254740992
    1000000000001 =/= 1000000000000
    2^{64} == 18446744073709551616
    2^{64}+1 =/= 2^{64}
    25! == 15511210043330985984000000
    25!+1 =/= 25!
    \sqrt{10^{40}} == 10^{20}
    \sqrt{10^{40}+1} =/= 10^{20}
    \sqrt{10^{24}+1} =/= 10^{12}+1
    \frac{1}{2^{99}} =/= \frac{1}{2^{100}}
    \frac{10^{12}}{10^{12}+1} =/= 1
    1e-12 =/= 2e-12
    1e-12 =/= 0
    0.000000000001x =/= 0.000000000002x
    -1.5E-20 == -15/10^{21}
    e^{-1000} =/= 0
    2^{20000} == 2^{20000}
    2^{20000} =/= 2^{20001}
    1.23\times10^{5} =/= 123456`,
  "noise and rounding": cases`
    0.30000000000000004 == 0.3
    17.999999999999996 == 18
    5.551115123125783e-17 == 0
    5000000000.25 =/= 5000000000
    3.14 == \pi
    \pi == 3.14
    3.1 =/= \pi
    3.15 =/= \pi
    0.33 =/= 1/3
    0.333 == 1/3
    0.667 == 2/3
    0.666 =/= 2/3
    0.0033 =/= 1/300
    -1.41 == -\sqrt2
    1.41 =/= -\sqrt2
    141 =/= 100\sqrt2
    141.0 =/= 100\sqrt{1.9885}
    18.04 =/= 18
    18.04 =/= 18.0
    12.46 =/= 12.5
    7.777777777777778 == 7.78`,
  commas: cases`
    1,234,567 == 1234567
    1{,}234 == 1234
    12,\!345 == 12345
    12\,345 == 12 345
    \$1,250.50 == 1250.5
    \frac{1,000}{8} == 125
    (1,234) =/= 1234
    (12,102) == (12, 102)
    (1,000, 2) == (1000, 2)
    1, 234 =/= 1234
    100,200 == 200, 100
    1,000 =/= 0, 1
    1,2,300 == 300, 2, 1
    1,5 =/= 15
    1,5 =/= 1.5`,
  units: cases`
    5\text{ cm} == 5
    5 == 5\,\mathrm{cm}^2
    5cm == 5 centimetres
    5 square feet == 5\text{ ft}^2
    5 cm =/= 5 m
    5 cm^2 =/= 5 cm
    60 km/h =/= 60 mph
    5m == 5
    5 =/= 5m
    5 metres == 5m
    4\pi\text{ cm}^2 == 4π
    4\pi cm^2 == 4\pi
    12 apples == 12
    5厘米 == 5
    5x =/= 5
    0.5 == \text{.5 m}^2
    3 s^2 =/= 3
    \frac12 m v^2 =/= 1/2
    5 xy =/= 5
    5\text{ or more} =/= 5
    5\text{ thirds} =/= 5
    4 p.m. =/= 4\text{ a.m.}
    45^\circ == 45
    45° == 45\text{ degrees}
    45^{\circ} == \frac{\pi}{4}
    45^\circ =/= 45 rad
    45^\circ =/= \frac{\pi}{3}
    20\% == 20
    20 percent == 0.2
    20% =/= 0.2%
    20 =/= 0.2
    33.3\% == 1/3
    33\frac13\% == 1/3
    101_2 == 101_{2}
    101_2 =/= 101_3`,
  "words after a number": cases`
    5\text{ km east} =/= 5\text{ km west}
    5\text{ km east} == 5 km
    20\% \text{ increase} =/= 20\% \text{ decrease}
    90^\circ \text{ clockwise} =/= 90^\circ \text{ counterclockwise}
    30^\circ\text{C} =/= 30^\circ\text{F}
    5\text{ N} =/= 5\text{ J}
    5 gallons =/= 5 liters
    5\text{ hundredths} =/= 5
    5 millions == 5000000
    5万 == 50000
    3\mathrm{x} =/= 3
    2\mathrm{R} == 2R`,
  geometry: cases`
    AB == BA
    AB \cdot CD =/= AC \cdot BD
    AB \cdot CD == DC \cdot BA
    \frac{AB}{AC} =/= \frac{BD}{CD}
    \frac{AD}{DB} = \frac{AE}{EC} =/= \frac{AF}{FB} = \frac{AE}{EC}
    2\mathrm{AB} =/= 2\mathrm{CD}
    2\mathrm{AB} == 2AB
    \angle ABC = 30^\circ == \angle CBA = 30^\circ
    \angle ABC = 30^\circ =/= \angle BAC = 30^\circ
    (180 - 2x)^\circ == 180^\circ - 2x
    90^\circ - \alpha =/= 90^\circ + \alpha
    30^\circ 15' == 30.25°
    \text{The area is } 25 == 25
    5 == The length of AB is 5 cm.
    5 =/= The length is not 5`,
  expressions: cases`
    (x+1)^2 == x^2+2x+1
    (x+1)^2 =/= x^2+1
    x**2 - 1 == (x-1)(x+1)
    \frac{x^2-1}{x-1} == x+1
    x+y =/= 2x
    a-b =/= b-a
    |x| =/= x
    \sqrt{x^2} == |x|
    \sqrt{ab} == \sqrt a\sqrt b
    \sqrt{4x-40} == 2\sqrt{x-10}
    |xy| =/= xy
    2\sin x\cos x == \sin(2x)
    \ln(x^3) == 3\ln x
    a_1+a_2 == a_{2}+a_1
    a_1+1 =/= a_2+1
    (-1)^n =/= (-1)^{n+1}
    (-1)^n =/= 1
    n(n-1)! == n!
    x+10^{-12} =/= x
    f(2x) =/= 2f(x)
    2R =/= 2r`,
  "names, equations and inequalities": cases`
    x = 4 == 4
    4 == \angle ABC = 4^\circ
    S_{\triangle ABC} = 6 == 6
    \text{Area} = 6 == S = 6
    x = 4 =/= y = 4
    AB = 4 =/= CD = 4
    AB = 4 == BA = 4
    \sin A = 1/2 =/= \cos A = 1/2
    x = 2+2 = 4 == 4
    x = \frac13 \approx 0.3 == 1/3
    \approx 3.14 == \pi
    2+3 = 6 =/= 5
    2x+y = 4 =/= 4
    y = 2x+1 == 4x-2y+2 = 0
    y = 2x+1 =/= 2x+y+1 = 0
    x^2+y^2 = 4 == \frac{x^2}{4}+\frac{y^2}{4} = 1
    x^2 = 4 =/= x = 2
    x < 3 == 6 > 2x
    x < 3 =/= x \le 3
    x < 3 =/= -x < -3
    x < 3 =/= 3
    x != 3 == x \neq 3
    x \ne 3 =/= 3
    1 < x \leq 2 == (1, 2]
    1 < x \leq 2 =/= [1, 2]
    2 >= x > 1 == x \in (1, 2]
    x \ge 0 == [0, +\infty)
    x > 1 =/= y > 1
    a < b < c =/= b < a < c
    x < 1 \text{ or } x > 2 == (-\infty,1)\cup(2,\infty)
    x > 1 \text{ and } x < 2 =/= (-\infty,2)\cup(1,\infty)
    x > 1 \text{ and } x < 2 == (1, 2)
    \{x \mid x > 1\} == (1,\infty)`,
  collections: cases`
    (1, 0.5) == \left(1,\frac12\right)
    (1, 2) =/= (2, 1)
    (1, 2) =/= (1, 2, 3)
    [1, 2) =/= (1, 2)
    [1, 2] =/= (1, 2)
    [1, 2, 3] == (1, 2, 3)
    \{1, 2\} == \{2, 1\}
    \{1, 2\} =/= (1, 2)
    1 \text{ and } 2 == 2, 1
    1, 1, 2 =/= 1, 2, 2
    1 or 2 =/= 1
    1 =/= 1, 2
    1/2 \text{ or } 0.5 == \frac12
    2 \pm \sqrt3 == 2-\sqrt3, 2+\sqrt3
    \pm 2 =/= 2
    (\pm1, 0) == (-1,0), (1,0)
    x=1, y=2 == y=2, x=1
    x=1, y=2 =/= x=2, y=1
    x=1, y=2 == (1, 2)
    y=1, x=2 =/= (1, 2)
    y=2, x=1 == (1, 2)
    2, 1 =/= x=1, y=2
    x_1=1, x_2=2 == x=2 or x=1
    \begin{cases} x=1 \\ y=2 \end{cases} == (1, 2)
    C(2, -2) == (2, -2)
    \emptyset == \{\}
    \begin{bmatrix}1&2\\3&4\end{bmatrix} == \begin{pmatrix} 1 & 2 \\ 3 & \frac82 \end{pmatrix}
    \begin{bmatrix}1&2\\3&4\end{bmatrix} =/= \begin{bmatrix}1&3\\2&4\end{bmatrix}
    [[1, 2], [3, 4]] == \begin{pmatrix}1&2\\3&4\end{pmatrix}
    \begin{vmatrix}1&2\\3&4\end{vmatrix} =/= \begin{pmatrix}1&2\\3&4\end{pmatrix}
    \begin{pmatrix}1\\2\end{pmatrix} == (1, 2)
    2:4 == 1:2
    1:2 == \frac12
    1:2 =/= 2:1
    1, 2 =/= [1, 2]
    1 \text{ and } 2 =/= 1 < x < 2
    x=1 \text{ or } x=2 =/= (1, 2)
    (1, 2) =/= x=1, x=2
    x=3, y=3 =/= 3
    x > 1 \text{ and } x \ne 2 =/= x > 1 \text{ or } x \ne 2
    10-15 =/= 5-10
    1/2/2020 =/= 2/4/2020
    4:30 =/= 2:15`,
  words: cases`
    \text{East} == east
    seat =/= east
    Yes. == \textbf{yes}
    ACB =/= ABC
    IV =/= VI
    \text{No} == no
    not even =/= even
    \textbf{(C)} == C
    (C)\ 12 == \text{C}
    C =/= D`,
  "several parts": cases`
    <1>5</1><2>10.0 cm</2> == <1>5 cm</1><2>10 cm</2>
    <2>10</2> <1>5</1> == <1>5</1><2>10</2>
    <1>10</1><2>5</2> =/= <1>5</1><2>10</2>
    <1>5</1> =/= <1>5</1><2>10</2>
    5, 10 == <1>5</1><2>10</2>
    10, 5 =/= <1>5</1><2>10</2>
    10 =/= <1>5</1><2>10</2>
    (1) 5; (2) 10 == <1>5</1><2>10</2>
    (2) 5; (1) 10 =/= <1>5</1><2>10</2>
    (2) 10; (1) 5 == <1>5</1><2>10</2>
    1, 2; (3, 4) == <1>2, 1</1><2>(3,4)</2>
    5 == <1>5 cm</1>
    <1>x<3</1><2>x>4</2> == <1>3>x</1><2>4<x</2>`,
};

describe.each(Object.entries(POLICIES))("%s", (_, lines) => {
  test.each(lines)("%s %s %s", (prediction, sign, reference) => {
    expect(sameAnswer(prediction, reference)).toBe(sign === "==");
  });
});

describe("options", () => {
  const options = ["$30^\\circ$", "$45^\\circ$", "$\\frac{1}{2}$", "none of these"];
  test.each(cases`
    (b) == B
    Option B == B
    \textbf{(B) } 45^\circ == B
    45 == B
    B == 45
    0.5 == C
    None of these == D
    30 =/= B
    A =/= 45
    (B) 30 =/= B
    (A) 45 =/= B
    A or B =/= B
    (A) 30 or (B) 45 =/= A
    A. 30 B. 45 C. 0.5 =/= A
    B (45°) == B
    A (45°) =/= B
    It is not (B) =/= B
    C and A == AC
    A =/= AC
    60 =/= B`)("%s %s %s", (prediction, sign, reference) => {
    expect(sameAnswer(prediction, reference, options)).toBe(sign === "==");
  });

  test("a value that fits two options chooses neither, unless it is spelled like one", () => {
    expect(sameAnswer("5", "A", ["5 cm", "5 m"])).toBe(false);
    expect(sameAnswer("1, 2", "A", ["1, 2", "2, 1"])).toBe(true);
    expect(sameAnswer("2, 1", "A", ["1, 2", "2, 1"])).toBe(false);
  });

  test("an option may itself name letters", () => {
    expect(sameAnswer("(C) A and B", "C", ["A only", "B only", "A and B"])).toBe(true);
  });

  test("a letter beyond the options is a value", () => {
    expect(sameAnswer("Q", "B", ["P", "Q"])).toBe(true);
    expect(sameAnswer("P", "B", ["P", "Q"])).toBe(false);
  });
});

test("integers match exactly when they are equal, however they are written", () => {
  const integer = fc.bigInt({ min: -(10n ** 40n), max: 10n ** 40n });
  fc.assert(
    fc.property(integer, fc.bigInt({ min: -1n, max: 1n }), (value, offset) => {
      const spellings = [value.toLocaleString("en"), `${value}.0`, `\\frac{${3n * value}}{3}`];
      return spellings.every((text) => sameAnswer(text, String(value + offset)) === (offset === 0n));
    }),
    { numRuns: 300 },
  );
});

test.each([
  "9^{9^{9^9}}",
  "1000000!",
  "((999!)!)!",
  "1e999999999",
  "\\binom{10^{3000}}{200}",
  "\\sqrt[63]{2^{9000}+1}",
  "(x+1)^{999999999}",
  "1^{10^{3000}}+1",
  "[".repeat(40) + "1",
  "(".repeat(400) + "1+" + ")".repeat(400),
  "|".repeat(400) + "1",
  "\\frac{".repeat(150),
  "\\pm1".repeat(200),
  "x=".repeat(450),
  "-".repeat(900) + "1",
  "1+".repeat(50_000),
])("hostile answer %# is wrong, at once", (answer) => {
  const started = performance.now();
  expect(sameAnswer(answer, "7")).toBe(false);
  expect(sameAnswer(answer, "7x")).toBe(false);
  expect(performance.now() - started).toBeLessThan(5000);
});

test("no jumble of notation throws", () => {
  const tokens = String.raw`\frac \sqrt \binom \sin \log_ \text{ \pm \in \lfloor \\ { } ( ) [ ] | ^ _ ! = < , : . - / 0 2 1e x e f ° %`;
  const jumble = fc.string({ unit: fc.constantFrom(" ", ...tokens.split(" ")), maxLength: 14, size: "max" });
  fc.assert(
    fc.property(jumble, fc.constantFrom("7", "x=7", "(x, 7]"), (text, reference) => {
      expect(() => [sameAnswer(text, reference), sameAnswer(reference, text)]).not.toThrow();
    }),
    { numRuns: 1000, seed: 1 },
  );
});
