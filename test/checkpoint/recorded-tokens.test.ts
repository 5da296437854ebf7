import fc from "fast-check";
import { expect, test } from "vitest";
import { locateTokens } from "../../src/checkpoint/recorded-tokens.js";
import { openSource } from "../../src/checkpoint/source.js";
import { openTokenizer } from "../../src/checkpoint/tokenizer.js";
import { silent } from "../../src/progress.js";
import { fixture } from "../support/files.js";

const pieces = fc.array(fc.constantFrom("Step", " for", "∠", "📐", "é", "=[", "\n", " ", "x", "的", "</s>"), {
  minLength: 1,
  maxLength: 14,
});

test.each(["llama", "qwen2", "mistral"])(
  "%s: decoding puts each ASCII character in the token that encoding does",
  async (name) => {
    const tokenizer = await openTokenizer(await openSource(fixture(`checkpoints/${name}`), silent));
    const property = fc.asyncProperty(pieces, async (parts) => {
      const { ids } = await tokenizer.encode(`x${parts.join("")}`, false);
      const [text] = await tokenizer.decode([ids]);
      const located = (await locateTokens(tokenizer, ids, text))!;
      expect(located.ids).toEqual(ids);
      // The token that completes a character is the first after which the decoded text holds it.
      const beginnings = await tokenizer.decode(ids.map((_, last) => ids.slice(0, last + 1)));
      for (const { index } of text.matchAll(/[!-~]/g)) {
        const holder = located.starts.findLastIndex(
          (start, token) => start <= index && index < located.ends[token],
        );
        expect(holder).toBe(
          beginnings.findIndex((beginning) => beginning.startsWith(text.slice(0, index + 1))),
        );
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  },
);
