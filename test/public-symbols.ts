// Probes for Table 5's symbols on Sketchpad's questions, code and diagrams, through a small random checkpoint.
// Usage: tsx test/public-symbols.ts FOLDER, where FOLDER holds sketchpad-geometry/.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { analyze, extract } from "../src/index.js";
import { packagePath } from "../src/package.js";

const tasks = resolve(process.argv[2], "sketchpad-geometry/tasks/geometry");
const records = readdirSync(tasks).map((task) => {
  const { problem_text, code } = JSON.parse(readFileSync(join(tasks, task, "ex.json"), "utf8"));
  return { id: task, question: problem_text, code, images: [join(task, "image.png")] };
});

const folder = mkdtempSync(join(tmpdir(), "stepscope-"));
try {
  const [data, model, store] = ["sketchpad.json", "model", "store"].map((name) => join(folder, name));
  // Its small vocabulary makes the longer programs overrun its own context.
  cpSync(packagePath("test/fixtures/vision/qwen3_vl"), model, { recursive: true });
  const config = JSON.parse(readFileSync(join(model, "config.json"), "utf8"));
  config.text_config.max_position_embeddings = 8192;
  writeFileSync(join(model, "config.json"), JSON.stringify(config));
  writeFileSync(data, JSON.stringify(records));
  await extract({
    model,
    data,
    fields: { code: "code" },
    imageRoot: tasks,
    out: store,
    sites: ["pooled"],
    layers: 1,
    device: "cpu",
  });
  const { counts, scores } = (
    await analyze({ stores: [store], out: join(folder, "report"), only: ["probes"] })
  ).symbols;
  for (const { symbol, present, problems, note } of counts)
    console.log(`${symbol}: ${note ?? `probed, in ${present} of ${problems} problems`}`);

  const pictured = records.filter(({ images }) => existsSync(join(tasks, images[0])));
  assert(counts.every(({ problems }) => problems === pictured.length));
  assert.equal(counts.filter(({ note }) => note?.startsWith("too rare")).length, 7);
  const probed = new Set(scores.map(({ symbol, modality }) => `${symbol} ${modality}`));
  assert.deepEqual(probed, new Set(["angle code", "angle image", "mean code", "mean image"]));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
