import { describe, expect, it } from "vitest";
import { NOTES } from "../../src/traces/notes.js";
import { findSpans } from "../../src/traces/sites.js";

const OPENER = "```python\n";

/** Each token's text, and its label where that is different. */
function tokens(code: string): string {
  const response = `${OPENER}${code}\n\`\`\``;
  return findSpans(response)
    .codeTokens.map(({ start, end, label }) => [...new Set([response.slice(start, end), label])].join("→"))
    .join(" ");
}

describe("sound code", () => {
  it.each([
    ["if a: pass\nelif b: pass\nelse: pass", "if elif else"],
    ["try:\n  raise E\nexcept E:\n  pass\nfinally:\n  pass", "try raise except finally"],
    ["def f(a=1):\n  with a as b:\n    while b:  # for\n      yield b\n  return", "with while yield return"],
    ["match a:\n  case [1, 2]: pass\nmatch = 1", "match case =→assignment"],
    ["[a for a in b if a]", "[→list_comprehension for if"],
    [
      "{a: 1 for a in b}; {a for a in b}; sum(a for a in b)",
      "{→dict_comprehension for {→set_comprehension for sum for",
    ],
    [
      "a = b = 1; a //= 2; c: int = (d := 3); e: int",
      "=→assignment =→assignment //=→augmented_assignment =→assignment :=→walrus",
    ],
    ["(a, b) = 1, (2), (3,), c[4], {}, {5}", "=→assignment (→tuple {→dict {→set"],
    ["np.linalg.norm(v, axis=0)", "np.linalg.norm"],
    ["foo().bar(); axes[0].xaxis.set(); fs[0]()", "foo bar→.bar set→.set"],
    ["[*a.b()]; print(*c())", "[→list a.b print c"],
    ['@cache(1)\ndef f(): "for x = g()"', "cache"],
    ['"😀𝒜"; f(f"{g(1)} {x:=5}")', "f g"],
    ["a = 1 + \\\n  f(2,\n# )\n3)", "=→assignment f"],
  ])("labels %j", (code, expected) => {
    expect(tokens(code)).toBe(expected);
  });

  it("puts each head in its category", () => {
    const { codeTokens } = findSpans(`${OPENER}if a: b = f([])\n\`\`\``);
    expect(codeTokens.map(({ category }) => category)).toEqual([
      "control_flow",
      "data_flow",
      "function_call",
      "data_structure",
    ]);
  });

  it("reads a statement longer than tree-sitter's default buffer", () => {
    expect(tokens(`a = [${'"😀", '.repeat(20_000)}f()]`)).toBe("=→assignment [→list f");
  });
});

describe("broken code", () => {
  it.each([
    ["a()\n2x = f(1)\nb()", "a b"],
    ["a(1\nb()", "b"],
    ["a()\nplot(x,\ncolor='red',\nlw=f(2)", "a"],
    ['a()\n"""Notes\nfor x in y: z = f()', "a"],
    ["s = 'it is f(x) = 1\nb()", "b"],
    ["x = if(3)\nb()", "b"],
    ["for each side we call f(x)\nb()", "b"],
  ])("keeps only what is sound in %j", (code, expected) => {
    expect(tokens(code)).toBe(expected);
    expect(findSpans(`${OPENER}${code}\n\`\`\``).notes).toEqual([NOTES.brokenCode]);
  });

  it("gives a prefix of the whole program's labels, wherever it is cut off", () => {
    const program = [
      "def draw(points):",
      '    """Plot them.',
      "Step 2: for p in points: q = f(p)",
      '    """',
      "    return_value = {p: (0, 1) for p in points}",
      "    plt.plot(xs[0],",
      "             color='red', lw=max(1, 2))",
      "    breakpoint()",
      "    return return_value == [1]",
    ].join("\n");
    const whole = findSpans(`${OPENER}${program}\n\`\`\``);
    expect(whole.codeTokens).toHaveLength(9);
    for (let length = 0; length <= program.length; length++) {
      const { codeTokens, markers } = findSpans(OPENER + program.slice(0, length));
      expect(codeTokens).toEqual(whole.codeTokens.slice(0, codeTokens.length));
      expect(markers).toEqual(whole.markers);
    }
  });
});
