import { expect, it } from "vitest";
import { userMessage } from "../../src/traces/prompt.js";

it.each<[string, string[], string]>([
  [" Find x.\n", [], " Find x.\n"],
  ["<image>\nFind x. <image2>", [], "Find x."],
  ["Use\n<image1>\nand <image2> here, as in <image3>.", [], "Use\nand here, as in."],
  ["Find x.", ["3", "4"], "Find x.\n(A) 3\n(B) 4"],
  ["Find x. A. 3 B. 4", ["3", "4"], "Find x. A. 3 B. 4"],
  [
    "Find x. $\\textbf{(A)}\\ 3 \\textbf{(B)}\\ 4$",
    ["$3$", "$4$"],
    "Find x. $\\textbf{(A)}\\ 3 \\textbf{(B)}\\ 4$",
  ],
  [
    "It is 3 from A. It is 4 from B. Find x.",
    ["3", "4"],
    "It is 3 from A. It is 4 from B. Find x.\n(A) 3\n(B) 4",
  ],
  ["Which? (A) red (B) blue", ["A", "B"], "Which? (A) red (B) blue"],
  ["Which? <image1>", ["A", "B"], "Which?\n(A) A\n(B) B"],
])("asks %j with the choices %j", (question, options, expected) => {
  expect(userMessage({ question, options })).toBe(expected);
});
