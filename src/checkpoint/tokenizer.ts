import { AddedToken, Tokenizer as NativeTokenizer } from "tokenizers";
import { InputError, messageOf } from "../errors.js";
import { readText } from "../text.js";
import { requiredFile, type Source } from "./source.js";
import { readTokenizerConfig } from "./tokenizer-config.js";

export interface Tokens {
  ids: number[];
  /** Each token's span in UTF-16 units. The byte tokens of one character share a span; an added BOS has none. */
  starts: number[];
  ends: number[];
}

/** Some tokenizers close every text with an end token, after which a model would start on something else. */
export function unclosed({ ids, ends }: Tokens): number[] {
  return ids.slice(0, ends.findLastIndex((end) => end > 0) + 1);
}

export interface Tokenizer {
  encode(text: string, addSpecialTokens: boolean): Promise<Tokens>;
  /** Special tokens are kept. */
  decode(sequences: number[][]): Promise<string[]>;
  idOf(token: string): number | null;
  /** Whether an id is one of SentencePiece's fallback bytes, such as `<0x0A>`. */
  isByte(id: number): boolean;
}

export async function openTokenizer(source: Source): Promise<Tokenizer> {
  const advice = "Write one with AutoTokenizer.from_pretrained(...).save_pretrained(...).";
  const path = await requiredFile(source, "tokenizer.json", advice);
  const json = await readText(path);
  let native: NativeTokenizer;
  try {
    native = NativeTokenizer.fromString(json);
  } catch (error) {
    throw new InputError(`${path} is not a valid tokenizer: ${messageOf(error)}`);
  }
  // A trainer's settings are often saved into tokenizer.json, and would cut or pad every trace.
  native.disableTruncation();
  native.disablePadding();

  // Some checkpoints list added tokens only in tokenizer_config.json.
  for (const [id, token] of Object.entries((await readTokenizerConfig(source)).added_tokens_decoder)) {
    const { content, special, lstrip, rstrip, normalized, single_word } = token;
    if (native.tokenToId(content) === null) {
      const options = { leftStrip: lstrip, rightStrip: rstrip, singleWord: single_word, normalized };
      native.addAddedTokens([new AddedToken(content, special, options)]);
    }
    if (native.tokenToId(content) !== Number(id)) {
      throw new InputError(
        `${source.name}: tokenizer.json and tokenizer_config.json disagree on the id of ${content}.`,
      );
    }
  }

  return {
    async encode(text, addSpecialTokens) {
      const encoding = await native.encode(text, null, { addSpecialTokens });
      const units = unitOffsets(text);
      const offsets = encoding.getOffsets();
      return {
        ids: encoding.getIds(),
        starts: offsets.map(([start]) => units[start]),
        ends: offsets.map(([, end]) => units[end]),
      };
    },
    decode: (sequences) => native.decodeBatch(sequences, false),
    idOf: (token) => native.tokenToId(token),
    isByte: (id) => /^<0x[0-9A-F]{2}>$/.test(native.idToToken(id) ?? ""),
  };
}

/** The tokenizer counts code points and JavaScript counts UTF-16 units: where each code point begins. */
function unitOffsets(text: string): number[] {
  const offsets = [0];
  for (const character of text) offsets.push(offsets[offsets.length - 1] + character.length);
  return offsets;
}
