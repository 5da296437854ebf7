import { linear } from "../graph/layers.js";
import { Cache, sizeOf } from "./cache.js";
import { type Embedded, Embedder, type Sequence, textPlace } from "./embedder.js";
import { type Device, type Engine, openEngine } from "./engine.js";
import type { Model } from "./model.js";

/** A prompt is read in parts, which bounds the size of its attention scores. */
const PROMPT_PART = 256;

/** Attention reads the cache's whole capacity, so it is kept within this many tokens of the longest row. */
const CAPACITY_STEP = 32;

/** A ragged batch of sequences that grow a token at a time. */
export class Decoder {
  readonly #cache: Cache;
  /** Of each row's next token. After an image it may be less than the row's length. */
  readonly #positions: number[] = [];

  private constructor(
    private readonly model: Model,
    private readonly engine: Engine,
    private readonly embedder: Embedder,
  ) {
    this.#cache = new Cache(engine.ports, engine.states);
  }

  /** `blocks` are by default all of them. */
  static async open(model: Model, device: Device, blocks?: readonly number[]): Promise<Decoder> {
    const { architecture, weights } = model;
    const engine = await openEngine(weights, { device, attention: "cached" }, (net) => {
      let x = net.input("embeddings", "float32", ["rows", "tokens", architecture.hidden]);
      for (const index of blocks ?? Array(architecture.blocks).keys()) x = architecture.block(net, x, index);
      const last = net.fed("last", "int32", [1], ({ length }) => ({
        data: Int32Array.of(length - 1),
        dims: [1],
      }));
      const normed = architecture.finalNorm(net, net.op("Gather", [x, last], { axis: 1 }));
      net.output(
        "logits",
        linear(net, normed, "lm_head", [architecture.vocabulary, architecture.hidden], false),
      );
    });
    return new Decoder(
      model,
      engine,
      new Embedder(model, { device, attention: device === "cpu" ? "fused" : "plain" }),
    );
  }

  /** The memory that a row of so many tokens takes. */
  bytesOfRow(tokens: number): number {
    const { ports, states } = this.engine;
    const shapes = [
      ...ports.map(({ heads, headSize }) => [tokens, heads, headSize]),
      ...states.map(({ shape }) => shape),
    ];
    return shapes.reduce((sum, shape) => sum + 4 * sizeOf(shape), 0);
  }

  /** Reads a prompt into a new last row, and returns the logits of its next token. `room` is the most rows to expect. */
  async admit(prompt: Sequence, room: number): Promise<Float32Array> {
    const { hidden } = this.model.architecture;
    const { embeddings, places, additions } = await this.embedder.embed(prompt);
    const own = new Cache(this.engine.ports, this.engine.states);
    own.resize(1, 1);
    own.push();
    let logits: Float32Array = new Float32Array();
    for (let start = 0; start < places.length; start += PROMPT_PART) {
      const end = Math.min(start + PROMPT_PART, places.length);
      const part = (values: Float32Array): Float32Array => values.subarray(start * hidden, end * hidden);
      const outputs = await this.#run(own, {
        embeddings: part(embeddings),
        places: places.slice(start, end),
        additions: additions.map(part),
      });
      own.resize(1, end);
      own.append(outputs, end - start);
      logits = outputs.logits;
    }
    const { lengths, capacity } = this.#cache;
    this.#cache.resize(Math.max(room, lengths.length + 1), Math.max(capacity, capacityFor(places.length)));
    this.#cache.push(own);
    this.#positions.push(Math.max(...places[places.length - 1]) + 1);
    return logits;
  }

  /** Gives each row one more token, and returns each row's logits. */
  async step(ids: readonly number[]): Promise<Float32Array[]> {
    const { architecture, weights } = this.model;
    const cache = this.#cache;
    cache.resize(ids.length, capacityFor(Math.max(...cache.lengths)));
    const places = ids.map((_, row) => textPlace(this.#positions[row]++));
    const outputs = await this.#run(cache, {
      embeddings: architecture.embed(weights, ids, places),
      places,
      additions: [],
    });
    cache.append(outputs, 1);
    const vocabulary = outputs.logits.length / ids.length;
    return ids.map((_, row) => outputs.logits.subarray(row * vocabulary, (row + 1) * vocabulary));
  }

  /** The last row takes its place. */
  remove(row: number): void {
    this.#cache.remove(row);
    this.#positions.copyWithin(row, -1).pop();
  }

  async release(): Promise<void> {
    await this.embedder.release();
    await this.engine.release();
  }

  #run(
    { lengths: starts, capacity, inputs }: Cache,
    { embeddings: data, places, additions }: Embedded,
  ): Promise<Record<string, Float32Array>> {
    const length = places.length / starts.length;
    const embeddings = { data, dims: [starts.length, length, this.model.architecture.hidden] };
    return this.engine.run({ length, starts, capacity, places, additions }, { ...inputs, embeddings });
  }
}

/** Room for at least one more token. */
function capacityFor(length: number): number {
  return (Math.floor(length / CAPACITY_STEP) + 1) * CAPACITY_STEP;
}
