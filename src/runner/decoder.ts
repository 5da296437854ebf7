import { InputError } from "../errors.js";
import { linear } from "../graph/layers.js";
import type { Device } from "../graph/network.js";
import { usableMemory } from "../memory.js";
import { byteSize } from "../progress.js";
import { type Cache, type Caches, sizeOf } from "./cache.js";
import { openDeviceCaches } from "./device-cache.js";
import { type Embedded, Embedder, type Sequence, textPlace } from "./embedder.js";
import { type Engine, floatsOf, keepsOutputs, openEngine, type Outputs } from "./engine.js";
import { HostCache } from "./host-cache.js";
import type { Model } from "./model.js";
import { deviceMemory, weightBytes } from "./room.js";

/** A prompt is read in parts, which bounds the size of its attention scores. */
const PROMPT_PART = 256;

/** Attention reads the cache's whole capacity, so it is kept within this many tokens of the longest row. */
const CAPACITY_STEP = 32;

/** A ragged batch of sequences that grow a token at a time. */
export class Decoder {
  readonly #cache: Cache;
  /** Of each row's next token. After an image it may be less than the row's length. */
  readonly #positions: number[] = [];
  /** The last prompt that was read. The next often shares its instructions and examples, or is another sample of it. */
  #last: { prompt: Sequence; cache: Cache } | undefined;

  private constructor(
    private readonly model: Model,
    private readonly engine: Engine,
    private readonly embedder: Embedder,
    private readonly caches: Caches,
    /** The bytes that the weights leave. */
    private readonly spare: number,
  ) {
    this.#cache = caches.create();
  }

  static async open(
    model: Model,
    device: Device,
    blocks = [...Array(model.architecture.blocks).keys()],
  ): Promise<Decoder> {
    const { architecture, weights } = model;
    const { vocabulary, hidden } = architecture;
    const needed = weightBytes(model, blocks, false) + 4 * vocabulary * hidden;
    const memory = Math.min(usableMemory(), await deviceMemory(device));
    if (needed > memory) {
      throw new InputError(
        `${weights.name} needs ${byteSize(needed)} to generate, and there are ${byteSize(memory)}. ` +
          "Serve it with vLLM or llama.cpp and give --endpoint. extract does run here, a block at a time.",
      );
    }
    const engine = await openEngine(weights, { device, attention: "cached" }, (net) => {
      const last = net.fed("last", "int32", [1], ({ length }) => ({
        data: Int32Array.of(length - 1),
        dims: [1],
      }));
      let x = net.input("embeddings", "float32", ["rows", "tokens", hidden]);
      for (const index of blocks.slice(0, -1)) x = architecture.block(net, x, index);
      x = architecture.block(net, x, blocks[blocks.length - 1], (all) =>
        net.op("Gather", [all, last], { axis: 1 }),
      );
      net.output(
        "logits",
        linear(net, architecture.finalNorm(net, x), "lm_head", [vocabulary, hidden], false),
      );
    });
    const caches = keepsOutputs(device)
      ? await openDeviceCaches(engine, device)
      : { create: () => new HostCache(engine.ports, engine.states) };
    const embedder = new Embedder(model, { device, attention: device === "cpu" ? "fused" : "plain" });
    return new Decoder(model, engine, embedder, caches, memory - needed);
  }

  /** How many rows of so many tokens there is memory for. A cache is at times there thrice while it is laid out anew. */
  rowsThatFit(tokens: number): number {
    const { ports, states } = this.engine;
    const shapes = [
      ...ports.map(({ heads, headSize }) => [tokens, heads, headSize]),
      ...states.map(({ shape }) => shape),
    ];
    return Math.floor(this.spare / 4 / shapes.reduce((sum, shape) => sum + 4 * sizeOf(shape), 0));
  }

  /** Reads a prompt into a new last row, and returns the logits of its next token. `room` is the most rows to expect. */
  async admit(prompt: Sequence, room: number): Promise<Float32Array> {
    const { hidden } = this.model.architecture;
    const { embeddings, places, additions } = await this.embedder.embed(prompt);
    const own = await this.#cacheToContinue(prompt);
    let logits: Float32Array = new Float32Array();
    for (let start = own.lengths[0]; start < places.length; start += PROMPT_PART) {
      const end = Math.min(start + PROMPT_PART, places.length);
      const part = (values: Float32Array): Float32Array => values.subarray(start * hidden, end * hidden);
      const outputs = await this.#run(own, {
        embeddings: part(embeddings),
        places: places.slice(start, end),
        additions: additions.map(part),
      });
      own.resize(1, end);
      await own.append(outputs, end - start);
      logits = floatsOf(outputs.logits);
    }
    const { lengths, capacity } = this.#cache;
    this.#cache.resize(Math.max(room, lengths.length + 1), Math.max(capacity, capacityFor(places.length)));
    await this.#cache.push(own);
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
    await cache.append(outputs, 1);
    const vocabulary = outputs.logits.size / ids.length;
    return ids.map((_, row) => floatsOf(outputs.logits).subarray(row * vocabulary, (row + 1) * vocabulary));
  }

  /** The last row takes its place. */
  remove(row: number): void {
    this.#cache.remove(row);
    this.#positions.copyWithin(row, -1).pop();
  }

  async release(): Promise<void> {
    this.#cache.dispose?.();
    this.#last?.cache.dispose?.();
    await this.caches.release?.();
    await this.embedder.release();
    await this.engine.release();
  }

  /** A cache of one row, with as much of `prompt` as the last one shared. Its final token is left, for the logits. */
  async #cacheToContinue(prompt: Sequence): Promise<Cache> {
    const shared =
      this.#last && this.engine.states.length === 0 ? sharedTokens(this.#last.prompt, prompt) : 0;
    let cache = this.#last?.cache;
    if (cache && shared > 0) {
      cache.truncate(0, Math.min(shared, prompt.ids.length - 1));
    } else {
      cache?.dispose?.();
      cache = this.caches.create();
      cache.resize(1, 1);
      await cache.push();
    }
    this.#last = { prompt, cache };
    return cache;
  }

  async #run(cache: Cache, { embeddings: data, places, additions }: Embedded): Promise<Outputs> {
    const { lengths: starts, capacity } = cache;
    const length = places.length / starts.length;
    const embeddings = { data, dims: [starts.length, length, this.model.architecture.hidden] };
    return this.engine.run(
      { length, starts, capacity, places, additions },
      { ...(await cache.inputs()), embeddings },
    );
  }
}

/** An image's tokens have the same ids whatever it shows, so sequences with other images share nothing. */
function sharedTokens(first: Sequence, second: Sequence): number {
  const [seen, shown] = [first, second].map(({ images }) => images.map(({ digest }) => digest).join());
  let count = 0;
  while (seen === shown && count < second.ids.length && first.ids[count] === second.ids[count]) count++;
  return count;
}

/** Room for at least one more token. */
function capacityFor(length: number): number {
  return (Math.floor(length / CAPACITY_STEP) + 1) * CAPACITY_STEP;
}
