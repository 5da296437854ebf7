// Checkpoints of real shapes with random weights, which time as the real ones do and need no download.
import { join } from "node:path";
import { architectureOf } from "../src/architectures/families.js";
import { encodeSafetensors } from "../src/formats/safetensors.js";
import { jsonText, writeWhole } from "../src/formats/writing.js";
import { Network } from "../src/graph/network.js";
import { sizeOf } from "../src/runner/cache.js";
import { normalSource, sampleText } from "./inputs.js";

const qwen3 = { model_type: "qwen3", vocab_size: 151_936, num_key_value_heads: 8, head_dim: 128 };

export const SHAPES = {
  tiny: {
    ...qwen3,
    vocab_size: 4096,
    hidden_size: 128,
    intermediate_size: 128,
    num_hidden_layers: 2,
    num_attention_heads: 1,
    num_key_value_heads: 1,
  },
  "SmolLM2-135M": {
    model_type: "llama",
    vocab_size: 49_152,
    hidden_size: 576,
    intermediate_size: 1536,
    num_hidden_layers: 30,
    num_attention_heads: 9,
    num_key_value_heads: 3,
    tie_word_embeddings: true,
  },
  "Qwen3-1.7B": {
    ...qwen3,
    hidden_size: 2048,
    intermediate_size: 6144,
    num_hidden_layers: 28,
    num_attention_heads: 16,
    tie_word_embeddings: true,
  },
  "Qwen3-8B": {
    ...qwen3,
    hidden_size: 4096,
    intermediate_size: 12_288,
    num_hidden_layers: 36,
    num_attention_heads: 32,
  },
};

export async function writeRandomCheckpoint(folder: string, shape: keyof typeof SHAPES): Promise<string> {
  const config = { ...SHAPES[shape], max_position_embeddings: 8192, dtype: "bfloat16" };
  const architecture = architectureOf(config, shape);
  const { vocabulary, hidden, blocks, tiedHead } = architecture;
  const shapes = new Map([["model.embed_tokens.weight", [vocabulary, hidden]]]);
  if (!tiedHead) shapes.set("lm_head.weight", [vocabulary, hidden]);
  const net = new Network({ device: "cpu", attention: "plain" }, (name, dims) => {
    shapes.set(`model.${name}`, dims);
    return { stored: { type: "bfloat16", shape: dims, path: ".", offset: 0, length: 0 } };
  });
  for (let index = 0; index < blocks; index++) architecture.block(net, "x", index);
  architecture.finalNorm(net, "x");

  // Drawing billions of values would take longer than the benchmark, so a prime number of them goes round.
  const normal = normalSource();
  const pool = Uint16Array.from(
    new Uint32Array(Float32Array.from({ length: 4_194_301 }, () => 0.02 * normal()).buffer),
    (bits) => bits >>> 16,
  );
  const ONE = 0x3f80;
  const files: Record<string, string> = {};
  for (const [index, [name, dims]] of [...shapes].entries()) {
    const data = new Uint16Array(sizeOf(dims)).fill(ONE);
    for (let done = 0, start = 997 * index; dims.length > 1 && done < data.length; start = 0) {
      const part = pool.subarray(start, start + data.length - done);
      data.set(part, done);
      done += part.length;
    }
    files[name] = `model-${index}.safetensors`;
    await writeWhole(
      join(folder, files[name]),
      encodeSafetensors([{ name, shape: dims, data }], { format: "pt" }),
    );
  }

  // One token in forty ends an answer, so that answers differ in length.
  const ends = Array.from({ length: Math.floor(vocabulary / 40) }, (_, index) => vocabulary - 1 - index);
  const others = {
    "config.json": config,
    "generation_config.json": { eos_token_id: ends, pad_token_id: ends[0] },
    "model.safetensors.index.json": { metadata: {}, weight_map: files },
    "tokenizer.json": wordTokenizer(vocabulary),
    "tokenizer_config.json": {
      chat_template: "Question: {{ messages[-1].content }} Answer:",
      pad_token: `<${ends[0]}>`,
    },
  };
  for (const [name, value] of Object.entries(others)) await writeWhole(join(folder, name), jsonText(value));
  return folder;
}

/** Cuts the sample traces into about as many tokens as SmolLM2's tokenizer does. */
function wordTokenizer(size: number): object {
  const pattern = String.raw` ?[A-Za-z]+|\d|\n| ?[^\sA-Za-z\d]{1,2}|\s`;
  const words = [
    ...new Set(["<0>", ...(`Question: Answer: ${sampleText()}`.match(new RegExp(pattern, "gu")) ?? [])]),
  ];
  const vocab = Object.fromEntries(Array.from({ length: size }, (_, id) => [words[id] ?? `<${id}>`, id]));
  return {
    version: "1.0",
    added_tokens: [],
    pre_tokenizer: { type: "Split", pattern: { Regex: pattern }, behavior: "Isolated", invert: false },
    decoder: { type: "Fuse" },
    model: { type: "WordLevel", vocab, unk_token: "<0>" },
  };
}
