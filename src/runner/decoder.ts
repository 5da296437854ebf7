import { Cache } from "./cache.js";
import { type Device, type Engine, openEngine } from "./engine.js";
import type { Model } from "./model.js";

/** A prompt is read in parts, which bounds the size of its attention scores. */
const PROMPT_PART = 256;

/** Attention reads the cache's whole capacity, so it is kept within this many tokens of the longest row. */
const CAPACITY_STEP = 32;

/** A ragged batch of sequences that grow a token at a time. */
export class Decoder {
  readonly #cache: Cache;

  private constructor(private readonly engine: Engine) {
    this.#cache = new Cache(engine.ports);
  }

  /** `blocks` are by default all of them. */
  static async open(model: Model, device: Device, blocks?: readonly number[]): Promise<Decoder> {
    const { architecture, weights } = model;
    const engine = await openEngine(model, { device, attention: "cached" }, (net, embeddings) => {
      let x = embeddings;
      for (const index of blocks ?? Array(architecture.blocks).keys()) x = architecture.block(net, x, index);
      const last = net.fed("last", "int32", [1], ({ length }) => ({
        data: Int32Array.of(length - 1),
        dims: [1],
      }));
      const normed = architecture.finalNorm(net, net.op("Gather", [x, last], { axis: 1 }));
      net.output("logits", architecture.head(net, normed, weights));
    });
    return new Decoder(engine);
  }

  get bytesPerToken(): number {
    return this.engine.ports.reduce((sum, { heads, headSize }) => sum + 4 * heads * headSize, 0);
  }

  /** Reads a prompt into a new last row, and returns the logits of its next token. `room` is the most rows to expect. */
  async admit(ids: readonly number[], room: number): Promise<Float32Array> {
    const own = new Cache(this.engine.ports);
    own.resize(1, 1);
    own.push();
    let logits: Float32Array = new Float32Array();
    for (let start = 0; start < ids.length; start += PROMPT_PART) {
      const part = ids.slice(start, start + PROMPT_PART);
      const outputs = await this.#run(own, part, part.length);
      own.resize(1, start + part.length);
      own.append(outputs, part.length);
      logits = outputs.logits;
    }
    const { lengths, capacity } = this.#cache;
    this.#cache.resize(Math.max(room, lengths.length + 1), Math.max(capacity, capacityFor(ids.length)));
    this.#cache.push(own);
    return logits;
  }

  /** Gives each row one more token, and returns each row's logits. */
  async step(ids: readonly number[]): Promise<Float32Array[]> {
    const cache = this.#cache;
    cache.resize(ids.length, capacityFor(Math.max(...cache.lengths)));
    const outputs = await this.#run(cache, ids, 1);
    cache.append(outputs, 1);
    const vocabulary = outputs.logits.length / ids.length;
    return ids.map((_, row) => outputs.logits.subarray(row * vocabulary, (row + 1) * vocabulary));
  }

  /** The last row takes its place. */
  remove(row: number): void {
    this.#cache.remove(row);
  }

  release(): Promise<void> {
    return this.engine.release();
  }

  #run(
    { lengths, capacity, inputs }: Cache,
    ids: readonly number[],
    length: number,
  ): Promise<Record<string, Float32Array>> {
    return this.engine.run(ids, { length, starts: lengths, capacity }, inputs);
  }
}

/** Room for at least one more token. */
function capacityFor(length: number): number {
  return (Math.floor(length / CAPACITY_STEP) + 1) * CAPACITY_STEP;
}
