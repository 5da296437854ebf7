import { Graph, type Value } from "../graph/builder.js";
import type { Device } from "../graph/network.js";
import { type Cache, type Caches, sizeOf } from "./cache.js";
import { type Engine, type Inputs, type LoadedGraph, loadGraph, type Outputs } from "./engine.js";

type Ports = Pick<Engine, "ports" | "states">;

/**
 * A graph cannot change a tensor in place, so every change to a cache is one gather on the device: from its tensors
 * and those of a second source, `more`, into new ones.
 */
export async function openDeviceCaches({ ports, states }: Ports, device: Device): Promise<Caches> {
  const graph = new Graph();
  const gather = (name: string, shape: (number | string)[], line: number[], index: Value): void => {
    const sources = [name, `more_${name}`].map((source) => {
      const dims = shape.map((size) => (typeof size === "string" ? `${source}_${size}` : size));
      return graph.reshape(graph.input(source, "float32", dims), [-1, ...line]);
    });
    graph.output(`new_${name}`, graph.op("Gather", [graph.op("Concat", sources, { axis: 0 }), index]));
  };
  const index = (name: string, shape: (number | string)[]): Value =>
    graph.shared(name, () => graph.input(name, "int32", shape));
  for (const { input, heads, headSize } of ports)
    gather(
      input,
      ["rows", heads, "tokens", headSize],
      [headSize],
      index(`lines_${heads}`, ["rows", heads, "tokens"]),
    );
  for (const { input, shape } of states) gather(input, ["rows", ...shape], shape, index("rows", ["rows"]));

  const loaded = await loadGraph(
    graph,
    device,
    [...ports, ...states].map(({ input }) => `new_${input}`),
  );
  return { create: () => new DeviceCache({ ports, states }, loaded), release: () => loaded.release() };
}

/** Tensors by their ports' inputs, and the size of their first and third axes. */
interface Source {
  tensors: Inputs;
  rows: number;
  tokens: number;
}

/** A row to be: `own` tokens of one of the cache's rows, then `added` tokens of a row of the second source. */
interface Recipe {
  row: number;
  own: number;
  /** Where there is one, its recurrent states are taken too. */
  more?: { row: number; added: number };
}

/** Nothing crosses to the host but indices. Removing and resizing wait for the next gather. */
class DeviceCache implements Cache {
  capacity = 1;
  #held: Source;
  #rows: Recipe[] = [];

  constructor(
    private readonly layout: Ports,
    private readonly graph: LoadedGraph,
  ) {
    const zeros = (name: string, dims: number[]): [string, Inputs[string]] => [
      name,
      { data: new Float32Array(sizeOf(dims)), dims },
    ];
    const tensors = Object.fromEntries([
      ...layout.ports.map(({ input, heads, headSize }) => zeros(input, [1, heads, 1, headSize])),
      ...layout.states.map(({ input, shape }) => zeros(input, [1, ...shape])),
    ]);
    this.#held = { tensors, rows: 1, tokens: 1 };
  }

  get lengths(): number[] {
    return this.#rows.map(({ own }) => own);
  }

  async inputs(): Promise<Inputs> {
    const { rows, tokens } = this.#held;
    if (rows !== this.#rows.length || tokens !== this.capacity) await this.#gather(this.#rows, this.#held);
    return this.#held.tensors;
  }

  resize(_rows: number, capacity: number): void {
    this.capacity = capacity;
  }

  async push(from?: DeviceCache): Promise<void> {
    if (!from) this.#rows.push({ row: 0, own: 0 });
    else
      await this.#gather(
        [...this.#rows, { row: 0, own: 0, more: { row: 0, added: from.lengths[0] } }],
        from.#held,
      );
  }

  remove(row: number): void {
    this.#rows.copyWithin(row, -1).pop();
  }

  truncate(row: number, length: number): void {
    this.#rows[row].own = length;
  }

  async append(outputs: Outputs, length: number): Promise<void> {
    const { ports, states } = this.layout;
    const tensors = Object.fromEntries(
      [...ports, ...states].map(({ input, output }) => [input, outputs[output]]),
    );
    const recipes = this.#rows.map((recipe, row) => ({ ...recipe, more: { row, added: length } }));
    try {
      await this.#gather(recipes, { tensors, rows: recipes.length, tokens: length });
    } finally {
      disposeOf(tensors);
    }
  }

  dispose(): void {
    disposeOf(this.#held.tensors);
  }

  async #gather(recipes: readonly Recipe[], more: Source): Promise<void> {
    const { ports, states } = this.layout;
    const inputs: Inputs = { ...this.#held.tensors };
    for (const [name, tensor] of Object.entries(more.tensors)) inputs[`more_${name}`] = tensor;
    for (const heads of new Set(ports.map((port) => port.heads)))
      inputs[`lines_${heads}`] = this.#lines(recipes, more, heads);
    if (states.length > 0) {
      const data = Int32Array.from(recipes, (recipe) =>
        recipe.more ? this.#held.rows + recipe.more.row : recipe.row,
      );
      inputs.rows = { data, dims: [recipes.length] };
    }
    const outputs = await this.graph.run(inputs);
    this.dispose();
    const tensors = Object.fromEntries(
      [...ports, ...states].map(({ input }) => [input, outputs[`new_${input}`]]),
    );
    this.#held = { tensors, rows: recipes.length, tokens: this.capacity };
    this.#rows = recipes.map((recipe, row) => ({ row, own: recipe.own + (recipe.more?.added ?? 0) }));
  }

  /** For each row, head and position, which line of the two sources it takes. Beyond a row's length, the first. */
  #lines(recipes: readonly Recipe[], source: Source, heads: number): Inputs[string] {
    const { rows, tokens } = this.#held;
    const data = new Int32Array(recipes.length * heads * this.capacity);
    for (const [target, { row, own, more }] of recipes.entries()) {
      for (let head = 0; head < heads; head++) {
        let line = (target * heads + head) * this.capacity;
        for (let token = 0; token < own; token++) data[line++] = (row * heads + head) * tokens + token;
        for (let token = 0; more && token < more.added; token++)
          data[line++] = rows * heads * tokens + (more.row * heads + head) * source.tokens + token;
      }
    }
    return { data, dims: [recipes.length, heads, this.capacity] };
  }
}

function disposeOf(tensors: Inputs): void {
  for (const tensor of Object.values(tensors)) if ("dispose" in tensor) tensor.dispose();
}
