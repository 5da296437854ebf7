import { join } from "node:path";
import sharp from "sharp";
import { digestOf } from "../../src/formats/digest.js";
import { writeWhole } from "../../src/formats/writing.js";
import { seededRandom } from "../../src/numerics/random.js";
import { stratifiedSample } from "../../src/numerics/sampling.js";
import { FORMAT } from "../../src/store/manifest.js";
import type { Row } from "../../src/store/tables.js";
import { prepareStore, writeShard } from "../../src/store/write.js";
import { findSpans } from "../../src/traces/sites.js";
import { gaussianOf } from "./gaussian.js";

export interface TracedRecord {
  id: string;
  question: string;
  response: string;
  [label: string]: unknown;
}

export interface TracedStore {
  path: string;
  records: TracedRecord[];
  layers: number[];
  /** From 0 for a base to 1 for the end of its training, which spreads its states out. */
  tuning?: number;
  trainingStep?: number;
  /** The PNG that a trace's step drew. */
  diagram?: (trace: number, step: number) => Buffer;
}

const HIDDEN = 12;
const PROMPT = "Solve this.\n";

/** A store of real text and sites with made-up states, which cluster by site, step and label. No model is needed. */
export async function writeTracedStore({
  path,
  records,
  layers,
  tuning = 0,
  trainingStep,
  diagram,
}: TracedStore) {
  const spans = records.map(({ response }) => findSpans(response));
  const kept = new Set(
    stratifiedSample(
      spans.flatMap(({ codeTokens }) => codeTokens),
      ({ label }) => label,
      4000,
      0,
    ),
  );
  const rows = records.flatMap(({ id, response }, index): Row[] => {
    const { markers, codeTokens } = spans[index];
    const sites = [
      ...markers,
      ...codeTokens.filter((node) => kept.has(node)).map((node) => ({ ...node, site: "code_token" })),
    ];
    const tokens = sites
      .sort((a, b) => a.end - b.end)
      .map(({ site, step, start, end, ...node }) => ({
        site,
        step,
        token: end,
        token_id: parseInt(digestOf(response.slice(start, end)).slice(0, 6), 16),
        token_start: start,
        token_end: end,
        text: response.slice(start, end),
        category: "category" in node ? node.category : null,
        label: "label" in node ? node.label : null,
      }));
    const pooled = ["code_pooled", "image_pooled"].map((site) => ({
      site,
      step: 2,
      text: site === "code_pooled" ? "plt.show()" : null,
    }));
    return [...tokens, ...pooled].map((row) => ({ trace: id, group: id, ...row }));
  });

  const pictures = new Map<string, Buffer>();
  const traces = records.map(({ id, question, response, ...labels }, index) => {
    const images = spans[index].blocks.flatMap(({ step }) => {
      const file = `images/${index}_${step}.png`;
      if (diagram) pictures.set(file, diagram(index, step));
      return diagram ? [{ step, file }] : [];
    });
    return {
      trace: id,
      question,
      prompt: PROMPT + question,
      response,
      labels: { ...labels, synthetic: true },
      images,
    };
  });

  const fingerprint = { tokens: digestOf(records), sites: digestOf(rows.length), "final norm": "false" };
  const manifest = {
    format: FORMAT as 1,
    stepscope: "test",
    hidden: HIDDEN,
    layers,
    shards: [rows.length],
    fingerprint,
    training_step: trainingStep,
    skipped: [],
    notes: [],
  };
  await prepareStore({ path, manifest }, rows, traces);
  for (const [file, png] of pictures) await writeWhole(join(path, file), png);

  const questions = new Map(records.map(({ id, question }) => [id, question]));
  const states = layers.map((layer) => {
    const [noise, own] = [gaussianOf("noise", layer), gaussianOf("tuning", layer, tuning)];
    const spread = 0.3 + (0.5 + tuning / 3) * (layer / layers[layers.length - 1]);
    return Float32Array.from(
      rows.flatMap(({ trace, site, step, category, label }) => {
        // Only code knows which LaTeX commands the question has.
        const known = site === "code_pooled" ? [...new Set(questions.get(trace)!.match(/\\[a-z]+/g))] : [];
        const centres = [site, category ?? step, label, ...known].map((key) =>
          gaussianOf("centre", String(key)),
        );
        const centre = () => centres.reduce((sum, draw) => sum + draw(), 0);
        return Array.from(
          { length: HIDDEN },
          () => (1 + layer) * (centre() + spread * noise() + (tuning * own()) / 4),
        );
      }),
    );
  });
  await writeShard({ path, manifest }, 0, states, "none");
  return path;
}

/** A plot like matplotlib's, with axes, a curve, a polygon and lettered points, stored as extract stores one. */
export function drawDiagram(seed: number) {
  const random = seededRandom("diagram", seed);
  const corners = Array.from({ length: 5 }, () => [60 + 380 * random(), 30 + 270 * random()]);
  const ticks = Array.from({ length: 7 }, (_, tick) => {
    const [x, y] = [60 + 63 * tick, 310 - 47 * tick];
    return `<path d="M${x} 325v5M45 ${y}h-5" stroke="black"/><text x="${x - 6}" y="344">${tick - 3}</text><text x="22" y="${y + 4}">${2 * tick}</text>`;
  });
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="480" height="360" font-size="12" font-family="sans-serif">
    <rect width="480" height="360" fill="white"/><rect x="45" y="15" width="415" height="310" fill="none" stroke="black"/>${ticks.join("")}
    <polygon points="${corners.slice(0, 4).join(" ")}" fill="none" stroke="#1f77b4" stroke-width="1.5"/>
    <circle cx="${200 + 100 * random()}" cy="170" r="${50 + 90 * random()}" fill="none" stroke="#ff7f0e" stroke-width="1.5"/>
    ${corners.map(([x, y], at) => `<circle cx="${x}" cy="${y}" r="4" fill="#2ca02c"/><text x="${x + 6}" y="${y - 4}">${"ABCDE"[at]}</text>`).join("")}</svg>`;
  return sharp(Buffer.from(svg)).png({ palette: true, colours: 64, effort: 1 }).toBuffer();
}
