import { type ElementType, type ExternalTensor, Graph, type Value } from "./builder.js";

/** One fused kernel, or MatMul and Softmax. */
export type AttentionKind = "fused" | "plain";

/** An input that depends only on the number of tokens, such as a mask. */
export type Feed = (length: number) => { data: Float32Array | Int32Array | BigInt64Array; dims: number[] };

/** A graph over one sequence of tokens, with a checkpoint's weights. Activations are [1, tokens, width]. */
export class Network extends Graph {
  readonly feeds = new Map<string, Feed>();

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

  /** An input that the host computes for each run, shared by all that ask for `name`. */
  fed(name: string, type: ElementType, shape: (number | string)[], feed: Feed): Value {
    this.feeds.set(name, feed);
    return this.shared(`input ${name}`, () => this.input(name, type, shape));
  }
}
