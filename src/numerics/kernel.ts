import type { InferenceSession } from "onnxruntime-node";
import { Graph, type Value } from "../graph/builder.js";
import { loadRuntime } from "../graph/runtime.js";
import type { Matrix64 } from "./matrix.js";

/** A formula over float64 matrices that ONNX Runtime evaluates. It reads its inputs in place, and loads on first use. */
export function kernel<Name extends string>(
  names: readonly Name[],
  formula: (graph: Graph, inputs: Record<Name, Value>) => Value,
): (inputs: Record<Name, Matrix64>) => Promise<Matrix64> {
  async function load(): Promise<InferenceSession> {
    const graph = new Graph();
    const inputs = names.map((name) => [
      name,
      graph.input(name, "float64", [`${name} rows`, `${name} columns`]),
    ]);
    graph.output("result", formula(graph, Object.fromEntries(inputs) as Record<Name, Value>), "float64");
    // One thread, since each layer already has a worker. No arena, which would hold its peak for good.
    return (await loadRuntime()).InferenceSession.create(graph.encode(), {
      intraOpNumThreads: 1,
      interOpNumThreads: 1,
      enableCpuMemArena: false,
      enableMemPattern: false,
    });
  }

  let loading: Promise<[Awaited<ReturnType<typeof loadRuntime>>, InferenceSession]> | undefined;
  return async (inputs) => {
    const [{ Tensor }, session] = await (loading ??= Promise.all([loadRuntime(), load()]));
    const feeds = names.map((name) => {
      const { data, rows, columns } = inputs[name];
      return [name, new Tensor("float64", data, [rows, columns])] as const;
    });
    const { data, dims } = (await session.run(Object.fromEntries(feeds))).result;
    return { rows: dims[0], columns: dims[1], data: data as Float64Array };
  };
}
