import { createContext, Script } from "node:vm";
import fc from "fast-check";
import { InputError } from "../../src/errors.js";

/** One of our parsers. It may refuse an input with an InputError, and must throw nothing else. */
export interface Target {
  /** Inputs that it reads, which are then damaged. Bytes are written as Latin-1. */
  samples: string[];
  /** What means something to it. */
  tokens: string[];
  /** Places for a long run of tokens, at `@@`. */
  frames: string[];
  parse(input: string): unknown;
}

/** `npm run fuzz` raises the effort, and takes a new seed unless FUZZ_SEED repeats one. */
export const EFFORT = Number(process.env.FUZZ_EFFORT ?? 1);
export const SEED = Number(process.env.FUZZ_SEED ?? (EFFORT > 1 ? Date.now() % 1e9 : 9));

const HANG = 60_000;
const [call, context] = [new Script("parse(input)"), createContext()];

/** The time limit can stop a loop or a pattern, but only up to the parser's first `await`. */
async function attempt({ parse }: Target, input: string) {
  try {
    await call.runInContext(Object.assign(context, { parse, input }), { timeout: HANG });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
}

const ODD_VALUES = [
  undefined,
  null,
  true,
  0,
  -1,
  1,
  3,
  0.5,
  1e9,
  1e300,
  "",
  "x",
  [],
  [0],
  [[]],
  {},
  { a: 1 },
];

/** The samples that are JSON, still as JSON, with one value replaced or left out. */
function withOtherValues(samples: string[]) {
  return samples.flatMap((sample) => {
    let count = 0;
    try {
      JSON.parse(sample, () => count++);
    } catch {
      return [];
    }
    const change = fc.noBias(fc.tuple(fc.nat(count - 1), fc.constantFrom<unknown>(...ODD_VALUES)));
    return change.map(([place, odd]) => {
      let index = 0;
      return JSON.stringify(JSON.parse(sample, (_, value) => (index++ === place ? odd : value))) ?? "";
    });
  });
}

export async function expectNoCrash(target: Target, runs: number) {
  const piece = fc.oneof(
    { arbitrary: fc.constantFrom(...target.tokens), weight: 6 },
    fc.string({ unit: "binary", maxLength: 2 }),
    fc.constantFrom(
      "",
      "\0",
      "\ud83d",
      "\r",
      "-1",
      "1e999",
      "99999999999999999999",
      "null",
      "__proto__",
      "constructor",
    ),
  );
  const edit = fc.record({
    at: fc.noBias(fc.nat(9999)),
    cut: fc.constantFrom(0, 0, 0, 1, 1, 2, 5, 20, Infinity),
    pieces: fc.array(piece, { maxLength: 3 }),
  });
  const damaged = fc
    .tuple(fc.constantFrom(...target.samples), fc.array(edit, { maxLength: 5 }))
    .map(([sample, edits]) =>
      edits.reduce((text, { at, cut, pieces }) => {
        const start = at % (text.length + 1);
        return text.slice(0, start) + pieces.join("") + text.slice(start + cut);
      }, sample),
    );
  const soup = fc
    .tuple(fc.constantFrom(...target.frames), fc.array(piece, { maxLength: 12 }))
    .map(([frame, pieces]) => frame.split("@@").join(pieces.join("")));
  const property = fc.asyncProperty(fc.oneof(damaged, soup, ...withOtherValues(target.samples)), (input) =>
    attempt(target, input),
  );
  await fc.assert(property, { seed: SEED, numRuns: runs * EFFORT, includeErrorInReport: true });
}

/** In milliseconds of this process's own time, which other work on the machine does not lengthen. */
async function cost(target: Target, frame: string, unit: string, length: number) {
  const input = frame.split("@@").join(unit.repeat(Math.ceil(length / unit.length)));
  const began = process.cpuUsage();
  await attempt(target, input);
  const { user, system } = process.cpuUsage(began);
  return (user + system) / 1000;
}

/** What is wrong with a long run of `unit`, as a model writes when it is stuck: a crash, or time that grows as its square. */
export async function faultInRun(target: Target, frame: string, unit: string): Promise<string | undefined> {
  const where = `${JSON.stringify(unit)} in ${JSON.stringify(frame)}`;
  try {
    if ((await cost(target, frame, unit, 5000)) < 6) return undefined;
    // Four times the text takes four times as long, or sixteen. The best of two, to leave out compiling and collecting.
    const best = async (length: number) =>
      Math.min(await cost(target, frame, unit, length), await cost(target, frame, unit, length));
    const short = await best(5000);
    if (short < 6 || (await cost(target, frame, unit, 20_000)) < Math.max(10 * short, 100)) return undefined;
    const long = await best(20_000);
    return long > Math.max(10 * short, 100) ? `${where}: ${short | 0} ms, then ${long | 0}` : undefined;
  } catch (error) {
    return `${where}: ${String(error).slice(0, 120)}`;
  }
}

export async function faultsInRuns(target: Target, runs: number) {
  const unit = fc.array(fc.constantFrom(...target.tokens), { minLength: 1, maxLength: 3 });
  const cases = fc.sample(fc.noBias(fc.tuple(fc.constantFrom(...target.frames), unit)), {
    seed: SEED,
    numRuns: runs * EFFORT,
  });
  const faults = [];
  for (const [frame, tokens] of cases) faults.push((await faultInRun(target, frame, tokens.join(""))) ?? []);
  return faults.flat();
}
