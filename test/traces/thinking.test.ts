import fc from "fast-check";
import { expect, test } from "vitest";
import { finalAnswer } from "../../src/evaluate/final-answer.js";
import { findSections } from "../../src/traces/sections.js";
import { findSpans } from "../../src/traces/sites.js";
import { endsInThinking, fitThinking } from "../../src/traces/thinking.js";

/** Each piece of a thought, with its number of step markers and of code blocks. */
const PIECES = [
  ["Hm, perhaps \\boxed{1}.", 0, 0],
  ["The answer is 2. No, wait.", 0, 0],
  ["Step 1: try 😀.", 1, 0],
  ["**Step 2.** Again.", 1, 0],
  ["Reasoning:\nA draft.\nProgram:\n```python\nprint(3)\n```", 0, 1],
] as const;

const thinking = fc.record({
  pieces: fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }),
  /** Whether the template opened the thought, so that the response has only the closing tag. */
  isOpened: fc.boolean(),
  gaps: fc.array(fc.constantFrom("", " ", "\n", "\n\n"), { minLength: 3, maxLength: 3 }),
  newline: fc.constantFrom("\n", "\r\n"),
});

const ANSWER = "Reasoning:\nStep 1: Add.\nProgram:\n```python\nprint(4)\n```\nReview:\nSo \\boxed{4}.";

test("markers and code count within thinking; headings and answers count only after it", () => {
  const property = fc.property(thinking, fc.nat(), ({ pieces, isOpened, gaps, newline }, cut) => {
    const thought = pieces.map(([text]) => text).join("\n");
    const opening = isOpened ? "" : `<think>${gaps[0]}`;
    const [before, after] = [`${opening}${thought}${gaps[1]}</think>${gaps[2]}`, ANSWER].map((text) =>
      text.replaceAll("\n", newline),
    );
    const [prompt, response] = [isOpened ? "Q\n<think>\n" : "Q\n", before + after];

    const { markers, blocks } = findSpans(response);
    const total = (column: 1 | 2) => pieces.reduce((sum, piece) => sum + piece[column], 1);
    expect([markers.filter(({ site }) => site === "step").length, blocks.length]).toEqual([
      total(1),
      total(2),
    ]);
    const { sections, program } = findSections(response, blocks);
    expect(sections.map(({ start }) => start - before.length)).toEqual(
      ["Reasoning", "Program", "Review"].map((word) => after.indexOf(word)),
    );
    expect(program?.source).toBe("print(4)");
    expect(finalAnswer(response)?.text).toBe("4");
    expect(endsInThinking(response, prompt)).toBe(false);

    const unfinished = response.slice(0, opening.length + (cut % (thought.length + 1)));
    expect(endsInThinking(unfinished, prompt)).toBe(true);
    if (!isOpened) expect(finalAnswer(unfinished)).toBeUndefined();
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test("a template's prompt and any finished response together open and close their thinking once", () => {
  const prompts = fc.constantFrom("Q\n<think>\n", "Q\n<think>", "Q\n<think>\n\n</think>\n\n");
  const responses = fc.constantFrom("<think>a</think>b", "\n<think>\na\n</think>\n\nb", "b", "");
  const property = fc.property(prompts, responses, (prompt, response) => {
    expect((fitThinking(prompt, response).prompt + response).match(/<\/?think>/g)).toEqual([
      "<think>",
      "</think>",
    ]);
  });
  fc.assert(property, { seed: 8 });
});
