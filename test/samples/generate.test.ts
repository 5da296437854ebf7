import { createRequire } from "node:module";
import { describe, expect, it } from "vitest";
import { Language, type Node, Parser } from "web-tree-sitter";
import { InputError } from "../../src/errors.js";
import { type SampleRecord, sampleRecords } from "../../src/samples/generate.js";

const SYMBOLS = ["frac", "sqrt", "circ", "triangle", "angle", "begin{cases}", "sin", "overrightarrow"];
const CATEGORIES = {
  control: [
    "for_statement",
    "while_statement",
    "for_in_clause",
    "conditional_expression",
    "return_statement",
  ],
  calls: ["call"],
  assignments: ["assignment", "augmented_assignment"],
  literals: ["list", "tuple", "dictionary"],
};

const records = sampleRecords({ count: 1000 });
const demo = records.slice(0, 64);
await Parser.init();
const parser = new Parser();
parser.setLanguage(
  await Language.load(createRequire(import.meta.url).resolve("tree-sitter-python/tree-sitter-python.wasm")),
);

function blocksOf({ response }: SampleRecord): string[] {
  return [...response.matchAll(/```python\n(.*?)\n```/gs)].map((match) => match[1]);
}

function middleNodes(record: SampleRecord, types: string[]): Node[] {
  const blocks = blocksOf(record);
  return parser.parse(blocks[Math.ceil(blocks.length / 2) - 1]).rootNode.descendantsOfType(types);
}

function distinct(items: string[]): string[] {
  return [...new Set(items)];
}

describe("sampleRecords", () => {
  it("gives a prefix for a smaller count", () => {
    expect(sampleRecords({ count: 37 })).toEqual(records.slice(0, 37));
    expect(sampleRecords({ count: 0 })).toEqual([]);
  });

  it("depends on the seed, and on nothing else", () => {
    const other = sampleRecords({ count: 64, seed: 5 });
    expect(sampleRecords({ count: 64, seed: 5 })).toEqual(other);
    expect(other.filter(({ response }, i) => response === demo[i].response)).toEqual([]);
  });

  it.each([-1, 2.5, NaN, Infinity])("refuses a count of %s", (count) => {
    expect(() => sampleRecords({ count })).toThrow(InputError);
  });

  it("numbers its records and marks them as synthetic", () => {
    expect(records[0]).toMatchObject({ id: "synthetic-0001", synthetic: true });
    expect(records[999].id).toBe("synthetic-1000");
  });

  it.each([0, 1, 2])("repeats no question with seed %i", (seed) => {
    expect(distinct(sampleRecords({ count: 1000, seed }).map(({ question }) => question))).toHaveLength(1000);
  });

  it("lets eight topics take turns, with three kinds each", () => {
    const topics = distinct(records.map(({ topic }) => topic));
    expect(topics).toHaveLength(8);
    expect(records.map(({ topic }) => topic)).toEqual(records.map((_, i) => topics[i % 8]));
    for (const topic of topics) {
      const kinds = distinct(demo.filter((record) => record.topic === topic).map(({ kind }) => kind));
      expect(kinds.length, topic).toBeGreaterThanOrEqual(3);
    }
  });

  it.each(SYMBOLS)("uses \\%s in some questions of several topics", (symbol) => {
    for (const sample of [demo, records]) {
      const users = sample.filter(({ question }) => question.includes(`\\${symbol}`));
      expect(users.length / sample.length).toBeGreaterThan(0.12);
      expect(users.length / sample.length).toBeLessThan(0.45);
      expect(distinct(users.map(({ topic }) => topic)).length).toBeGreaterThan(1);
    }
  });
});

describe("a response", () => {
  it("has three to six numbered steps and ends in its boxed answer", () => {
    for (const { question, response, answer } of records) {
      const steps = response.split("\n\n").slice(0, -1);
      expect([3, 4, 5, 6]).toContain(steps.length);
      steps.forEach((step, i) => {
        expect(step).toMatch(new RegExp(`^Step ${i + 1}: .+(\nstep_code:\n\`\`\`python\n[^\`]+\n\`\`\`)?$`));
      });
      expect(steps[0]).toContain("import matplotlib.pyplot as plt");
      expect(response.endsWith(`\\boxed{${answer}}$`), response).toBe(true);
      expect(question + response.replace(/```.*?```/gs, "")).not.toMatch(/\[\[|\]\]|\|/);
    }
  });

  it("holds valid Python, and imports NumPy just when it uses it", () => {
    for (const blocks of records.map(blocksOf)) {
      for (const block of blocks) expect(parser.parse(block).rootNode.hasError, block).toBe(false);
      expect(blocks[0].includes("import numpy as np")).toBe(/\bnp\./.test(blocks.join()));
    }
  });

  it("has code in most steps, but not all", () => {
    const steps = demo.flatMap(({ response }) => response.match(/^Step /gm) ?? []);
    const share = demo.flatMap(blocksOf).length / steps.length;
    expect(share).toBeGreaterThan(0.7);
    expect(share).toBeLessThan(0.95);
    expect(demo.filter(({ response }) => /^Step 4: .*\nstep_code:/m.test(response)).length).toBeGreaterThan(
      33,
    );
  });

  it("is short enough for the demo", () => {
    // SmolLM2 reads these traces at about 2.2 characters a token, and the budget is 500 tokens.
    const lengths = demo.map(({ question, response }) => question.length + response.length);
    expect(lengths.reduce((a, b) => a + b) / demo.length).toBeLessThan(1100);
  });
});

describe("the middle code step", () => {
  const count = (types: string[]): number => demo.flatMap((record) => middleNodes(record, types)).length;
  const total = count(Object.values(CATEGORIES).flat());

  it("holds 14 to 20 syntax nodes on average", () => {
    expect(total / demo.length).toBeGreaterThan(14);
    expect(total / demo.length).toBeLessThan(20);
  });

  it.each(Object.entries(CATEGORIES))("has a fair share of %s", (_, types) => {
    expect(count(types) / total).toBeGreaterThan(0.1);
  });

  it("calls at least eight functions in eight problems each", () => {
    const callees = demo.flatMap((record) =>
      distinct(middleNodes(record, ["call"]).map((call) => call.children[0].text)),
    );
    const common = distinct(callees).filter((name) => callees.filter((other) => other === name).length >= 8);
    expect(common.length).toBeGreaterThanOrEqual(8);
  });

  it("varies in structure within a kind", () => {
    for (const kind of distinct(records.map((record) => record.kind))) {
      const shapes = records
        .filter((record) => record.kind === kind)
        .map((record) =>
          middleNodes(record, Object.values(CATEGORIES).flat())
            .map((node) => node.type)
            .join(),
        );
      expect(distinct(shapes).length, kind).toBeGreaterThanOrEqual(10);
    }
  });
});
