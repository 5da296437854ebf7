import type { Value } from "./builder.js";
import { activate, type Activation, linear, perHead, rmsNorm } from "./layers.js";
import type { Network } from "./network.js";

export interface DeltaNet {
  hidden: number;
  keyHeads: number;
  keySize: number;
  valueHeads: number;
  valueSize: number;
  kernel: number;
  activation: Activation;
  epsilon: number;
}

/**
 * Gated DeltaNet (Yang et al., 2025). Each value head keeps a matrix S, and for each token
 * S ← eᵍ S;  S ← S + β k (v − Sᵀk)ᵀ;  o = Sᵀq / √keySize.
 */
export function gatedDeltaNet(net: Network, x: Value, name: string, shape: DeltaNet): Value {
  const { hidden, keyHeads, keySize, valueHeads, valueSize, kernel, activation, epsilon } = shape;
  const [keyWidth, valueWidth] = [keyHeads * keySize, valueHeads * valueSize];
  const width = 2 * keyWidth + valueWidth;
  const project = (part: string, outputs: number): Value =>
    linear(net, x, `${name}.in_proj_${part}`, [outputs, hidden], false);

  const convolved = causalConvolution(net, project("qkv", width), `${name}.conv1d`, width, kernel);
  const [query, key, value] = net.split(activate(net, convolved, activation), [
    keyWidth,
    keyWidth,
    valueWidth,
  ]);
  const unit = (y: Value): Value =>
    perHead(net, y, keyHeads, (heads) => {
      const squares = net.op("ReduceSumSquare", [heads, net.integers([-1])]);
      return net.op("Div", [heads, net.op("Sqrt", [net.op("Add", [squares, net.scalar(1e-6)])])]);
    });
  const rate = net.op("Neg", [net.op("Exp", [net.weight(`${name}.A_log`, [valueHeads])])]);
  const delay = net.op("Add", [project("a", valueHeads), net.weight(`${name}.dt_bias`, [valueHeads])]);
  const decay = net.op("Mul", [rate, net.op("Softplus", [delay])]);
  const beta = net.op("Sigmoid", [project("b", valueHeads)]);

  const mixed = net.recurrent([valueHeads, keySize, valueSize], (before) => {
    const [result, state] = net.opWithOutputs(
      2,
      "com.microsoft.LinearAttention",
      [unit(query), unit(key), value, before, decay, beta],
      {
        update_rule: "gated_delta",
        q_num_heads: keyHeads,
        kv_num_heads: valueHeads,
        scale: { float: keySize ** -0.5 },
      },
    );
    return { result, state };
  });
  const normed = perHead(net, mixed, valueHeads, (heads) =>
    rmsNorm(net, heads, `${name}.norm`, valueSize, epsilon),
  );
  const gated = net.op("Mul", [normed, activate(net, project("z", valueWidth), "silu")]);
  return linear(net, gated, `${name}.out_proj`, [hidden, valueWidth], false);
}

/** Each channel by itself, over a token and the `kernel` − 1 before it. As shifted products, x needs no transposing. */
function causalConvolution(net: Network, x: Value, name: string, width: number, kernel: number): Value {
  const weights = net.weight(`${name}.weight`, [width, 1, kernel]);
  return net.recurrent([kernel - 1, width], (before) => {
    const padded = net.op("Concat", [before, x], { axis: 1 });
    const products = Array.from({ length: kernel }, (_, tap) => {
      const shifted = tap === kernel - 1 ? x : net.slice(padded, 1, tap, tap + 1 - kernel);
      return net.op("Mul", [shifted, net.reshape(net.slice(weights, 2, tap, tap + 1), [width])]);
    });
    return {
      result: products.reduce((sum, product) => net.op("Add", [sum, product])),
      state: net.slice(padded, 1, 1 - kernel),
    };
  });
}
