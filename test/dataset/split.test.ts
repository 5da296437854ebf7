import fc from "fast-check";
import { expect, test } from "vitest";
import { hasDiagram, type Problem } from "../../src/dataset/problems.js";
import { split } from "../../src/dataset/split.js";

let count = 0;
const problem = (question: string, topic: string, isDrawn: boolean): Problem => ({
  topic,
  trace: {
    trace: String(++count),
    group: String(count),
    question,
    options: [],
    images: isDrawn ? ["a.png"] : [],
    labels: {},
  },
});

test("the paper's 11,000 come to 10,000 and 1,000, each 1:1, with every topic in proportion", () => {
  const cells = [
    ["plane", true, 4400],
    ["plane", false, 1320],
    ["algebra", true, 1100],
    ["algebra", false, 5280],
  ] as const;
  const kept = cells.flatMap(([topic, isDrawn, length]) =>
    Array.from({ length }, () => problem(`Q${count}`, topic, isDrawn)),
  );
  const { sets } = split(kept, { seed: 0, testShare: 1 / 11, balance: true });
  const sizes = (set: Problem[]) =>
    cells.map(
      ([topic, isDrawn]) => set.filter((each) => each.topic === topic && hasDiagram(each) === isDrawn).length,
    );
  expect(sizes(sets.train)).toEqual([4000, 1000, 1000, 4000]);
  expect(sizes(sets.test)).toEqual([400, 100, 100, 400]);
  expect(sizes(sets.surplus)).toEqual([0, 220, 0, 880]);
  expect(split(kept, { seed: 1, testShare: 1 / 11, balance: true }).sets.test).not.toEqual(sets.test);
});

test("no question is in test and another set, however it is spaced or drawn, and both stay 1:1", () => {
  const styles = [(n: number) => `Find $x_${n}$.`, (n: number) => `<image> find  x_${n} .`];
  const row = fc.tuple(fc.nat(25), fc.nat(1), fc.constantFrom("a", "b"), fc.boolean());
  let tested = 0;
  fc.assert(
    fc.property(fc.array(row, { maxLength: 60, size: "max" }), fc.boolean(), (rows, balance) => {
      const kept = rows.map(([n, style, topic, isDrawn]) => problem(styles[style](n), topic, isDrawn));
      const { train, test, surplus } = split(kept, { seed: 0, testShare: 0.3, balance }).sets;
      const numbers = (set: Problem[]) => set.map(({ trace }) => /\d+/.exec(trace.question)![0]);
      expect(numbers([...train, ...surplus]).filter((n) => numbers(test).includes(n))).toEqual([]);
      const all = [...train, ...test, ...surplus];
      expect(new Set(all).size).toBe(balance ? all.length : kept.length);
      for (const set of balance ? [train, test] : [])
        expect(2 * set.filter(hasDiagram).length).toBe(set.length);
      tested += test.length;
    }),
    { seed: 1 },
  );
  expect(tested).toBeGreaterThan(300);
});

test("it says so where shared questions leave the test set short", () => {
  const kept = Array.from({ length: 8 }, () => problem("Find x.", "a", true));
  expect(split(kept, { seed: 0, testShare: 0.25, balance: false })).toMatchObject({
    sets: { test: [] },
    notes: [expect.stringContaining("0 problems, not 2")],
  });
});

test("one problem more hardly changes a fresh draw", () => {
  const kept = Array.from({ length: 1100 }, (_, n) => problem(`Q${n}`, `t${n % 8}`, n % 16 < 8));
  const options = { seed: 0, testShare: 1 / 11, balance: true };
  const { test } = split(kept, options).sets;
  for (const missing of [3, 500, 1099]) {
    const { train } = split(kept.toSpliced(missing, 1), options).sets;
    expect(test.filter((each) => train.includes(each)).length).toBeLessThan(4);
  }
});

test("no question changes sides from run to run, whatever is kept, and a repeated run changes nothing", () => {
  const all = Array.from({ length: 40 }, (_, n) => problem(`Q${n % 32}`, `t${n % 3}`, n % 5 < 2));
  const options = fc.record({ seed: fc.nat(2), testShare: fc.constantFrom(0.1, 0.4), balance: fc.boolean() });
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.subarray(all), options), { minLength: 3 }), (runs) => {
      const [trained, tested] = [new Set<string>(), new Set<string>()];
      let earlier = {};
      for (const [kept, options] of runs) {
        const { sets, sides } = split(kept, options, earlier);
        expect(split(kept, options, sides)).toMatchObject({ sets, sides });
        for (const { trace } of [...sets.train, ...sets.surplus]) trained.add(trace.question);
        for (const { trace } of sets.test) tested.add(trace.question);
        earlier = sides!;
      }
      expect([...tested].filter((question) => trained.has(question))).toEqual([]);
    }),
    { seed: 1, numRuns: 30 },
  );
});
