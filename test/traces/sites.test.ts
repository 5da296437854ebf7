import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { NOTES } from "../../src/traces/notes.js";
import { findSpans, type SiteOptions } from "../../src/traces/sites.js";

const fenced = (code: string, language = "python") => `\`\`\`${language}\n${code}\n\`\`\``;

/** The spans as the texts that they cover. */
function read(response: string, options: SiteOptions = {}) {
  const { markers, codeTokens, passages, blocks, notes } = findSpans(response, {
    codeSteps: "all",
    ...options,
  });
  const of = (kind: string) =>
    passages.filter((each) => each.kind === kind).map(({ start, end }) => response.slice(start, end));
  return {
    markers: markers.map(({ site, step, start, end }) => `${site} ${step} ${response.slice(start, end)}`),
    tokens: codeTokens.map(({ step, start, end }) => `${step} ${response.slice(start, end)}`),
    text: of("text"),
    code: of("code"),
    sources: blocks.map(({ source }) => source),
    notes,
  };
}

describe("planted sites", () => {
  const program =
    '# Step 9: plot 😀\nfor p in ps:\n    """\n    Step 8: no\n    """\n    ax.plot([p], "é\\n")';
  const heads = ["for", "ax.plot", "["];
  const prose = fc.constantFrom(
    "As in step 2: add 😀.",
    "We get x = 4.\n1. Halve it",
    "It's $a<b$ (see Step 1).",
  );
  const indent = (text: string, margin: string) => text.replace(/^/gm, margin);

  const markerStyles = [
    "@ N: ",
    "@ N. ",
    "@ N\n",
    "@N) ",
    "@ #N - ",
    "**@ N.** ",
    "**@ N**: ",
    "**@ N** ",
    "__@ N:__ ",
    "### @ N\n",
    "## **@ N:**\n\n",
    "$\\textbf{@ N}$ ",
    "\\textbf{@ N:} ",
    "- @ N: ",
    "* **@ N:** ",
    "N. @ N: ",
    "> @ N: ",
    "[@ N] ",
    "<@>",
    '<@ id="N">',
    "<@_N>\n",
    "@: ",
    "✅ @ N： ",
    "<b>@ N:</b> ",
  ];
  const blockStyles: [site: string, write: (code: string) => string][] = [
    ["```", (code) => fenced(code)],
    ["```", (code) => fenced(code, "Py")],
    ["```", (code) => fenced(code, "")],
    ["```", (code) => indent(fenced(code), "    ")],
    ["```", (code) => indent(fenced(code), "> ")],
    ["```", (code) => `\`\`\`python\n${code}\`\`\``],
    ["```", (code) => `\`\`\`python\n${code}`],
    ["````", (code) => `\`${fenced(code)}\``],
    ["~~~", (code) => `~~~python\n${code}\n~~~`],
    ["step_code", (code) => `**step_code:**\n${fenced(code)}`],
    ["step_code", (code) => `step_code:\n${code}`],
    ["step_code", (code) => `<step_code>${code}</step_code>`],
    ["step_code", (code) => `<step_code>\n${fenced(code, "")}\n</step_code>`],
  ];
  const step = fc.record({
    style: fc.constantFrom(...markerStyles),
    word: fc.constantFrom("Step", "step", "STEP"),
    text: prose,
    block: fc.option(fc.constantFrom(...blockStyles)),
    hasOutput: fc.boolean(),
  });

  it("are found in every style of marker, fence and line ending", () => {
    const steps = fc.array(step, { minLength: 1, maxLength: 4 });
    const property = fc.property(
      steps,
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
      (plan, newline, thinks) => {
        const written = plan.map(({ style, word, text, block, hasOutput }, index) => {
          const marker = style.replaceAll("N", String(index + 1)).replace("@", word);
          const output = hasOutput ? [fenced("Step 7: f(x)", "output")] : [];
          return [marker + text, ...(block ? [block[1](program)] : []), ...output].join("\n");
        });
        const body = written.join("\n\n");
        // After a block that is never closed, the opening of an untagged one cannot be told from its closing.
        const isOpen = (text: string) => text.match(/^```/gm)?.length === 1 && !text.includes(")```");
        fc.pre(
          !written.some((text, index) => isOpen(text) && /^```\n#/m.test(written.slice(index).join("\n"))),
        );
        const found = read((thinks ? `<think>${body}\n</think>` : body).replaceAll("\n", newline));
        expect(found.markers).toEqual(
          plan.flatMap(({ word, block }, index) => [
            `step ${index + 1} ${word}`,
            ...(block ? [`step_code ${index + 1} ${block[0]}`] : []),
          ]),
        );
        expect(found.tokens).toEqual(
          plan.flatMap(({ block }, index) => (block ? heads.map((head) => `${index + 1} ${head}`) : [])),
        );
        expect(found.text).toEqual(plan.map(({ text }) => text.replaceAll("\n", newline)));
        expect(found.sources).toEqual(
          plan.flatMap(({ block }) => (block ? [program.replaceAll("\n", newline)] : [])),
        );
      },
    );
    fc.assert(property, { seed: 3, numRuns: 600 });
  });

  it("are found in JSON, and cutting it off never adds or moves one", () => {
    const value = fc.constantFrom<string | string[]>(program, fenced(program), program.split("\n"));
    const layout = fc.record({
      space: fc.constantFrom(0, 2),
      ascii: fc.boolean(),
      fence: fc.constantFrom(undefined, "json", ""),
    });
    const property = fc.property(
      prose,
      value,
      layout,
      fc.nat(),
      (text, code, { space, ascii, fence }, cut) => {
        const entry = { step: text, step_code: code, output: "y = f(1)" };
        const escape = (unit: string) =>
          ascii ? `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}` : unit;
        const json = JSON.stringify({ steps: [entry, entry] }, null, space).replace(
          /[\u0080-\uffff]/g,
          escape,
        );
        const response = fence === undefined ? json : fenced(json, fence);
        const found = read(response);
        expect(found.markers).toEqual([1, 2].flatMap((n) => [`step ${n} step`, `step_code ${n} step_code`]));
        expect(found.tokens).toEqual([1, 2].flatMap((n) => heads.map((head) => `${n} ${head}`)));
        expect(found.sources).toEqual([program, program]);

        const whole = findSpans(response, { codeSteps: "all" });
        const part = findSpans(response.slice(0, cut % response.length), { codeSteps: "all" });
        expect(part.markers).toEqual(whole.markers.slice(0, part.markers.length));
        expect(part.codeTokens).toEqual(whole.codeTokens.slice(0, part.codeTokens.length));
      },
    );
    fc.assert(property, { seed: 4, numRuns: 400 });
  });
});

describe("markers", () => {
  it.each([
    "We use Step 2: halve it.",
    "Step 2 gives 5.",
    "**Step 2** gives 5.",
    "Step 2.5 is wrong",
    "Step 2-3 repeat",
    "Step-by-step: go",
    "Steps: two",
    "Step back.",
    "step_1.show()",
    "1. Add\n2. Halve",
    "as we saw in\nstep 2. Then",
    "Put each in a <step> tag, or `<step>`.",
    'The key "step": is used.',
    "<output>\nStep 1: 0.5\n</output>",
    "# Step 1: start\nx = 1\n# Step 2: show\n\nprint(x)",
  ])("finds none in %j", (response) => {
    expect(read(response).markers).toEqual([]);
  });

  it("opens a marker at its decoration", () => {
    const markers = findSpans("Go.\n  - **Step 1:** a<step>B</step>").markers;
    expect(markers.map(({ opening, start }) => [opening, start])).toEqual([
      [6, 10],
      [21, 22],
    ]);
  });

  it("counts a marker once when its element repeats it, but keeps empty steps", () => {
    expect(read("<step>Step 1: a</step><step>\n**Step 2:** b</step>").markers).toEqual([
      "step 1 step",
      "step 2 step",
    ]);
    expect(read("Step 1.\nStep 2.").markers).toHaveLength(2);
    expect(read('[{"step": 1}, {"step": 2}]').markers).toHaveLength(2);
  });

  it("counts from 1 whatever is written, and says what it did not count", () => {
    const found = read("Step 4: a\nStep 4: b. Step 5: c");
    expect(found.markers).toEqual(["step 1 Step", "step 2 Step"]);
    expect(found.notes).toEqual([NOTES.inlineMarker, NOTES.renumbered]);
  });

  it("lets a user's patterns replace the built-in ones, outside code only", () => {
    const response = `[T] a\nStep 1: b\n[CODE] x = 1\n[T] c\n${fenced("# [T]\nf()")}`;
    const found = read(response, { stepPattern: /\[(T)\]/, codePattern: /^\[CODE\]/ });
    expect(found.markers).toEqual(["step 1 T", "step_code 1 [CODE]", "step 2 T", "step_code 2 ```"]);
    expect(found.tokens).toEqual(["1 =", "2 f"]);
  });

  it("takes a user's pattern for a fence or a JSON key", () => {
    expect(read(fenced("f()"), { codePattern: /```(python)/ })).toMatchObject({
      markers: ["step_code 1 python"],
      tokens: ["1 f"],
    });
    expect(
      read('{"idea": "a", "run": "f()"}', { stepPattern: /"(idea)"/, codePattern: /"(run)"/ }),
    ).toMatchObject({
      markers: ["step 1 idea", "step_code 1 run"],
      tokens: ["1 f"],
    });
  });
});

describe("blocks", () => {
  it.each([
    fenced("x = f(1)", "output"),
    fenced("x = f(1);", "js"),
    fenced('{"a": "b"}', "json"),
    ...["42", "True", "[1, 2]", "Area: 6", "2*sqrt(3)", "x + 1 = 2", "print this"].map((text) =>
      fenced(text, ""),
    ),
    `**Output:**\n${fenced("x = 1", "")}`,
  ])("finds no code in %j", (response) => {
    expect(read(response)).toMatchObject({ markers: [], tokens: [], code: [] });
  });

  it("takes the middle of the steps that have code", () => {
    const step = (name: string) => `Step: go\n${name === "-" ? "" : fenced(`${name}()`)}\n`;
    const middle = (names: string, preamble = "") =>
      read(preamble + [...names].map(step).join(""), { codeSteps: undefined }).tokens;
    expect(middle("abc")).toEqual(["2 b"]);
    expect(middle("abcd")).toEqual(["2 b"]);
    expect(middle("--a-bc")).toEqual(["5 b"]);
    expect(middle("a", `${fenced("setup()")}\n`)).toEqual(["1 a"]);
  });

  it("numbers blocks by themselves only where there are no step markers", () => {
    expect(read(`${fenced("a()")}\nSo\n${fenced("b()")}`).tokens).toEqual(["1 a", "2 b"]);
    expect(read(`${fenced("a()")}\nStep 1: so\n${fenced("b()")}\n${fenced("c()")}`).tokens).toEqual([
      "0 a",
      "1 b",
      "1 c",
    ]);
  });

  it("ends code without a fence where prose resumes", () => {
    const found = read("step_code: Draw it\nimport a\na.b()  # done\n\nSo it's 5.\nx = 5");
    expect(found).toMatchObject({
      code: ["import a\na.b()  # done"],
      text: ["Draw it", "So it's 5.\nx = 5"],
    });
  });

  it("keeps a comment at the end of a cut-off block from becoming a marker", () => {
    const found = read("```python\nx = 1\n# Step 2: dra");
    expect(found).toMatchObject({ markers: ["step_code 1 ```"], text: [], notes: [NOTES.openFence] });
  });

  it("leaves inline code and broken statements out of the passages", () => {
    const found = read(`Call \`np.dot\` now\n${fenced("a = 1\nthen we add\nb = 2")}`);
    expect(found).toMatchObject({ text: ["Call", "now"], code: ["a = 1", "b = 2"] });
  });

  it("does not read the rest of a string with an unescaped quote as prose", () => {
    const found = read('{"step_code": "x = 1\\nf("a")\\ny = 2", "step": "So"}');
    expect(found).toMatchObject({
      tokens: ["0 ="],
      text: ["So"],
      notes: [NOTES.brokenJson, NOTES.brokenCode],
    });
  });

  it.each([" ", "*", "`", "step ", '"', "{", '{"a":', "(", "\\"])(
    "reads 200,000 of %j without stalling",
    (unit) => {
      const run = unit.repeat(200_000 / unit.length);
      const began = performance.now();
      const found = read(`Step 1: a\n${fenced(`f()\nx ${run} x`)}\nSo ${run}`);
      expect(found.tokens).toEqual(["1 f"]);
      expect(performance.now() - began).toBeLessThan(20_000);
    },
  );
});
