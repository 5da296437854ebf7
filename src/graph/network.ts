import { type ElementType, type ExternalTensor, Graph, type Value } from "./builder.js";

/** One fused kernel; MatMul and Softmax; or the same over a cache of earlier tokens. */
export type AttentionKind = "fused" | "plain" | "cached";

/** One run of a graph: `length` new tokens in each row. Without a cache there is one row, which starts at 0. */
export interface Pass {
  length: number;
  /** For each row, the number of tokens that came before. */
  starts: readonly number[];
  /** The number of positions in each row of the cache. */
  capacity: number;
}

/** An input that depends only on the shape of a pass, such as a mask. */
export type Feed = (pass: Pass) => { data: Float32Array | Int32Array | BigInt64Array; dims: number[] };

/** A block's cached keys or values: the input that holds the earlier ones, and the output that gives the new. */
export interface CachePort {
  /** [rows, heads, capacity, headSize] */
  input: string;
  /** [rows, heads, tokens, headSize] */
  output: string;
  heads: number;
  headSize: number;
}

/** A graph over tokens, with a checkpoint's weights. Activations are [rows, tokens, width]. */
export class Network extends Graph {
  readonly feeds = new Map<string, Feed>();
  readonly ports: CachePort[] = [];

  constructor(
    readonly attention: AttentionKind,
    private readonly locate: (name: string, shape: number[]) => ExternalTensor,
  ) {
    super();
  }

  /** A weight in float32. The runtime folds the cast when it loads the graph. */
  weight(name: string, shape: number[]): Value {
    return this.shared(`weight ${name}`, () => {
      const tensor = this.locate(name, shape);
      const stored = this.external(tensor);
      return tensor.type === "float32" ? stored : this.cast(stored, "float32");
    });
  }

  /** An input that the host computes for each pass, shared by all that ask for `name`. */
  fed(name: string, type: ElementType, shape: (number | string)[], feed: Feed): Value {
    this.feeds.set(name, feed);
    return this.shared(`input ${name}`, () => this.input(name, type, shape));
  }

  /** Hands `fresh` to the host, and returns what the host has kept from earlier passes. */
  cached(fresh: Value, heads: number, headSize: number): Value {
    const port = {
      input: `past_${this.ports.length}`,
      output: `fresh_${this.ports.length}`,
      heads,
      headSize,
    };
    this.ports.push(port);
    this.output(port.output, fresh);
    return this.input(port.input, "float32", ["rows", heads, "capacity", headSize]);
  }
}

/** The position of every token of a pass, row by row. */
export function positionsOf({ length, starts }: Pick<Pass, "length" | "starts">): number[] {
  return starts.flatMap((start) => Array.from({ length }, (_, index) => start + index));
}
