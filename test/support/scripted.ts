import { join } from "node:path";
import { evaluate } from "../../src/evaluate/evaluate.js";
import { generate } from "../../src/solve/generate.js";
import type { GenerateOptions } from "../../src/solve/options.js";
import { readLines, scratch, writeLines } from "./files.js";
import { reply, send, serve } from "./server.js";

export const python = (source: string) => `\`\`\`python\n${source}\n\`\`\``;
export const output = (text: string) => `\`\`\`output\n${text}\n\`\`\``;

/** A reply, one that the token limit cut off, or an HTTP status. */
type Line = string | { cut: string } | number;

/** A server that says its lines in order and ignores stop strings, and the means to solve one problem with it. */
export async function scripted(...lines: Line[]) {
  const { requests, options } = await serve((response) => {
    const line = lines.at(requests.length - 1) ?? 404;
    if (typeof line === "number") return send(response, line, {});
    return typeof line === "string" ? reply(response, line) : reply(response, line.cut, "length");
  });
  const folder = scratch();
  const data = writeLines([{ id: "p", question: "What is 6 times 7?", answer: "42" }]);
  async function solve(method: GenerateOptions["method"], more: Partial<GenerateOptions> = {}) {
    const out = join(folder, `${method}.jsonl`);
    const result = await generate({ ...options, data, out, method, retries: 0, ...more });
    const { scores, summary } = await evaluate({ data: result.path, out: scratch() });
    return { ...result, record: readLines(result.path)[0], score: scores[0], totals: summary.files[0] };
  }
  const messages = (call: number) => requests[call].body.messages as { role: string; content: string }[];
  return { solve, requests, messages, asked: (call: number) => messages(call)[0].content };
}
