import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { InputError, messageOf } from "../errors.js";

/** What an array and a list on disk can both do. Items are plain data, and must not be changed once they are in. */
export interface List<T> extends Iterable<T> {
  readonly length: number;
  push(item: T): unknown;
  slice(start: number, end: number): T[];
}

/** Lets a caller choose whether what grows with its input is held in memory. */
export type NewList = <T>() => List<T>;

export const inMemory: NewList = () => [];

/** Lists that last until `work` ends. They share a temporary file that has no name, so a kill leaves nothing behind. */
export async function withListsOnDisk<Result>(work: (newList: NewList) => Promise<Result>): Promise<Result> {
  const file = new ScratchFile();
  try {
    return await work(<T>() => new DiskList<T>(file));
  } finally {
    file.close();
  }
}

export async function collect<T>(items: AsyncIterable<T>, newList: NewList): Promise<List<T>> {
  const list = newList<T>();
  for await (const item of items) list.push(item);
  return list;
}

/** Starts the generator afresh for each loop, where its own result would be empty the second time. */
export function repeatable<T>(generate: () => Iterator<T>): Iterable<T> {
  return { [Symbol.iterator]: generate };
}

/** Items by key, of which only the keys are sure to be held in memory. */
export class Groups<T> {
  readonly #links: List<{ item: T; previous?: number }>;
  readonly #lasts = new Map<string, number>();

  constructor(newList: NewList) {
    this.#links = newList();
  }

  add(key: string, item: T): void {
    this.#links.push({ item, previous: this.#lasts.get(key) });
    this.#lasts.set(key, this.#links.length - 1);
  }

  /** In the order in which they were added. */
  get(key: string): T[] {
    const items: T[] = [];
    for (let place = this.#lasts.get(key); place !== undefined;) {
      const [{ item, previous }] = this.#links.slice(place, place + 1);
      items.push(item);
      place = previous;
    }
    return items.reverse();
  }
}

class DiskList<T> implements List<T> {
  readonly #offsets: number[] = [];

  constructor(private readonly file: ScratchFile) {}

  get length(): number {
    return this.#offsets.length;
  }

  push(item: T): void {
    this.#offsets.push(this.file.append(item));
  }

  slice(start: number, end: number): T[] {
    return this.#offsets.slice(start, end).map((offset) => this.file.read(offset) as T);
  }

  *[Symbol.iterator](): Iterator<T> {
    for (const offset of this.#offsets) yield this.file.read(offset) as T;
  }
}

/** Values one after another, each behind four bytes that give its size. */
class ScratchFile {
  #descriptor: number;
  #size = 0;

  constructor() {
    const path = join(tmpdir(), `stepscope-${randomUUID()}`);
    this.#descriptor = writingScratch(() => openSync(path, "ax+", 0o600));
    unlinkSync(path);
  }

  /** Returns the value's offset. */
  append(value: unknown): number {
    const bytes = Buffer.concat([Buffer.alloc(4), serialize(value)]);
    bytes.writeUInt32LE(bytes.length - 4);
    writingScratch(() => {
      writeFileSync(this.#descriptor, bytes);
    });
    this.#size += bytes.length;
    return this.#size - bytes.length;
  }

  read(offset: number): unknown {
    return deserialize(this.#bytes(offset + 4, this.#bytes(offset, 4).readUInt32LE()));
  }

  close(): void {
    closeSync(this.#descriptor);
    // The number goes to the next file that is opened, which a list that outlives this one must not read.
    this.#descriptor = -1;
  }

  #bytes(offset: number, count: number): Buffer {
    const bytes = Buffer.allocUnsafe(count);
    if (readSync(this.#descriptor, bytes, 0, count, offset) < count)
      throw new Error(`A temporary file in ${tmpdir()} was cut short.`);
    return bytes;
  }
}

function writingScratch<Result>(write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    throw new InputError(
      `A temporary file could not be written in ${tmpdir()} (${messageOf(error)}). Set TMPDIR to a folder with free space.`,
    );
  }
}
