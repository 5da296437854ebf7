import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readFloats } from "../../src/formats/binary.js";
import { digestOf } from "../../src/formats/digest.js";
import { openSafetensors } from "../../src/formats/safetensors.js";
import { exportStore, importStore, openStore, readLayer } from "../../src/index.js";
import { worstRowError } from "../../src/runner/proof.js";
import { findSpans } from "../../src/traces/sites.js";
import { copyFixture, editJson, fixture, readLines, scratch, writeLines } from "../support/files.js";
import { expectGreedyTokens, generated } from "../support/generating.js";
import { VISION_CHECKPOINTS, WITH_PICTURES } from "../support/parity.js";
import { extracted } from "../support/stores.js";

const QWEN = fixture("vision/qwen3_vl");
const [{ response }] = readLines(WITH_PICTURES);

describe.each(VISION_CHECKPOINTS)("%s", (name) => {
  const model = fixture(`vision/${name}`);

  test.each([1, 3])("gives transformers' greedy tokens on images, in batches of %i", (batchSize) =>
    expectGreedyTokens(`${model}/expected.safetensors`, { model, data: WITH_PICTURES, batchSize }),
  );

  test("pools code and image as transformers does, where a record has both", async () => {
    const store = await extracted({ model, data: WITH_PICTURES, sites: ["pooled"] });
    expect(store.rows.map(({ trace, site, step }) => `${trace} ${site} ${step}`)).toEqual([
      "one code_pooled 1",
      "one image_pooled 1",
      "two code_pooled 1",
      "two image_pooled 1",
    ]);
    expect(store.manifest.notes).toContain("In 1 trace (none): no pooled rows, as the record has no image.");
    const { tensors } = openSafetensors(`${model}/expected.safetensors`);
    for (const layer of store.manifest.layers) {
      for (const [row, site] of ["code_pooled", "image_pooled"].entries()) {
        const { path, offset } = tensors.get(site)!;
        const expected = readFloats(path, "float32", [offset + layer * 32 * 4], 32);
        expect(worstRowError(readLayer(store, layer).data.subarray(row * 32), expected, 32)).toBeLessThan(
          1e-4,
        );
      }
    }
  });
});

test("markers after images lie on their own tokens", async () => {
  const { rows, traces } = await extracted({ model: QWEN, data: WITH_PICTURES, sites: ["markers"] });
  expect(traces.map(({ images }) => images?.length)).toEqual([undefined, 1, 2]);
  const steps = rows.filter(({ site }) => site === "step");
  expect(steps.map(({ token_start, token_end }) => response.slice(token_start, token_end))).toEqual(
    Array(6).fill("Step"),
  );
  expect(steps.map(({ text }) => text)).toEqual(Array(6).fill("Step"));
});

/** The results of two blocks, which drew these pictures. */
function executed(figures: Record<string, string[][]>, ok = true) {
  const folder = scratch();
  mkdirSync(join(folder, "images"));
  for (const name of ["wide.png", "tall.png"])
    copyFileSync(fixture(`pictures/${name}`), join(folder, "images", name));
  const results = Object.entries(figures).flatMap(([trace, drawn]) =>
    findSpans(response).blocks.map(({ step, source }, index) => ({
      trace,
      step,
      block: index + 1,
      source: digestOf(source),
      ok,
      stdout: "",
      value: null,
      error: null,
      images: drawn[index].map((name) => `images/${name}`),
    })),
  );
  writeLines(results, join(folder, "results.jsonl"));
  return folder;
}

test("with execute's results, the picture is the middle step's last, and never the record's own", async () => {
  const options = { model: QWEN, data: WITH_PICTURES, sites: ["pooled" as const] };
  const figures = { none: [["tall.png", "wide.png"], ["tall.png"]], one: [[], ["wide.png"]], two: [[], []] };
  const [drawn, own] = [
    await extracted({ ...options, executed: executed(figures) }),
    await extracted(options),
  ];
  expect(drawn.rows.map(({ trace }) => trace)).toEqual(["none", "none"]);
  expect(readLayer(drawn, 3).data).toEqual(readLayer(own, 3).data.subarray(0, 64));
  expect(drawn.traces[0].images?.map(({ step }) => step)).toEqual([1, 2]);
  await expect(extracted({ ...options, executed: executed(figures, false) })).rejects.toThrow(
    /failed or drew nothing/,
  );
});

test("a checkpoint that reads only text pools the code, and says what it did not see", async () => {
  const { rows, manifest } = await extracted({ data: WITH_PICTURES, sites: ["pooled"] });
  expect(rows.map(({ site, text }) => [site, text])).toEqual(
    Array(3).fill(["code_pooled", "plot([0, 1], [2, 3])"]),
  );
  expect(manifest.notes.join(" ")).toMatch(/did not see the images.*no image_pooled rows/);
});

test("a record whose image is missing or damaged, or whose question spells the image token, is skipped", async () => {
  const folder = copyFixture("pictures");
  writeFileSync(join(folder, "bad.png"), "not a picture");
  const records = [
    { id: "good", question: "a", images: ["wide.png"] },
    { id: "missing", question: "b", images: ["absent.png"] },
    { id: "damaged", question: "c", images: ["bad.png"] },
    { id: "spelt", question: "<|image_pad|> d", images: ["wide.png"] },
  ];
  const data = writeLines(
    records.map((record) => ({ ...record, response })),
    join(folder, "mixed.jsonl"),
  );
  const expected = [/absent.png is missing/, /bad.png cannot be read/, /image token/].map(
    (reason, index) => ({ trace: records[index + 1].id, reason: expect.stringMatching(reason) }),
  );
  expect((await extracted({ model: QWEN, data })).manifest.skipped).toEqual(expected);
  expect((await generated({ model: QWEN, data, maxTokens: 2 })).skipped).toEqual(expected);
});

test("a store is not resumed with other pixels of the same size, or another processor", async () => {
  const folder = copyFixture("pictures");
  const data = writeLines([{ question: "a", images: ["grey.png"], response }], join(folder, "one.jsonl"));
  const { path: out } = await extracted({ model: QWEN, data });
  await expect(extracted({ model: QWEN, data, out, processor: { resample: 2 } })).rejects.toThrow(
    /other images/,
  );
  copyFileSync(join(folder, "palette.png"), join(folder, "grey.png"));
  await expect(extracted({ model: QWEN, data, out })).rejects.toThrow(/other images/);
});

test.each([
  [QWEN, { do_image_splitting: false }, /has no setting do_image_splitting/],
  [QWEN, { size: { height: 32, width: 32 } }, /has no setting size.height/],
  [QWEN, { patch_size: 14 }, /config.json gives the tower/],
  [fixture("checkpoints/llama"), { max_pixels: 9 }, /reads only text/],
])("a processor's setting that would do nothing, or harm, is refused", (model, processor, message) =>
  expect(extracted({ model, processor })).rejects.toThrow(message),
);

test("a change to one part of the processor's size keeps the other, and outranks a saved max_pixels", async () => {
  const model = copyFixture("vision/qwen3_vl");
  const file = join(model, "processor_config.json");
  const saved = JSON.parse(readFileSync(file, "utf8")).image_processor;
  const imageTokens = async (own: object, size: object) => {
    editJson(file, { image_processor: { ...saved, ...own } });
    const { traces } = await extracted({ model, data: WITH_PICTURES, processor: { size } });
    return traces[1].prompt!.split("<|image_pad|>").length - 1;
  };
  const expected = await imageTokens({}, { shortest_edge: 256, longest_edge: 600 });
  // A token is 64 pixels.
  expect(expected).toBeLessThanOrEqual(600 / 64);
  expect(await imageTokens({ max_pixels: 3000 }, { longest_edge: 600 })).toBe(expected);
  const enlarged = { size: { shortest_edge: 20_000, longest_edge: 30_000 } };
  expect(await imageTokens(enlarged, { longest_edge: 40_000 })).toBeGreaterThanOrEqual(20_000 / 64);
});

test("a borrowed template that takes only text still shows the images", async () => {
  const { traces } = await extracted({
    model: QWEN,
    data: WITH_PICTURES,
    template: fixture("checkpoints/qwen2"),
  });
  expect(traces[1].prompt).toMatch(
    /^<\|im_start\|>user\n<\|vision_start\|>(<\|image_pad\|>)+<\|vision_end\|>Find/,
  );
});

test("export and import keep questions and pictures", async () => {
  const store = await extracted({ model: QWEN, data: WITH_PICTURES, sites: ["markers", "pooled"] });
  const [npy, out] = [scratch(), join(scratch(), "again")];
  await exportStore({ store: store.path, out: npy });
  await importStore({ states: join(npy, "states.npy"), rows: join(npy, "rows.jsonl"), out });
  const { traces, rows } = await openStore(out);
  expect(rows).toEqual(store.rows);
  expect(traces).toEqual(store.traces.map((trace) => ({ ...trace, labels: undefined })));
  expect(existsSync(join(out, traces[2].images![1].file))).toBe(true);
});

test("extract reads what generate wrote with the same ids and images, and without images that were not shown", async () => {
  const options = { model: QWEN, data: WITH_PICTURES, prefix: "Step 1:", maxTokens: 4 };
  const [seen, unseen] = [await generated(options), await generated({ ...options, images: false })];
  const read = (data: string, more = {}) => extracted({ model: QWEN, data, sites: ["markers"], ...more });
  const [first, second] = [await read(seen.path), await read(unseen.path)];
  expect(first.manifest.notes).toEqual([]);
  expect(first.traces.map(({ ids }) => ids)).toEqual(seen.records.map(({ generation }) => generation.ids));
  const atFirstStep = ({ rows, ...store }: typeof first) =>
    rows.flatMap(({ site, step }, row) =>
      site === "step" && step === 1 ? [...readLayer(store, 3).data.subarray(row * 32, (row + 1) * 32)] : [],
    );
  // The two passes differ in length, and so in rounding.
  const [recorded, fresh] = [first, await read(WITH_PICTURES)].map((store) =>
    Float32Array.from(atFirstStep(store)),
  );
  expect(recorded.length).toBe(fresh.length);
  expect(worstRowError(recorded, fresh, 32)).toBeLessThan(1e-5);

  expect(second.traces[2].prompt).not.toContain("image_pad");
  expect(second.manifest.notes.join()).toContain("written without the images");
  const smaller = await read(seen.path, { processor: { max_pixels: 600 } });
  expect(smaller.manifest.notes.join()).toContain("other image tokens");
});
