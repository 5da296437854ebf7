import { expect, test } from "vitest";
import { sharedSandbox } from "./shared-sandbox.js";

const run = sharedSandbox({ timeout: 60 });
const draw = async (...blocks: string[]) =>
  (await run("import matplotlib.pyplot as plt", ...blocks)).slice(1);
const AXES = "fig, ax = plt.subplots()\nax.plot([0, 1])";

test.each<[string, string[], number[]]>([
  ["left open", [AXES, "x = 1", "ax.set_title('a')"], [1, 0, 1]],
  ["shown", [`${AXES}\nplt.show()`, "x = 1"], [1, 0]],
  ["shown by the next block", [AXES, "plt.show()"], [1, 1]],
  ["saved and closed", [`${AXES}\nplt.savefig('a.pdf')\nplt.close()`], [1]],
  [
    "saved twice and shown",
    [`${AXES}\nfig.savefig('a.png', bbox_inches='tight')\nplt.savefig('b.png')\nplt.show()`],
    [1],
  ],
  ["saved blank after it was shown", [`${AXES}\nplt.show()\nplt.savefig('a.png')`], [1]],
  ["shown one after another", ["plt.plot([0, 1])\nplt.show()\nplt.plot([1, 0])\nplt.show()"], [2]],
  ["new beside an unchanged one", [AXES, "plt.figure()\nplt.plot([1, 0])\nplt.show()"], [1, 1]],
  ["touched to no effect", [AXES, "ax.set_xlim(ax.get_xlim())"], [1, 0]],
  ["redrawn by the code itself", [AXES, "ax.plot([1, 0])\nfig.canvas.draw()"], [1, 1]],
  ["closed unseen", [`${AXES}\nplt.close()`], [0]],
  ["made without pyplot", ["f = plt.Figure()\nf.add_subplot(projection='3d')\nf.savefig('a.png')"], [1]],
  ["with a formula", [`${AXES}\nax.set_title(r'$\\sqrt{x} + \\alpha$')`], [1]],
  ["on a chosen backend", [`import matplotlib\nmatplotlib.use('Agg')\nplt.ion()\n${AXES}\nplt.show()`], [1]],
])("a figure %s", async (_, blocks, counts) => {
  const outcomes = await draw(...blocks);
  expect(outcomes.map(({ error }) => error)).toEqual(blocks.map(() => null));
  expect(outcomes.map(({ images }) => images.length)).toEqual(counts);
});

test("a shown figure can be drawn on further, as if it had never been shown", async () => {
  const more = "ax.plot([1, 0])\nplt.title('both')";
  const [whole] = await draw(`${AXES}\n${more}`);
  const [, continued] = await draw(`${AXES}\nplt.show()`, `${more}\nplt.show()`);
  expect(whole).toMatchObject({ value: null, images: [expect.any(Buffer)] });
  expect(continued.images).toEqual(whole.images);
});

test("plt.show() starts pyplot's next figure afresh", async () => {
  const [alone] = await draw("plt.plot([1, 0])");
  const [, after] = await draw("plt.plot([0, 1])\nplt.show()", "plt.plot([1, 0])");
  expect(after.images).toEqual(alone.images);
});

test("a figure that cannot be drawn fails only its own block", async () => {
  expect(await draw("plt.title(r'$\\nosuch$')", "1")).toMatchObject([
    { error: expect.stringMatching(/^ValueError/), images: [] },
    { ok: true },
  ]);
});

test("a figure is kept from a block that fails", async () => {
  expect(await draw(`${AXES}\nplt.savefig('no/such/folder.png')`)).toMatchObject([
    { error: expect.stringMatching(/^FileNotFoundError/), images: [expect.any(Buffer)] },
  ]);
});

test("figures are bounded in size and number", async () => {
  const [huge, many] = await draw(
    "plt.figure(figsize=(400, 4)).text(0, 0, 'a')\nplt.show()",
    "for n in range(40):\n    plt.figure(figsize=(1, 1)).text(0, 0, n)\n    plt.show()",
  );
  expect(huge.images[0].readUInt32BE(16)).toBe(2000);
  expect(many.error).toMatch(/at most 32 figures/);
  expect(many.images).toHaveLength(32);
});
