import { fullAttention } from "./attention.js";
import type { Value } from "./builder.js";
import { type Activation, layerNorm, linear, mlp, type Norm, rmsNorm, timesWeight } from "./layers.js";
import type { Network, Pass } from "./network.js";
import { type Rope, rotate } from "./rope.js";

/** A pre-norm transformer over one view's patches. Every family's tower is one, under its own names. */
export interface VisionTransformer {
  width: number;
  inner: number;
  heads: number;
  activation: Activation;
  epsilon: number;
  /** By default a LayerNorm. */
  norm?: Norm;
  /** By default true. */
  queryKeyValueBias?: boolean;
  rope?: Rope;
  names: BlockNames;
}

/** Within a block. */
export interface BlockNames {
  norms: [string, string];
  /** Query, key and value, or one layer that gives all three. */
  inputs: [string, string, string] | [string];
  /** RMSNorms over the whole width of the query and the key. */
  queryKeyNorms?: [string, string];
  output: string;
  mlp: [string, string];
  /** Vectors that multiply the two branches. */
  scales?: [string, string];
}

/** Those of CLIP, which SigLIP shares. */
export const CLIP_NAMES: BlockNames = {
  norms: ["layer_norm1", "layer_norm2"],
  inputs: ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
  output: "self_attn.out_proj",
  mlp: ["mlp.fc1", "mlp.fc2"],
};

/** The states before and after each of the blocks `stem`.0 to `stem`.(count − 1). */
export function visionBlocks(
  net: Network,
  x: Value,
  stem: string,
  count: number,
  tower: VisionTransformer,
): Value[] {
  const states = [x];
  for (let index = 0; index < count; index++)
    states.push(visionBlock(net, states[index], `${stem}.${index}`, tower));
  return states;
}

function visionBlock(net: Network, x: Value, block: string, tower: VisionTransformer): Value {
  const { width, inner, heads, epsilon, rope, names, norm = layerNorm, queryKeyValueBias = true } = tower;
  const at = (name: string): string => `${block}.${name}`;

  function attention(y: Value): Value {
    const parts = 3 / names.inputs.length;
    const projected = names.inputs.map((name) =>
      linear(net, y, at(name), [parts * width, width], queryKeyValueBias),
    );
    const [query, key, value] = parts === 1 ? projected : net.split(projected[0], [width, width, width]);
    const prepared = [query, key].map((part, index) => {
      const normed = names.queryKeyNorms
        ? rmsNorm(net, part, at(names.queryKeyNorms[index]), width, 1e-6)
        : part;
      return rope ? rotate(net, normed, heads, rope) : normed;
    });
    return linear(
      net,
      fullAttention(net, [...prepared, value], heads, width / heads),
      at(names.output),
      [width, width],
      true,
    );
  }
  const feedForward = (y: Value): Value =>
    mlp(net, y, [at(names.mlp[0]), at(names.mlp[1])], [width, inner, width], tower.activation);

  return [attention, feedForward].reduce((residual, branch, index) => {
    const change = branch(norm(net, residual, at(names.norms[index]), width, epsilon));
    const scaled = names.scales
      ? net.op("Mul", [change, net.weight(at(names.scales[index]), [width])])
      : change;
    return net.op("Add", [residual, scaled]);
  }, x);
}

/**
 * A convolution whose stride is its kernel, as a product with flattened patches. `shape` is its weight's:
 * [width, 3, side, side], or with an axis of frames after the 3, all of which show the same picture.
 */
export function embedPatches(
  net: Network,
  patches: Value,
  name: string,
  shape: number[],
  bias: boolean,
): Value {
  const stored = net.weight(`${name}.weight`, shape);
  const kernel = shape.length === 5 ? net.op("ReduceSum", [stored, net.integers([2])]) : stored;
  const product = timesWeight(net, patches, net.reshape(kernel, [shape[0], -1]));
  return bias ? net.op("Add", [product, net.weight(`${name}.bias`, [shape[0]])]) : product;
}

/**
 * Adds each patch's learned position, from a table of [side², width]. For a view with another grid, the table is
 * interpolated bilinearly with its corners aligned.
 */
export function addPositions(net: Network, x: Value, table: Value, side: number): Value {
  const corners = (places: Pass["places"]): { index: number; weight: number }[] => {
    const [, lastRow, lastColumn] = places[places.length - 1];
    return places.flatMap(([, row, column]) =>
      neighbours(row, lastRow, side).flatMap((down) =>
        neighbours(column, lastColumn, side).map((across) => ({
          index: down.index * side + across.index,
          weight: down.weight * across.weight,
        })),
      ),
    );
  };
  const indices = net.fed("corners", "int32", ["tokens", 4], ({ places }) => ({
    data: Int32Array.from(corners(places), ({ index }) => index),
    dims: [places.length, 4],
  }));
  const weights = net.fed("corner_weights", "float32", ["tokens", 4, 1], ({ places }) => ({
    data: Float32Array.from(corners(places), ({ weight }) => weight),
    dims: [places.length, 4, 1],
  }));
  const weighted = net.op("Mul", [net.op("Gather", [table, indices]), weights]);
  return net.op("Add", [x, net.op("ReduceSum", [weighted, net.integers([1])], { keepdims: 0 })]);
}

function neighbours(place: number, last: number, side: number): { index: number; weight: number }[] {
  const exact = Math.fround((place * (side - 1)) / Math.max(last, 1));
  const below = Math.floor(exact);
  return [
    { index: below, weight: 1 - (exact - below) },
    { index: Math.min(below + 1, side - 1), weight: exact - below },
  ];
}

/** Puts a class token, [1, 1, width], before the patches. `table`, of [1 + side², width], has its position first. */
export function withClassToken(
  net: Network,
  x: Value,
  token: Value,
  table: Value | undefined,
  side: number,
): Value {
  const placed =
    table === undefined
      ? [token, x]
      : [
          net.op("Add", [token, net.slice(table, 0, 0, 1)]),
          addPositions(net, x, net.slice(table, 0, 1), side),
        ];
  return net.op("Concat", placed, { axis: 1 });
}
