import type { Value } from "./builder.js";
import type { Network } from "./network.js";

/** torch.nn.Linear: x Wᵀ + b, with W stored as [outputs, inputs]. */
export function linear(
  net: Network,
  x: Value,
  name: string,
  [outputs, inputs]: [number, number],
  bias: boolean,
): Value {
  const product = net.op("MatMul", [
    x,
    net.op("Transpose", [net.weight(`${name}.weight`, [outputs, inputs])]),
  ]);
  return bias ? net.op("Add", [product, net.weight(`${name}.bias`, [outputs])]) : product;
}

/** w · x / √(mean(x²) + ε), over the last axis. */
export function rmsNorm(net: Network, x: Value, name: string, width: number, epsilon: number): Value {
  const scale = net.weight(`${name}.weight`, [width]);
  return net.op("SimplifiedLayerNormalization", [x, scale], { axis: -1, epsilon: { float: epsilon } });
}

export function layerNorm(net: Network, x: Value, name: string, width: number, epsilon: number): Value {
  const affine = ["weight", "bias"].map((part) => net.weight(`${name}.${part}`, [width]));
  return net.op("LayerNormalization", [x, ...affine], { axis: -1, epsilon: { float: epsilon } });
}

/** By their names in transformers. */
export const ACTIVATIONS = ["silu", "swish", "gelu", "gelu_new", "gelu_pytorch_tanh", "relu"] as const;
export type Activation = (typeof ACTIVATIONS)[number];

export function activate(net: Network, x: Value, activation: Activation): Value {
  switch (activation) {
    case "silu":
    case "swish":
      return net.op("Mul", [x, net.op("Sigmoid", [x])]);
    case "gelu":
      return net.op("Gelu", [x]);
    case "gelu_new":
    case "gelu_pytorch_tanh":
      return net.op("Gelu", [x], { approximate: "tanh" });
    case "relu":
      return net.op("Relu", [x]);
  }
}

export interface GatedMlp {
  hidden: number;
  intermediate: number;
  activation: Activation;
  bias: boolean;
}

/** down(act(gate(x)) · up(x)) */
export function gatedMlp(
  net: Network,
  x: Value,
  name: string,
  { hidden, intermediate, activation, bias }: GatedMlp,
): Value {
  const gate = linear(net, x, `${name}.gate_proj`, [intermediate, hidden], bias);
  const up = linear(net, x, `${name}.up_proj`, [intermediate, hidden], bias);
  const product = net.op("Mul", [activate(net, gate, activation), up]);
  return linear(net, product, `${name}.down_proj`, [hidden, intermediate], bias);
}
