import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { architectureOf } from "../../src/architectures/families.js";
import { readAdapterConfig } from "../../src/checkpoint/adapter-config.js";
import { readConfig } from "../../src/checkpoint/config.js";
import { openSource } from "../../src/checkpoint/source.js";
import { openTemplate } from "../../src/checkpoint/template.js";
import { finalAnswer, referenceAnswer } from "../../src/evaluate/final-answer.js";
import { findPaths } from "../../src/evaluate/paths.js";
import { sameAnswer } from "../../src/evaluate/same-answer.js";
import { FLOAT_BYTES, readFloats } from "../../src/formats/binary.js";
import { npyHeader, openNpy } from "../../src/formats/npy.js";
import { openSafetensors } from "../../src/formats/safetensors.js";
import { readReply } from "../../src/judge/replies.js";
import { silent } from "../../src/progress.js";
import { loadModel } from "../../src/runner/model.js";
import { parseShare, shareSchema } from "../../src/share.js";
import { Journal } from "../../src/solve/journal.js";
import { digestOfRebuilt } from "../../src/solve/edits.js";
import { chooseLayers, describeLayers, parseLayers } from "../../src/store/layers.js";
import { openStore } from "../../src/store/read.js";
import { userMessage, withImages } from "../../src/traces/prompt.js";
import { readTraces } from "../../src/traces/records.js";
import { findSections } from "../../src/traces/sections.js";
import { findSpans } from "../../src/traces/sites.js";
import { endsInThinking, fitThinking } from "../../src/traces/thinking.js";
import { fixture } from "../support/files.js";
import { scratch } from "../traces/scratch.js";
import type { Target } from "./fuzzing.js";

/** Tokens are written apart by bars. */
const words = (text: string) => text.split("|");

function saved(name: string, content: string | Buffer) {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

async function readRecords(name: string, text: string) {
  for (const trace of await readTraces(saved(name, text))) {
    assert.equal(typeof userMessage(trace), "string");
    withImages(trace.question, [{}]);
    JSON.stringify(trace);
  }
}

const JSON_TOKENS = words('{|}|[|]|"|\\|\\"|:|,|\n| |"a":|[]|{}|0|-|1.5|true|null|NaN|""');

const jsonRecords: Target = {
  samples: [
    '{"id": 7, "question": "Halve <image> 12.", "options": ["(A) 6", "(B) 2"], "response": ["Step 1: 6"], "answer": 6}\n{"problem": "?", "x": NaN}',
    '[{"messages": [{"role": "system", "content": "s"}, {"role": "user", "content": [{"type": "text", "text": "q"}, {"type": "image", "image": "file:///a.png"}]}, {"role": "assistant", "content": "r"}]}]',
    '{"Body": "b", "Question": "q", "choices": {"label": ["A"], "text": ["x"]}, "images": [{"path": "a.png"}], "generation": {"user": "u", "ids": [1]}}',
    '{"question": "q", "options": [{"letter": "A", "value": "x"}], "image": "[\'a.png\']", "conversations": null}',
  ],
  tokens: [
    ...JSON_TOKENS,
    ...words('<image>|<image1>|\'|\\\\\'|\\n|%|%2F|(A) |A.|"a",|Step 1|$|\\\\text|{"question":"q"}'),
  ],
  frames: [
    "@@",
    '{"question": "@@", "options": ["a"]}',
    '{"question": "q", "x": @@}',
    '{"question": "q", "options": "[@@"}',
    '{"question": "q", "options": [@@"a"]}',
    '{"question": "q", "id": "@@x", "response": ["@@"]}',
  ],
  parse: (text) => readRecords("a.jsonl", text),
};

const tables: Target = {
  samples: [
    'id,question,options,response,answer\n1,"Halve, please",' +
      `"['6', '2']","Step 1:\n""6""",6\n2,q,,r,007\n`,
    "sep=;\r\nTitle;;\r\nQuestion;Ground Truth;score\r\nq;1,5;0,25\r\n;;\r\nr;−2;1\r\n",
    `messages\tcorrect\n[{'role': 'user', 'content': 'q'}]\tTrue\n`,
  ],
  tokens: [...words(`,|;|\t|"|""|\n|\r\n| |'|\\'|\\|[|]|{|}|None|0|1,5|.0|e9|#|a|q,r\n|question`), "|"],
  frames: [
    "@@",
    "question,x\n@@",
    "question,@@\nq,1",
    'question,response\nq,"[@@"',
    "question;x\nq;1@@x\n",
    'question,options\nq,"@@"',
  ],
  parse: (text) => readRecords("a.csv", text),
};

const RESPONSES = [
  '<think>Step 1: hm</think>\n**Step 1:** Draw.\nstep_code:\n```python\nfor p in [1, 2]:\n    f(p, "a")  # Step 2\n```\n```output\n3\n```\n### Step 2\n> ~~~\n> x = {1: (2,)}\n> ~~~\nSo $\\boxed{\\frac{1}{2}}$.',
  '```json\n{"steps": [{"step": "Go \\u00e9", "step_code": "x = [1]\\nprint(\\"a\\")", "output": "1"}, {\'step\': \'b\', "code": ["y = 2"]}]}\n```',
  "<step>One</step><step_code>x = f(1)</step_code><output>1</output>\nReasoning:\nSo 4.\nProgram:\n```py\nprint(4)\nReview: The answer is (B) 4 cm. <answer>4</answer>",
];
const RESPONSE_TOKENS = words(
  'Step 1:|step|step_code|step_code:\n|<step>|</step>|<step |<code>|</code>|<output>|<think>|</think>|```|```python\n|\n```\n|~~~|`|\n|\n\n| |\t|*|**|#|> |- |_|$|\\|\\textbf{|{|}|[|]|(|)|"|\'|"""|"step":|"code":"|:|,|.|x|x = 1\n|f(|if a:|lambda:|1|😀|Program:\n|Reasoning:\n',
);

const responses: Target = {
  samples: RESPONSES,
  tokens: RESPONSE_TOKENS,
  frames: [
    "@@",
    "Step 1: @@ x",
    "Step 1: a\n```python\nx = @@1\n```",
    "step_code:\nf()\n@@",
    '{"step": "a", "step_code": "@@"}',
    "```\n@@",
  ],
  parse(text) {
    const { markers, codeTokens, passages, blocks } = findSpans(text, { codeSteps: "all" });
    const { sections } = findSections(text, blocks);
    for (const spans of [markers, codeTokens, passages, blocks, sections])
      assert(
        spans.every(
          ({ start, end }) => Number.isInteger(start) && start >= 0 && start < end && end <= text.length,
        ),
      );
    assert(markers.every(({ start }, index) => index === 0 || start >= markers[index - 1].start));
    fitThinking(`${text}<think>\n`, text);
    endsInThinking(text, text);
  },
};

const MATH_TOKENS = words(
  "\\boxed{|\\frac{|\\sqrt{|\\text{|\\left(|\\right)|\\pi|\\infty|\\pm|\\cup|\\begin{pmatrix}|\\\\|&|{|}|(|)|[|]|$|^|_|!|%|°|=|<|-|+|/|*|,|.|. |:|;|0|1|9|1,000|e|x|a | |\n|(A)|A|<1>|</1>| and | or | cm|one |The answer is |####|**",
);

const answerFinding: Target = {
  samples: [
    ...RESPONSES,
    "So x = 3.\nThe final answer is **1,250 dollars**.\n#### 1250",
    "(1) 5 cm\n(2) <2>10</2>\nOption C is wrong, so \\boxed{B}, \\boxed{2}",
  ],
  tokens: [...MATH_TOKENS, ...words("<answer>|<output>|```|```output\n|<think>|[asy]|Step 1")],
  frames: ["@@", "The answer is @@ x", "\\boxed{@@}"],
  parse(text) {
    for (const context of [{}, { options: ["1", "x"], truncated: true }, { parts: 2 }])
      finalAnswer(text, { ...context, code: [] });
    findPaths(text, { code: [] });
    referenceAnswer(text);
  },
};

const answerComparison: Target = {
  samples: [
    "\\frac{1}{2}",
    "x = 2\\sqrt{3} \\text{ cm}^2",
    "(-\\infty, 1] \\cup [2, 3)",
    "1,250.5\\%",
    "(B) 3:4",
    "\\{1, 2^{10}\\}",
    "<1>5</1><2>y = 2x + 1</2>",
    "\\begin{pmatrix}1 & 2\\\\3 & 4\\end{pmatrix}",
  ],
  tokens: MATH_TOKENS,
  frames: ["@@", "1@@1", "(@@x)"],
  parse(text) {
    sameAnswer(text, "2\\sqrt{3}");
    sameAnswer("(1, x + 2)", text, ["1", "2"]);
  },
};

const judgeReplies: Target = {
  samples: ['<think>{"score": 1}</think>```json\n{"reason": "\\frac{1}{2} \\"so\\"", "score": 3}\n```'],
  tokens: [...JSON_TOKENS, ...words('{"|<think>|</think>|\\u00')],
  frames: ["@@", '{"a": "@@', '{"a": @@}'],
  parse(text) {
    try {
      readReply(text, z.object({ score: z.number() }));
    } catch (error) {
      if (!String(error).includes("holds no JSON object")) throw error;
    }
  },
};

const NPY = "{'descr': '<f4', 'fortran_order': False, 'shape': (@@), }";

/** A whole file, or else a header, to which the right length is added. */
const npy: Target = {
  samples: [npyHeader([2, 3]).toString("latin1") + "\0".repeat(24), NPY.replace("@@", "2, 3")],
  tokens: words("(|)|,| |0|2|99999|'shape':|'shape': (|'descr': '|<f2|True|\x02|\xff"),
  frames: [NPY, "{@@"],
  parse(text) {
    const header = Buffer.from(text, "latin1");
    const start = Buffer.from("\x93NUMPY\x02\0\0\0\0\0", "latin1");
    start.writeUInt32LE(header.length, 8);
    const path = saved(
      "a.npy",
      text.startsWith("{") ? Buffer.concat([start, header, Buffer.alloc(24)]) : header,
    );
    const { type, shape, offset } = openNpy(path);
    readFloats(
      path,
      type,
      [offset],
      shape.reduce((a, b) => a * b, 1),
    );
  },
};

const TENSORS =
  '{"__metadata__": {"a": "b"}, "x": {"dtype": "F32", "shape": [2, 1], "data_offsets": [0, 8]}, "y": {"dtype": "BF16", "shape": [4], "data_offsets": [8, 16]}}';

const safetensors: Target = {
  samples: [TENSORS, `${String.fromCharCode(TENSORS.length)}\0\0\0\0\0\0\0${TENSORS}${"\0".repeat(16)}`],
  tokens: [...JSON_TOKENS, ...words("8|4294967296|F16|I8|0,|\xff")],
  frames: ["{@@", '{"x": {"dtype": "F32", "shape": [@@1], "data_offsets": [0, 4]}}'],
  parse(text) {
    const header = Buffer.from(text, "latin1");
    const start = Buffer.alloc(8);
    start.writeUInt32LE(header.length);
    const path = saved(
      "a.safetensors",
      text.startsWith("{") ? Buffer.concat([start, header, Buffer.alloc(16)]) : header,
    );
    for (const { type, offset, length } of openSafetensors(path).tensors.values())
      if (type) readFloats(path, type, [offset], length / FLOAT_BYTES[type]);
  },
};

/** A copy of one of the small checkpoints, with one file replaced. */
function checkpointWith(name: string, file: string) {
  const folder = join(scratch, `${name.replace("/", "-")}-${file}`);
  cpSync(fixture(name), folder, { recursive: true });
  return (text: string) => {
    writeFileSync(join(folder, file), text);
    return openSource(folder, silent);
  };
}

const compact = (path: string) => JSON.stringify(JSON.parse(readFileSync(fixture(path), "utf8")));

const withTokenizerConfig = checkpointWith("checkpoints/llama", "tokenizer_config.json");
const TEMPLATE =
  "{{ bos_token }}{% for m in messages %}{%- if m['role'] == 'user' and not loop.last %}<u>{% endif %}{{ m.content | trim }}{% endfor %}{{ strftime_now('%d %b') }}{# c #}";

const templates: Target = {
  samples: [
    {
      chat_template: TEMPLATE,
      bos_token: { content: "<s>" },
      added_tokens_decoder: { 1: { content: "<s>" } },
    },
    { chat_template: [{ name: "default", template: TEMPLATE }], eos_token: "</s>" },
  ].map((config) => JSON.stringify(config)),
  tokens: [...words("{{|}}|{%|%}|{#|#}|-|(|)|[|]|'|.| |\\n|x|1|+|if |not |for |messages|null"), "|"],
  frames: ['{"chat_template": "{{ messages[0].content }}@@"}', '{"chat_template": "{{ @@ }}"}'],
  async parse(text) {
    const source = await withTokenizerConfig(text);
    (
      await openTemplate({ sources: [source], vocabulary: source, multimodal: true }, undefined, silent)
    ).render("q", "s");
  },
};

const FAMILIES = [
  "checkpoints/llama3",
  "checkpoints/gemma3",
  "checkpoints/gpt2",
  "checkpoints/qwen3_5-text",
  "vision/qwen3_vl",
  "vision/llava_next",
  "vision/internvl",
  "vision/smolvlm",
];
const withConfig = FAMILIES.map((name) => checkpointWith(name, "config.json"));
const CONFIGS = FAMILIES.map((name) => compact(`${name}/config.json`));
const typeOf = (config: string) => JSON.parse(config).model_type;

const configs: Target = {
  samples: CONFIGS,
  tokens: words("0|1|7|00000000|-|.5|e9|e-9"),
  frames: ['{"model_type": "llama", "num_hidden_layers": 1@@}'],
  async parse(text) {
    const family = CONFIGS.findLastIndex((config) => text.includes(`"model_type":"${typeOf(config)}"`));
    const source = await withConfig[Math.max(family, 0)](text);
    await loadModel({ source }, architectureOf(await readConfig(source), source.name));
  },
};

const withAdapterConfig = checkpointWith("adapters/patterns", "adapter_config.json");
const adapterConfigs: Target = {
  samples: [compact("adapters/patterns/adapter_config.json")],
  tokens: [...JSON_TOKENS, ...words("(|*|^|.")],
  frames: ['{"peft_type": "LORA", "rank_pattern": {"@@": 2}}', '{"peft_type": "LORA", "r": @@}'],
  parse: async (text) => readAdapterConfig(await withAdapterConfig(text)),
};

const layerSpecs: Target = {
  samples: ["0,10,20-24", " 3 – 5 , 1"],
  tokens: words("0|1|24|,|-|–| |.|x"),
  frames: ["@@", "1@@x"],
  parse(text) {
    const layers = chooseLayers(text, [...Array(33).keys()], "The model");
    assert.deepEqual(parseLayers(describeLayers(layers)), layers);
  },
};

const shareSpecs: Target = {
  samples: ["3/8", "1/1"],
  tokens: words("0|1|9|/|-|.|e| "),
  frames: ["@@", "1/@@", "@@/8"],
  parse(text) {
    if (!shareSchema.safeParse(text).success) return;
    const { index, count } = parseShare(text);
    assert([index, count].every(Number.isSafeInteger) && index >= 1 && index <= count);
  },
};

const store = join(scratch, "store");
cpSync(fixture("format-1"), store, { recursive: true });
const manifests: Target = {
  samples: [compact("format-1/manifest.json")],
  tokens: JSON_TOKENS,
  frames: ["@@", '{"format": 1, "stepscope": "0", "shards": [@@1]}'],
  parse(text) {
    saved("store/manifest.json", text);
    return openStore(store);
  },
};

const SAVED =
  '{"id":"1","question":"q","response":"r","truncated":false,"generation":{"key":"k","calls":[{"key":"c","purpose":"p","user":"q","text":"r","truncated":false,"prompt_tokens":1,"completion_tokens":null}]}}';

const journals: Target = {
  samples: [SAVED, `\n${SAVED.slice(0, 30)}\n${SAVED}`],
  tokens: [...JSON_TOKENS, ...words('{"id":|"generation":')],
  frames: ["@@", '{"id":@@', `${SAVED}\n@@`],
  async parse(text) {
    saved("out.jsonl.journal", text);
    (await new Journal(join(scratch, "out.jsonl")).read()).forEach(digestOfRebuilt);
  },
};

export const TARGETS = {
  jsonRecords,
  tables,
  responses,
  answerFinding,
  answerComparison,
  judgeReplies,
  npy,
  safetensors,
  templates,
  configs,
  adapterConfigs,
  layerSpecs,
  shareSpecs,
  manifests,
  journals,
};
