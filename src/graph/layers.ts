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
  const y = timesWeight(net, x, net.weight(`${name}.weight`, [outputs, inputs]));
  return bias ? net.op("Add", [y, net.weight(`${name}.bias`, [outputs])]) : y;
}

/** Far from both ends of float16's range, which leaves room for a token's small values and for the sums. */
const HALF_PEAK = 64;

/** x Wᵀ */
export function timesWeight(net: Network, x: Value, weight: Value): Value {
  // The CPU packs a weight straight from this layout, which spares it a slow transposition when it loads.
  if (net.backend.device === "cpu" && !net.backend.half)
    return net.op("com.microsoft.FusedMatMul", [x, weight], { transB: 1 });
  const turned = net.op("Transpose", [weight]);
  if (!net.backend.half) return net.op("MatMul", [x, turned]);

  // Real activations overflow float16, so each token is scaled on the way in and back on the way out.
  const scale = net.shared(`scale of ${x}`, () => {
    const peak = net.op("ReduceMax", [net.op("Abs", [x]), net.integers([-1])]);
    return net.op("Div", [net.op("Add", [peak, net.scalar(1e-20)]), net.scalar(HALF_PEAK)]);
  });
  const small = net.shared(`half of ${x}`, () => net.cast(net.op("Div", [x, scale]), "float16"));
  return net.op("Mul", [net.cast(net.op("MatMul", [small, net.cast(turned, "float16")]), "float32"), scale]);
}

export type Norm = (net: Network, x: Value, name: string, width: number, epsilon: number) => Value;

/** w · x / √(mean(x²) + ε), over the last axis. */
export const rmsNorm: Norm = (net, x, name, width, epsilon) =>
  scaledRms(net, x, net.weight(`${name}.weight`, [width]), epsilon);

/** As `rmsNorm`, with 1 + w. */
export const offsetRmsNorm: Norm = (net, x, name, width, epsilon) =>
  scaledRms(net, x, net.op("Add", [net.weight(`${name}.weight`, [width]), net.scalar(1)]), epsilon);

function scaledRms(net: Network, x: Value, scale: Value, epsilon: number): Value {
  return net.op("SimplifiedLayerNormalization", [x, scale], { axis: -1, epsilon: { float: epsilon } });
}

/** Applies `change` to x, [rows, tokens, heads · headSize], as [rows, tokens, heads, headSize]. */
export function perHead(net: Network, x: Value, heads: number, change: (split: Value) => Value): Value {
  return net.reshape(change(net.reshape(x, [0, 0, heads, -1])), [0, 0, -1]);
}

export function layerNorm(net: Network, x: Value, name: string, width: number, epsilon: number): Value {
  const affine = ["weight", "bias"].map((part) => net.weight(`${name}.${part}`, [width]));
  return net.op("LayerNormalization", [x, ...affine], { axis: -1, epsilon: { float: epsilon } });
}

/** By their names in transformers. */
export const ACTIVATIONS = [
  "silu",
  "swish",
  "gelu",
  "gelu_new",
  "gelu_pytorch_tanh",
  "quick_gelu",
  "relu",
] as const;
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
    case "quick_gelu":
      return net.op("Mul", [x, net.op("Sigmoid", [net.op("Mul", [x, net.scalar(1.702)])])]);
    case "relu":
      return net.op("Relu", [x]);
  }
}

/** second(act(first(x))), with `widths` from input to output. */
export function mlp(
  net: Network,
  x: Value,
  [first, second]: [string, string],
  [inputs, inner, outputs]: [number, number, number],
  activation: Activation,
  bias = true,
): Value {
  const wide = activate(net, linear(net, x, first, [inner, inputs], bias), activation);
  return linear(net, wide, second, [outputs, inner], bias);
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
