import { gzipSync } from "node:zlib";
import { digestOf } from "../../formats/digest.js";
import { type Html, html } from "../html.js";
import type { BlockId } from "./format.js";

/** The page's data. Base64 cannot end a script element, whatever a trace says; and equal blocks are kept once. */
export class Blocks {
  readonly #texts = new Map<BlockId, string>();

  json(value: unknown, id?: BlockId): BlockId {
    return this.bytes(Buffer.from(JSON.stringify(value)), id);
  }

  bytes(content: Uint8Array, id?: BlockId): BlockId {
    return this.text(gzipSync(content).toString("base64"), id);
  }

  /** `text` must need no escaping. */
  text(text: string, id: BlockId = blockId(text)): BlockId {
    this.#texts.set(id, text);
    return id;
  }

  /** In bytes of the page. */
  get size(): number {
    return [...this.#texts.values()].reduce((sum, text) => sum + text.length + ELEMENT_BYTES, 0);
  }

  elements(): Html[] {
    // prettier-ignore
    return [...this.#texts].map(([id, text]) => html`<script type="text/plain" id="${id}">${text}</script>\n`);
  }
}

/** What a block's tags add to it. */
export const ELEMENT_BYTES = 64;

export function blockId(content: string): BlockId {
  return `b${digestOf(content).slice(0, 16)}`;
}
