import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../errors.js";
import { csv } from "../formats/csv.js";
import { writeOutputs } from "../formats/writing.js";
import { SCALE } from "../judge/prompts.js";
import { seededRandom, shuffled } from "../numerics/random.js";
import { stratifiedSample } from "../numerics/sampling.js";
import { counted, type Progress } from "../progress.js";
import { type Html, html } from "../report/html.js";
import { pageShell } from "../report/shell.js";
import { withImage } from "../vision/picture.js";
import type { Material } from "./material.js";
import { itemsOf, readSheet, SCORE_COLUMNS } from "./ratings.js";

/** A spreadsheet's cell holds 32,767 characters, and a longer one spills into the next row. */
const LONGEST_CELL = 30_000;

/**
 * Writes `sheet.csv` for people to score, and `sheet.html` for them to read. The items are stratified by file, topic
 * and kind of question, and shuffled; nothing tells of their file or their scores.
 */
export async function writeSheet(
  records: readonly Material[],
  { out, size, seed }: { out: string; size: number; seed: number },
  progress: Progress,
): Promise<void> {
  const stratumOf = ([, { score, kind }]: [string, Material]): string =>
    JSON.stringify([score.name, score.topic, kind]);
  const items = shuffled(
    stratifiedSample([...itemsOf(records)], stratumOf, size, seed),
    seededRandom("sheet", seed),
  );
  if (items.length === 0)
    throw new InputError("--sheet: no record is scored, so there is nothing to put on it.");
  const path = join(out, "sheet.csv");
  // Someone may have scored it where it lies.
  if (existsSync(path)) {
    const there = new Set((await readSheet(path)).map(({ item }) => item));
    if (there.size !== items.length || items.some(([item]) => !there.has(item)))
      throw new InputError(
        `${path} has other items than this sheet would, and may hold scores. Move it, or drop --sheet.`,
      );
  } else {
    const rows = items.map(([item, { problem, response }]) => ({
      item,
      question: problem.question.slice(0, LONGEST_CELL),
      reference: problem.answer.slice(0, LONGEST_CELL),
      response: response.text.slice(0, LONGEST_CELL),
    }));
    const columns = ["item", ...Object.values(SCORE_COLUMNS), "question", "reference", "response"];
    // Without the byte-order mark, Excel does not read it as UTF-8.
    await writeOutputs(out, { "sheet.csv": ["\uFEFF", ...csv(columns, [rows])] });
  }
  const sections: Html[] = [];
  for (const [index, [item, record]] of items.entries())
    sections.push(await section(`${index + 1}. ${item}`, record));
  await writeOutputs(out, { "sheet.html": pageShell("Solutions to score", html`${GUIDE} ${sections}`) });
  progress.note(
    `${counted(items.length, "item")} to score are in ${path}, and with their figures in sheet.html.`,
  );
}

const GUIDE = html`<p>
    In sheet.csv, give each item scores from 0 to 5. Leave a cell empty where there is nothing to score.
  </p>
  <ul>
    <li><b>text_score</b>: is the written reasoning valid, and are its intermediate results right?</li>
    <li><b>answer_score</b>: does the final answer mean the same as the reference?</li>
    <li>
      <b>diagram_score</b>: is what the code draws or computes mathematically right? Looks do not count.
    </li>
    <li><b>text_code_score</b>: does each block of code do what its step says?</li>
  </ul>
  <p>${SCALE} Accept any valid reasoning, also where it differs from the reference.</p>`;

async function section(title: string, { problem, response, blocks }: Material): Promise<Html> {
  const verbatim = (text: string): Html => html`<pre style="white-space: pre-wrap">${text}</pre>`;
  const results = blocks.map(async ({ result }, index) => {
    if (!result) return html``;
    const printed = `${result.stdout.slice(-2000)}${result.error ?? ""}`;
    return html`<h3>Block ${index + 1}, when run</h3>
      ${verbatim(printed)} ${await Promise.all(result.figures.map(picture))}`;
  });
  return html`<h2>${title}</h2>
    ${verbatim(problem.question)} ${await Promise.all(problem.images.map(picture))}
    <h3>Reference answer</h3>
    ${verbatim(problem.answer)}
    <h3>Response</h3>
    ${verbatim(response.text)} ${await Promise.all(results)}`;
}

async function picture(path: string): Promise<Html> {
  const bytes = await withImage(path, (image) =>
    image.resize(720, 720, { fit: "inside", withoutEnlargement: true }).webp().toBuffer(),
  ).catch(() => undefined);
  return bytes
    ? html`<img
        src="data:image/webp;base64,${bytes.toString("base64")}"
        alt="A figure"
        style="max-width: 100%"
      />`
    : html`<p class="notice">An image could not be read.</p>`;
}
