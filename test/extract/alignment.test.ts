import fc from "fast-check";
import { expect, test } from "vitest";
import { openSource } from "../../src/checkpoint/source.js";
import { openTokenizer } from "../../src/checkpoint/tokenizer.js";
import { Alignment } from "../../src/extract/alignment.js";
import { silent } from "../../src/progress.js";
import { findSpans } from "../../src/traces/sites.js";
import { fixture } from "../support/files.js";

/** What shifts offsets: characters of several bytes or two UTF-16 units, what NFC merges, half a pair, runs of space. */
const noise = fc
  .array(
    fc.constantFrom(
      "a",
      "12",
      "∠",
      "😀",
      "👩‍👩‍👧",
      "e\u0301",
      "é",
      "한",
      "\u1112\u1161",
      "\ud83d ",
      "  ",
      "\t",
      "\u00a0",
      "<|im_end|>",
    ),
    { maxLength: 6 },
  )
  .map((units) => units.join(""));

const step = fc.record({
  style: fc.constantFrom("@ 1:", "**@ 1.**", "### @ 1\n", "<@>", "✅ @ 1：", "$\\textbf{@ 1}$"),
  text: noise,
  comment: noise,
  fence: fc.constantFrom("```", "~~~"),
});

// Byte-level with trimmed offsets, byte-level after NFC, and sentence pieces with byte fallback.
test.each(["llama", "qwen2", "mistral", "gpt2"])(
  "each site lies on the token of %s that completes it",
  async (name) => {
    const tokenizer = await openTokenizer(await openSource(fixture(`checkpoints/${name}`), silent));
    const count = (text: string, word: string) => text.split(word).length - 1;
    const steps = fc.array(step, { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(
      noise,
      steps,
      fc.constantFrom("\n", "\r\n"),
      async (question, plan, newline) => {
        const prompt = `${question}\n\n`;
        const response = plan
          .map(
            ({ style, text, comment, fence }) =>
              `${style.replace("@", "Step")} So ${text}\n${fence}python\n# ${comment}\nfor p in ps: np.dot("${text}", p)\n${fence}\n`,
          )
          .join("")
          .replaceAll("\n", newline);
        const tokens = await tokenizer.encode(prompt + response, true);
        const alignment = new Alignment(tokens, prompt.length, response);
        const { markers, codeTokens } = findSpans(response, { codeSteps: "all" });
        const heads = alignment.claims(codeTokens).flatMap(({ site }) => site ?? []);
        expect([markers.length, heads.length]).toEqual([2 * plan.length, 2 * plan.length]);

        // By decoding, which owes nothing to offsets: the word is there one more time with the token than without it.
        const sites = [
          ...markers.map((marker) => ({
            ...alignment.marker(marker, "marker")!,
            word: response.slice(marker.start, marker.end),
          })),
          ...heads.map((head) => ({ ...head, word: head.label! })),
        ];
        for (const { site, step, token, word } of sites) {
          const earlier =
            site === "step_code"
              ? 2 * plan.slice(0, step - 1).filter(({ fence }) => fence === word).length
              : step - 1;
          const texts = await tokenizer.decode([tokens.ids.slice(0, token), tokens.ids.slice(0, token + 1)]);
          expect(texts.map((text) => count(text, word))).toEqual([earlier, earlier + 1]);
        }

        // The token after the anchor holds the marker's first character, or the first of its bytes.
        for (const marker of markers.filter(({ site }) => site === "step")) {
          const { token } = alignment.marker(marker, "before")!;
          const [before, after] = await tokenizer.decode([
            tokens.ids.slice(0, token + 1),
            tokens.ids.slice(0, token + 2),
          ]);
          const lines = count(prompt + response.slice(0, marker.opening), "\n");
          expect(after.split("\n").at(lines)).toBeTruthy();
          expect(before.split("\n").at(lines) ?? "").toBe("");
        }
      },
    );
    await fc.assert(property, { seed: 6, numRuns: 40 });
  },
);
