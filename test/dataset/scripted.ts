import { join } from "node:path";
import { buildDataset } from "../../src/dataset/build.js";
import type { BuildDatasetOptions } from "../../src/dataset/options.js";
import { readLines, scratch, writeLines } from "../support/files.js";
import { python } from "../support/scripted.js";
import { reply, send, serve } from "../support/server.js";

/** A reply, one that the token limit cut off, or an HTTP status. */
type Line = string | { cut: string } | number;

/** A problem, with what the generator says to it call by call. */
export interface Case {
  id: string;
  lines: Line[];
  [field: string]: unknown;
}

/** A GeoMathCode solution. The judge below marks it by `words`. */
export const solution = (answer: string, code = ["pass"], words = "Sound.") =>
  `${code.map((source, index) => `Step ${index + 1}: ${words}\nstep_code:\n${python(source)}\n`).join("")}So \\boxed{${answer}}.`;

/** It does as the response says: "reach 2 3" of five points and five rules, "marks 8 8", "accept", or "mumble". */
function verdictOn(question: string) {
  if (question.includes("mumble")) return "Hm.";
  const numbers = (word: string) => new RegExp(`${word} (\\d+) (\\d+)`).exec(question)?.slice(1).map(Number);
  const five = ["a", "b", "c", "d", "e"];
  if (question.includes("Write a marking scheme")) return JSON.stringify({ points: five, rules: five });
  const [points, rules] = (numbers("reach") ?? [5, 5]).map((count) => five.map((_, index) => index < count));
  const [completeness, clarity] = numbers("marks") ?? [10, 10];
  return JSON.stringify({ points, rules, completeness, clarity, correct: question.includes("accept") });
}

export const textOf = (content: unknown) => (typeof content === "string" ? content : JSON.stringify(content));

/** A generator and a judge on loopback. The same request gets the same reply, as from a server that honours seeds. */
export async function scriptedBuild(recipe: BuildDatasetOptions["recipe"], cases: Case[]) {
  const said = new Map<string, Line>();
  const used = new Map<string, number>();
  const hooks = { onCall: (): boolean => true };
  const generator = await serve((response) => {
    const body = JSON.stringify(generator.requests.at(-1)!.body);
    const id = /Problem (\S+?)\?/.exec(body)![1];
    if (!said.has(body)) {
      said.set(body, cases.find((each) => each.id === id)!.lines[used.get(id) ?? 0] ?? 404);
      used.set(id, (used.get(id) ?? 0) + 1);
    }
    if (!hooks.onCall()) return;
    const line = said.get(body)!;
    if (typeof line === "number") return said.delete(body) && send(response, line, {});
    return typeof line === "string" ? reply(response, line) : reply(response, line.cut, "length");
  });
  const judge = await serve((response, question) => reply(response, verdictOn(textOf(question))));
  const data = writeLines(
    cases.map((each) => ({ question: `Problem ${each.id}?`, answer: "42", ...each, lines: undefined })),
  );
  const options = {
    recipe,
    data,
    out: join(scratch(), "built"),
    ...generator.options,
    retries: 0,
    judge: { ...judge.options, model: "j", retries: 0 },
    ...(recipe === "geomathcode" && { balance: false, testShare: 0 }),
  };
  async function build(more: Partial<BuildDatasetOptions> = {}) {
    const result = await buildDataset({ ...options, ...more });
    const read = (name: string) => readLines(join(more.out ?? options.out, `${name}.jsonl`));
    const ids = (name: string) => read(name).map(({ id }) => id);
    return {
      ...result,
      read,
      ids,
      outcomes: Object.fromEntries(read("outcomes").map((line) => [line.id, line])),
    };
  }
  const asked = (id: string) =>
    generator.requests
      .map(({ body }) => body)
      .filter((body) => JSON.stringify(body).includes(`Problem ${id}?`));
  return { build, options, asked, hooks, generator, judge };
}

/** `fail NAME` fails, and `print(N)` prints N. test/sandbox/dataset.test.ts has the real one. */
export const scriptedInterpreter = {
  identity: null,
  close: async () => {},
  run: async (sources: readonly string[]) => ({
    ok: true,
    stdout: /\d+/.exec(sources.at(-1)!)![0],
    value: null,
    error: null,
  }),
  async firstFault(sources: readonly string[]) {
    const index = sources.findIndex((source) => source.startsWith("fail"));
    return index < 0 ? null : { block: index + 1, error: `NameError: ${sources[index].trim()}` };
  },
};
