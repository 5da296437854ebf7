import type { CachePort, StatePort } from "../graph/network.js";
import { type Cache, sizeOf } from "./cache.js";
import { floatsOf, type Inputs, type Outputs } from "./engine.js";

/** In arrays that the CPU reads in place, and that only the host changes. */
export class HostCache implements Cache {
  readonly lengths: number[] = [];
  #capacity = 1;
  #room = 0;
  readonly #arrays: Float32Array[];

  /** Each [rows, ...shape]. */
  readonly #states: Float32Array[];

  constructor(
    private readonly ports: readonly CachePort[],
    private readonly statePorts: readonly StatePort[],
  ) {
    this.#arrays = ports.map(() => new Float32Array(0));
    this.#states = statePorts.map(() => new Float32Array(0));
  }

  get capacity(): number {
    return this.#capacity;
  }

  inputs(): Inputs {
    const rows = this.lengths.length;
    const inputs: Inputs = {};
    const add = (name: string, array: Float32Array, dims: number[]): void => {
      inputs[name] = { data: array.subarray(0, sizeOf(dims)), dims };
    };
    for (const [port, { input, heads, headSize }] of this.ports.entries())
      add(input, this.#arrays[port], [rows, heads, this.#capacity, headSize]);
    for (const [port, { input, shape }] of this.statePorts.entries())
      add(input, this.#states[port], [rows, ...shape]);
    return inputs;
  }

  resize(rows: number, capacity: number): void {
    if (capacity === this.#capacity && rows <= this.#room) return;
    for (const [port, { heads, headSize }] of this.ports.entries()) {
      const array = new Float32Array(rows * heads * capacity * headSize);
      for (const [row, length] of this.lengths.entries()) {
        copyHeads(this.ports[port], length, this.#place(port, row), {
          array,
          offset: row * heads * capacity * headSize,
          capacity,
        });
      }
      this.#arrays[port] = array;
    }
    for (const [port, { shape }] of this.statePorts.entries()) {
      const array = new Float32Array(rows * sizeOf(shape));
      array.set(this.#states[port].subarray(0, this.lengths.length * sizeOf(shape)));
      this.#states[port] = array;
    }
    [this.#room, this.#capacity] = [rows, capacity];
  }

  push(from?: HostCache): void {
    const row = this.lengths.push(0) - 1;
    if (from) this.#copyRow(from, 0, row);
  }

  remove(row: number): void {
    const last = this.lengths.length - 1;
    if (row < last) this.#copyRow(this, last, row);
    this.lengths.pop();
  }

  truncate(row: number, length: number): void {
    this.lengths[row] = length;
  }

  append(outputs: Outputs, length: number): void {
    for (const [port, { output, heads, headSize }] of this.ports.entries()) {
      for (const [row, start] of this.lengths.entries()) {
        const fresh = {
          array: floatsOf(outputs[output]),
          offset: row * heads * length * headSize,
          capacity: length,
        };
        const { array, offset, capacity } = this.#place(port, row);
        copyHeads(this.ports[port], length, fresh, { array, offset: offset + start * headSize, capacity });
      }
    }
    for (const [port, { output }] of this.statePorts.entries())
      this.#states[port].set(floatsOf(outputs[output]));
    for (const row of this.lengths.keys()) this.lengths[row] += length;
  }

  #copyRow(from: HostCache, source: number, target: number): void {
    this.lengths[target] = from.lengths[source];
    for (const port of this.ports.keys()) {
      copyHeads(this.ports[port], from.lengths[source], from.#place(port, source), this.#place(port, target));
    }
    for (const [port, { shape }] of this.statePorts.entries()) {
      const size = sizeOf(shape);
      this.#states[port].set(from.#states[port].subarray(source * size, (source + 1) * size), target * size);
    }
  }

  #place(port: number, row: number): Place {
    const { heads, headSize } = this.ports[port];
    return {
      array: this.#arrays[port],
      offset: row * heads * this.#capacity * headSize,
      capacity: this.#capacity,
    };
  }
}

/** Where a row's first head begins, and how many tokens apart its heads lie. */
interface Place {
  array: Float32Array;
  offset: number;
  capacity: number;
}

function copyHeads({ heads, headSize }: CachePort, tokens: number, from: Place, to: Place): void {
  for (let head = 0; head < heads; head++) {
    const start = from.offset + head * from.capacity * headSize;
    to.array.set(
      from.array.subarray(start, start + tokens * headSize),
      to.offset + head * to.capacity * headSize,
    );
  }
}
