import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Appender, linesOf } from "../formats/appending.js";
import { parseOrIgnore } from "../formats/schema.js";
import { checkOutputs, claimFiles, jsonLines, writeOutputs, writeWhole } from "../formats/writing.js";
import { type BlockResult, blockResultSchema, RESULTS_FILE } from "./results.js";

/** The lines of `results.jsonl` in the order that traces finish, for a killed run to resume from. */
const JOURNAL = ".results-so-far.jsonl";
const IMAGES = "images";
const IMAGE_NAME = /^images\/[\w-]+-[0-9a-f]{12}\.png$/;

/** The output folder of `execute`: what earlier runs left there, and what this one adds. */
export class Ledger {
  readonly #folder: string;
  /** Each trace's results, by `run` and then by block. */
  readonly #known = new Map<string, Map<number, BlockResult>>();
  readonly #knownImages = new Set<string>();
  readonly #journal: Appender;

  private constructor(folder: string) {
    this.#folder = folder;
    this.#journal = new Appender(join(folder, JOURNAL));
  }

  static async open(folder: string): Promise<Ledger> {
    await checkOutputs(folder, [RESULTS_FILE], "execute");
    await claimFiles(folder, [JOURNAL, IMAGES]);
    const ledger = new Ledger(folder);
    await ledger.#read(RESULTS_FILE);
    await ledger.#read(JOURNAL);
    return ledger;
  }

  /** An earlier run's results for a trace, if they are all there, with their images. */
  find(run: string, blocks: number): BlockResult[] | undefined {
    const known = this.#known.get(run);
    const results = Array.from({ length: blocks }, (_, index) => known?.get(index + 1) ?? []).flat();
    const images = results.flatMap((result) => result.images);
    const hasImages = images.every((name) => IMAGE_NAME.test(name) && existsSync(join(this.#folder, name)));
    return results.length === blocks && hasImages ? results : undefined;
  }

  /** Returns the file's name, which ends in a digest so that no image ever has to replace another. */
  async addImage(trace: string, block: number, png: Buffer): Promise<string> {
    const digest = createHash("sha256").update(png).digest("hex").slice(0, 12);
    const name = `${IMAGES}/${trace.replace(/[^\w-]/g, "_").slice(0, 80)}-${block}-${digest}.png`;
    const path = join(this.#folder, name);
    if (!existsSync(path)) await writeWhole(path, png);
    return name;
  }

  add(results: BlockResult[]): Promise<void> {
    return this.#journal.append(results);
  }

  /** Writes `results.jsonl`, and removes the images of the results that it replaces. Returns its path. */
  async finish(results: BlockResult[]): Promise<string> {
    await writeOutputs(this.#folder, { [RESULTS_FILE]: jsonLines(results) }, "execute");
    const kept = new Set(results.flatMap(({ images }) => images));
    const replaced = [...this.#knownImages].filter((name) => IMAGE_NAME.test(name) && !kept.has(name));
    for (const name of [...replaced, JOURNAL]) await rm(join(this.#folder, name), { force: true });
    return join(this.#folder, RESULTS_FILE);
  }

  async #read(name: string): Promise<void> {
    for await (const line of linesOf(join(this.#folder, name))) {
      const result = parseOrIgnore(blockResultSchema, line);
      if (result?.run === undefined) continue;
      const blocks = this.#known.get(result.run) ?? new Map<number, BlockResult>();
      this.#known.set(result.run, blocks.set(result.block, result));
      for (const image of result.images) this.#knownImages.add(image);
    }
  }
}
