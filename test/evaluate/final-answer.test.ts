import { expect, test } from "vitest";
import { finalAnswer, printedAnswer, referenceAnswer } from "../../src/evaluate/final-answer.js";

const r = String.raw;
const fenced = (language: string, text: string) => `\n\`\`\`${language}\n${text}\n\`\`\`\n`;

test.each([
  [
    r`First \boxed{3}. No, wait: \boxed{\frac{1}{\sqrt{2}}}. That took 4 steps.`,
    r`\frac{1}{\sqrt{2}}`,
    "box",
  ],
  [r`$\boxed{\{1, 2\}}$`, r`\{1, 2\}`, "box"],
  [r`So $\boxed 7$.`, "7", "box"],
  [r`It is \boxed{7}. I put it in \boxed{}.`, "7", "box"],
  [r`$x=\boxed{1}$ or $x=\boxed{-2}$`, "1, -2", "box"],
  ["$$\\boxed{1}$$\n$$\\boxed{2}$$", "2", "box"],
  ["2 + 3 = 5\n#### 1,250", "1,250", "statement"],
  ["#### -4\nI checked 2 times.", "-4", "statement"],
  ["#### 1. Setup\nWe get 8 in all.", "8", "last-value"],
  ["#### Part 2\nWe get 8 in all.", "8", "last-value"],
  ["3 * 4 = <<3*4=12>>12\nA: 12", "12", "statement"],
  ["The answer is -5, because 2 - 7 is below 0.", "-5", "statement"],
  ["The answer is 3. Oops, the answer is 4. The answer is correct.", "4", "statement"],
  ["The answer is 3.5. See page 2.", "3.5", "statement"],
  ["**Answer:** $1,200 for 3 days", "$1,200", "statement"],
  ["The answer is **-12**.", "-12", "statement"],
  ["The answer is: **3/4**", "3/4", "statement"],
  ["### Final Answer\n\\[\n\\sqrt{2}\n\\]\nFor all 3 cases.", r`\sqrt{2}`, "statement"],
  ["Final answer: the area of $ABC$ is 12 cm².", "12 cm²", "statement"],
  ["The answers are 2, 3 and 5.", "2, 3, 5", "statement"],
  ["The answer is (3, -4).", "(3, -4)", "statement"],
  ["The answer is x = 2 or x = 3.", "x = 2, x = 3", "statement"],
  ["The answer is y = 2x + 1.", "y = 2x + 1", "statement"],
  ["The answer is 2 1/2 cups.", "2 1/2", "statement"],
  ["The answer is 2 million.", "2 million", "statement"],
  ["The answer is 2*sqrt(3).", "2*sqrt(3)", "statement"],
  ["The answer is 14{,}916.", "14{,}916", "statement"],
  ["The answer is 2 pi.", "2 pi", "statement"],
  ["The answer is 2xy + 1.", "2xy + 1", "statement"],
  ["The answer is negative 5.", "-5", "statement"],
  ["The answer is 3 x 10^5.", "3 × 10^5", "statement"],
  ["So the area is 25 m^2.", "25 m^2", "last-value"],
  ["The answer is 5 or more.", "5 or more", "statement"],
  ["The answer is less than 5.", "less than 5", "statement"],
  ["With 3 turns, the answer is east.", "east", "statement"],
  ['{"steps": 3, "final_answer": "17"}', "17", "statement"],
  ['{"answer": 17, "steps": 3}', "17", "statement"],
  ["Some 3 words <answer> 9 </answer>", "9", "statement"],
  ["Final: <1>5 cm</1> and <2>x<3</2>", "<1>5 cm</1><2>x<3</2>", "tags"],
  [r`\frac{1}{2}`, r`\frac{1}{2}`, "whole"],
  ["-3", "-3", "whole"],
  ["It costs $5 now and $1,234.50 later.", "$1,234.50", "last-value"],
  ["It falls by 9 to -4.", "-4", "last-value"],
  ["We have 10 - 4 = 6 left!", "6", "last-value"],
  ["She read pages 3-5", "5", "last-value"],
  ["What is left:\n- 5 pears", "5", "last-value"],
  ["That gives 8 (from 2 rows of pears), so we need 16.", "16", "last-value"],
  ["So it is 7, not 8.", "7", "last-value"],
  [r`Hence $\frac{3}{4}$ is the value of $x_1$.`, r`\frac{3}{4}`, "last-value"],
  ["Step 1: We get 12.\nStep 2: Done.", "12", "last-value"],
  [r`<think>Maybe \boxed{3}.</think> It comes to 4.`, "4", "last-value"],
  [r`Maybe \boxed{3}.</think> It comes to 4.`, "4", "last-value"],
  [`The side is 6.${fenced("python", 'plt.title("the answer is \\\\boxed{9}")')}`, "6", "last-value"],
  [`${fenced("python", "print(f(2))")}${fenced("output", "Area: 12.5")}Done in 2 lines.`, "12.5", "output"],
  [`${fenced("output", "12")}So \\boxed{13}.`, "13", "box"],
  [`It is 6.${fenced("output", "ValueError: line 3")}`, "6", "last-value"],
  [`It is 6.${fenced("output", "<Figure size 640x480 with 1 Axes>")}`, "6", "last-value"],
  ["The answer is 18.\n\nQ: Bob has 3 pens and buys 4. How many?\nA: The answer is 7.", "18", "statement"],
  ["So \\boxed{12}.\n\nQuestion: How many legs?\nAnswer: \\boxed{13}", "12", "box"],
  ["We have 3 cats.\nQuestion: How many legs?\nAnswer: 12", "12", "statement"],
  ["Answer: He starts with 3 pens. He buys 4. So he has 7 pens.", "7", "last-value"],
  ["Answer:\n3 + 4 = 7.\nThen 7 * 2 = 14.", "14", "last-value"],
  ["Answer: 7\nSince 3 + 4 = 7, and 2 are spare.", "7", "statement"],
  ["The answer must be less than 10.\nWe get 12/4 = 3.", "3", "last-value"],
  ["The answer is 6. If the answer is 5, the sum is odd.", "6", "statement"],
  ["The area is 3.14, rounded to 2 decimal places.", "3.14", "last-value"],
  ["The answer is 3 apples + 4 apples = 7 apples.", "7", "statement"],
  ["The answer is 20% of 50, which is 10.", "10", "statement"],
  ["The answer is 3 out of 4.", "3 out of 4", "statement"],
  ["The answer is 2 hours 30 minutes.", "2 hours 30 minutes", "statement"],
  ["The answer is 2 and a half.", "2 and a half", "statement"],
  ["The answer is ln 2.", "ln 2", "statement"],
  ["The answer is - 5.", "-5", "statement"],
  ["The answer is 2 : 3.", "2:3", "statement"],
  [r`The answer is 12$\pi$.`, r`12\pi`, "statement"],
  [r`The answer is $2$ + $\sqrt3$.`, r`2 + \sqrt3`, "statement"],
  ["**Final Answer:** Janet makes **$18** over 2 days.", "$18", "statement"],
  ["Therefore he pays **$64** for the 16 glasses.", "$64", "last-value"],
  ["**Final Answer:**\n- x = 2\n- x = 3\n\nThat is all 2.", "x = 2; x = 3", "statement"],
  ["### Final Answer\n1. The side is 5.\n2. The area is 25.", "5; 25", "statement"],
  ["So there are **3** boxes of 4, for a total of 12.", "12", "last-value"],
  ["Answer: The total is $18.\n\nExplanation: she has 16 eggs and eats 7.", "$18", "statement"],
  ["He has 7 third graders.", "7", "last-value"],
  ["The area is 25 squared units.", "25", "last-value"],
  ["First \\boxed{5}.\nQuestion: is it right? No: \\boxed{6}.", "6", "box"],
  ["So x = 2 or x = 3.", "x = 2, x = 3", "last-value"],
  [r`$-\boxed{12}\pi$`, r`-(12)\pi`, "box"],
  [r`$y = \boxed{3}$, $x = \boxed{4}$`, "y = 3, x = 4", "box"],
  ["<answer>5</answer><answer></answer>", "5", "statement"],
  ["Run it.\n<output>\n21\n</output>", "21", "output"],
])("%j gives %j", (response, text, origin) => {
  expect(finalAnswer(response)).toEqual({ text, origin });
});

test.each([
  "",
  " \n",
  "I cannot see the picture, so I cannot tell.",
  "The answer is not 5.",
  r`<think>It is \boxed{5}, or perhaps`,
  fenced("python", "ans = 5"),
  fenced("", "ans = 5\nprint(ans)"),
  fenced("javascript", "const ans = 5;"),
  "```python\nx = 1\nans = 5",
  "Step 1: Draw.\nstep_code:\nplt.plot([1, 5])",
])("%j has no answer", (response) => {
  expect(finalAnswer(response)).toBeUndefined();
});

test.each([
  ["The answer is B.", "B"],
  ["The answer is B because 2 + 2 is 4.", "B"],
  ["The answer is **(C)** 15.", "(C) 15"],
  ["The correct option is C. It has 3 sides.", "C"],
  ["The answer is A and C.", "A and C"],
  ["The answer is a square of side 12.", "12"],
  ["Adding 3 and 9 shows that option B is right.", "option B"],
  ["Option A fails.\nSo it comes to 15.", "15"],
  ["Option A fails, so it comes to 15.", "15"],
  ["B. 12", "B. 12"],
  ["B\n\nExplanation: the first gives 10, which fails.", "B"],
  ["So (B) is right, and (C) is wrong.", "(B)"],
  ["A. Setup\nWe add 5 and 7 to get 12.", "12"],
  ["It must be (B), not (C).", "(B)"],
  ["故选:B。", "B"],
])("with options, %j gives %j", (response, text) => {
  expect(finalAnswer(response, { options: ["10", "12", "15"] })?.text).toBe(text);
});

test("a question of two parts takes two boxes, unless the last holds both", () => {
  const spread = r`(1) The side is \boxed{5}. (2) The corner is \boxed{(1, 2)}.`;
  expect(finalAnswer(spread, { parts: 2 })?.text).toBe("<1>5</1><2>(1, 2)</2>");
  expect(finalAnswer(spread)?.text).toBe("(1, 2)");
  expect(finalAnswer(r`Try \boxed{4}. In all, \boxed{5; 10}.`, { parts: 2 })?.text).toBe("5; 10");
});

test("a response that was cut off counts only for what it finished stating", () => {
  const cut = (response: string) => finalAnswer(response, { truncated: true })?.text;
  expect(cut("So far we have 12 and")).toBeUndefined();
  expect(cut("The answer is 12")).toBeUndefined();
  expect(cut(r`So \boxed{12`)).toBeUndefined();
  expect(cut(r`So \boxed{12} and to check 3`)).toBe("12");
  expect(cut("The answer is 12. To check, 3")).toBe("12");
});

test.each([
  ["Half of 8 is 8/2 = <<8/2=4>>4.\n#### 4", "4"],
  [r`Since $2x=8$, $x=\boxed{4}$.`, "4"],
  ["We halve the eight. That is 8 / 2 = 4.", "4"],
  ["2 and 3", "2 and 3"],
  ["(1) 5; (2) 10", "<1>5</1><2>10</2>"],
  [r`(1) The side is $\boxed{5}$. (2) Twice that is $\boxed{10}$.`, "<1>5</1><2>10</2>"],
  ["y = 2x + 1", "y = 2x + 1"],
  ["A polygon with 6 sides", "A polygon with 6 sides"],
])("the reference %j is %j", (answer, value) => {
  expect(referenceAnswer(answer)).toBe(value);
});

test.each([
  ["1\n2\n", "2"],
  ["np.float64(2.5)", "2.5"],
  ["1e-05", "1e-05"],
  ["x**2 + 1", "x**2 + 1"],
  ["Fraction(3, 4)", "3/4"],
  ["The total is 1e-05 in all", "1e-05"],
  ["None", undefined],
  ["[<matplotlib.lines.Line2D object at 0x7f00>]", undefined],
])("the printed %j is %j", (output, value) => {
  expect(printedAnswer(output)).toBe(value);
});

test.each([
  "\\boxed{",
  "$",
  "$a",
  "\\(",
  "(",
  "( ",
  "1 ",
  "1+",
  "1, ",
  "*",
  "#",
  "<1>",
  "<answer>",
  "answer is ",
  "\n",
  "```\n",
  "a",
])("100 KB of %j is read at once", (unit) => {
  const flood = unit.repeat(100_000 / unit.length);
  const started = performance.now();
  finalAnswer(flood, { code: [] });
  finalAnswer(flood, { code: [], truncated: true });
  expect(performance.now() - started).toBeLessThan(5000);
});
