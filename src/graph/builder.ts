import { relative } from "node:path";
import proto, { type onnx as Onnx } from "onnx-proto";

const { onnx } = proto;

/** The name of an edge in a graph. */
export type Value = string;

const ELEMENT_TYPES = {
  float32: 1,
  int32: 6,
  int64: 7,
  bool: 9,
  float16: 10,
  float64: 11,
  bfloat16: 16,
} as const;
export type ElementType = keyof typeof ELEMENT_TYPES;

/** A bare number is an integer attribute, since JavaScript cannot tell 1 from 1.0. */
export type Attribute = number | number[] | string | { float: number };

/** A tensor that stays in its file until the runtime loads it. */
export interface ExternalTensor {
  type: ElementType;
  shape: number[];
  path: string;
  offset: number;
  length: number;
}

/** Builds an ONNX model, one node a call. */
export class Graph {
  readonly #nodes: Onnx.INodeProto[] = [];
  readonly #initializers: Onnx.ITensorProto[] = [];
  readonly #inputs: Onnx.IValueInfoProto[] = [];
  readonly #outputs: Onnx.IValueInfoProto[] = [];
  readonly #shared = new Map<string, Value>();
  #count = 0;

  /** `folder` holds all the files of external tensors, and is the one that the session must be given. */
  constructor(readonly folder = "") {}

  /** A string in `shape` names a dimension that is known only at run time. */
  input(name: string, type: ElementType, shape: (number | string)[]): Value {
    const dim = shape.map((size) => (typeof size === "string" ? { dimParam: size } : { dimValue: size }));
    this.#inputs.push({ name, type: { tensorType: { elemType: ELEMENT_TYPES[type], shape: { dim } } } });
    return name;
  }

  output(name: string, value: Value, type: ElementType = "float32"): void {
    this.#nodes.push({ opType: "Identity", input: [value], output: [name] });
    this.#outputs.push({ name, type: { tensorType: { elemType: ELEMENT_TYPES[type] } } });
  }

  /** One node with one output. `type` may carry a domain, as in "com.microsoft.FastGelu". "" omits an input. */
  op(type: string, inputs: Value[], attributes: Record<string, Attribute> = {}): Value {
    return this.opWithOutputs(1, type, inputs, attributes)[0];
  }

  opWithOutputs(
    count: number,
    type: string,
    inputs: Value[],
    attributes: Record<string, Attribute> = {},
  ): Value[] {
    const dot = type.lastIndexOf(".");
    const opType = type.slice(dot + 1);
    const output = Array.from({ length: count }, () => this.#name(opType));
    this.#nodes.push({
      name: this.#name("node"),
      domain: type.slice(0, Math.max(dot, 0)),
      opType,
      input: inputs,
      output,
      attribute: Object.entries(attributes).map(([name, value]) => ({ name, ...encodeAttribute(value) })),
    });
    return output;
  }

  cast(value: Value, type: ElementType): Value {
    return this.op("Cast", [value], { to: ELEMENT_TYPES[type] });
  }

  /** 0 keeps a dimension and -1 takes what is left. */
  reshape(value: Value, shape: number[]): Value {
    return this.op("Reshape", [value, this.integers(shape)]);
  }

  /** Along one axis. Negative bounds count from its end. */
  slice(value: Value, axis: number, start: number, end = 2 ** 31 - 1): Value {
    return this.op("Slice", [value, ...[start, end, axis].map((each) => this.integers([each]))]);
  }

  /** Along the last axis. */
  split(value: Value, widths: number[]): Value[] {
    return this.opWithOutputs(widths.length, "Split", [value, this.integers(widths)], { axis: -1 });
  }

  integers(values: number[]): Value {
    return this.#initializer({ dataType: ELEMENT_TYPES.int64, dims: [values.length], int64Data: values });
  }

  scalar(value: number): Value {
    return this.#initializer({ dataType: ELEMENT_TYPES.float32, dims: [], floatData: [value] });
  }

  external({ type, shape, path, offset, length }: ExternalTensor): Value {
    const location = relative(this.folder, path);
    return this.#initializer({
      dataType: ELEMENT_TYPES[type],
      dims: shape,
      dataLocation: onnx.TensorProto.DataLocation.EXTERNAL,
      externalData: Object.entries({ location, offset, length }).map(([key, value]) => ({
        key,
        value: String(value),
      })),
    });
  }

  /** Builds a value the first time that `key` is asked for, so that all blocks share it. */
  shared(key: string, build: () => Value): Value {
    const value = this.#shared.get(key) ?? build();
    this.#shared.set(key, value);
    return value;
  }

  encode(): Uint8Array {
    return onnx.ModelProto.encode({
      irVersion: 10,
      opsetImport: [
        { domain: "", version: 21 },
        { domain: "com.microsoft", version: 1 },
      ],
      graph: {
        name: "stepscope",
        node: this.#nodes,
        initializer: this.#initializers,
        input: this.#inputs,
        output: this.#outputs,
      },
    }).finish();
  }

  #initializer(tensor: Onnx.ITensorProto): Value {
    const name = this.#name("tensor");
    this.#initializers.push({ ...tensor, name });
    return name;
  }

  #name(stem: string): string {
    return `${stem}_${this.#count++}`;
  }
}

function encodeAttribute(value: Attribute): Onnx.IAttributeProto {
  const { INT, INTS, STRING, FLOAT } = onnx.AttributeProto.AttributeType;
  if (typeof value === "number") return { type: INT, i: value };
  if (typeof value === "string") return { type: STRING, s: Buffer.from(value) };
  if (Array.isArray(value)) return { type: INTS, ints: value };
  return { type: FLOAT, f: value.float };
}
