import { type ElementType, type ExternalTensor, Graph, type Value } from "./builder.js";

/** One fused kernel; MatMul and Softmax; or the same over a cache of earlier tokens. */
export type AttentionKind = "fused" | "plain" | "cached";

export type Device = "cpu" | "webgpu" | "cuda";

/** Where and how a graph runs. */
export interface Backend {
  device: Device;
  attention: AttentionKind;
  /** Products with weights, and fused attention, take float16. All else stays float32. */
  half?: boolean;
}

/** A token's position in time, and its row and column in an image. For text, all three are the same. */
export type Place = readonly [time: number, row: number, column: number];

/** One run of a graph: `length` new tokens in each row. Without a cache there is one row, which starts at 0. */
export interface Pass {
  length: number;
  /** For each row, the number of tokens that came before. */
  starts: readonly number[];
  /** The number of positions in each row of the cache. */
  capacity: number;
  /** Of every token, row by row. */
  places: readonly Place[];
  /** What images add to the inputs of later blocks, each [tokens, hidden]. Empty without images. */
  additions: readonly Float32Array[];
}

/** An input that the host computes from a pass, such as a mask. */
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

/** A recurrent state, [rows, ...shape], which starts at zero and which each pass replaces. */
export interface StatePort {
  input: string;
  output: string;
  shape: number[];
}

/** A weight, and the change that an adapter makes to it: W + scale · up · down. */
export interface Parameter {
  stored: ExternalTensor;
  update?: {
    up: ExternalTensor;
    down: ExternalTensor;
    scale: number;
    /** DoRA's length for each output's row. */
    magnitude?: ExternalTensor;
  };
}

/** `transposed` says that a weight is stored as [inputs, outputs]. */
export type Locate = (name: string, shape: number[], transposed: boolean) => Parameter;

/** A graph over tokens, with a checkpoint's weights. Activations are [rows, tokens, width]. */
export class Network extends Graph {
  readonly feeds = new Map<string, Feed>();
  readonly ports: CachePort[] = [];
  readonly states: StatePort[] = [];

  constructor(
    readonly backend: Backend,
    private readonly locate: Locate,
    folder?: string,
  ) {
    super(folder);
  }

  /** A weight in float32. The runtime folds the cast, and any adapter's update, when it loads the graph. */
  weight(name: string, shape: number[], transposed = false): Value {
    return this.shared(`weight ${name}`, () => {
      const { stored, update } = this.locate(name, shape, transposed);
      if (!update) return this.#floats(stored);
      const [outputs, rank] = update.up.shape;
      const asMatrix = (tensor: ExternalTensor, rows: number): Value =>
        this.reshape(this.#floats(tensor), [rows, -1]);
      const turn = (matrix: Value): Value => (transposed ? this.op("Transpose", [matrix]) : matrix);
      const up = this.op("Mul", [asMatrix(update.up, outputs), this.scalar(update.scale)]);
      const change = this.op("MatMul", [up, asMatrix(update.down, rank)]);
      let merged = this.op("Add", [turn(asMatrix(stored, stored.shape[0])), change]);
      if (update.magnitude) {
        const lengths = this.op("ReduceL2", [merged, this.integers([1])]);
        merged = this.op("Mul", [merged, this.op("Div", [asMatrix(update.magnitude, outputs), lengths])]);
      }
      return this.reshape(turn(merged), stored.shape);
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

  /** Runs `advance` from a recurrent state of [rows, ...shape], which with a cache is carried from pass to pass. */
  recurrent(shape: number[], advance: (state: Value) => { result: Value; state: Value }): Value {
    if (this.backend.attention !== "cached") {
      const zeros = (): Value => this.op("ConstantOfShape", [this.integers([1, ...shape])]);
      return advance(this.shared(`zeros ${shape.join()}`, zeros)).result;
    }
    const port = { input: `state_${this.states.length}`, output: `next_${this.states.length}`, shape };
    this.states.push(port);
    const { result, state } = advance(this.input(port.input, "float32", ["rows", ...shape]));
    this.output(port.output, state);
    return result;
  }

  #floats(tensor: ExternalTensor): Value {
    const stored = this.external(tensor);
    return tensor.type === "float32" ? stored : this.cast(stored, "float32");
  }
}
