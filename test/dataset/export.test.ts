import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import sharp from "sharp";
import { expect, test } from "vitest";
import { exportDataset, type ExportDatasetOptions } from "../../src/dataset/export.js";
import { openStore } from "../../src/store/read.js";
import { extract } from "../../src/extract/extract.js";
import { fixture, scratch, writeLines } from "../support/files.js";
import { scripted } from "../support/scripted.js";

const RESPONSE = " Step 1: é😀\r\n\n";

async function exported(format: ExportDatasetOptions["format"], records: object[] | string, more = {}) {
  const data = typeof records === "string" ? records : writeLines(records);
  const result = await exportDataset({ data, format, out: scratch(), ...more });
  const rows = async (use: "sft" | "grpo") => {
    const { path } = result[use]!;
    return path.endsWith(".json")
      ? JSON.parse(readFileSync(path, "utf8"))
      : parquetReadObjects({ file: await asyncBufferFromFile(path), utf8: false });
  };
  return { ...result, rows };
}

/** A record whose second image, which is transparent, comes first in its text; and one without any. */
async function illustrated() {
  const images = [join(scratch(), "red.png"), join(scratch(), "clear.png")];
  for (const [index, background] of ["#ff0000ff", "#00000000"].entries())
    await sharp({ create: { width: 1, height: 1, channels: 4, background } }).toFile(images[index]);
  return [
    {
      id: "a",
      question: "Is <image2> like <image1>?",
      options: ["yes", "no"],
      images,
      answer: "B",
      response: RESPONSE,
    },
    {
      id: "b",
      messages: [
        { role: "system", content: "Be brief." },
        { role: "user", content: "Why?" },
        { role: "assistant", content: "So." },
      ],
      answer: "9731",
      solution: "the lemma",
    },
  ];
}

const colours = (images: (string | Uint8Array)[]) =>
  Promise.all(images.map(async (image) => (await sharp(image).raw().toBuffer()).toString("hex")));

test("LLaMA-Factory gets sharegpt with an image for each marker, as Stepscope would show it", async () => {
  const { rows, sft, files } = await exported("llamafactory", await illustrated());
  const [a, b] = await rows("sft");
  expect(a.messages).toEqual([
    { role: "user", content: "Is <image> like <image>?\n(A) yes\n(B) no" },
    { role: "assistant", content: RESPONSE },
  ]);
  const folder = dirname(sft!.path);
  expect(await colours(a.images.map((name: string) => join(folder, name)))).toEqual(["ffffff", "ff0000"]);
  expect(b).toMatchObject({
    messages: [{ role: "system" }, { content: "Why?" }, { content: "So." }],
    images: [],
  });
  expect(JSON.parse(readFileSync(join(folder, "dataset_info.json"), "utf8")).stepscope).toMatchObject({
    file_name: "sft.json",
    formatting: "sharegpt",
    columns: { messages: "messages", images: "images" },
    tags: { role_tag: "role", content_tag: "content", user_tag: "user", assistant_tag: "assistant" },
  });
  expect([files.length, files.every(existsSync), sft!.withImages]).toEqual([5, true, 1]);
});

test("TRL gets images in their places, and plain chats with no such column where there are none", async () => {
  const records = await illustrated();
  const [a] = await (await exported("trl", records)).rows("sft");
  expect(a.prompt[0].content.map(({ type, text }) => text ?? type)).toEqual([
    "Is ",
    "image",
    " like ",
    "image",
    "?\n(A) yes\n(B) no",
  ]);
  expect(a.completion).toEqual([{ role: "assistant", content: [{ type: "text", text: RESPONSE }] }]);
  expect(await colours(a.images.map(({ bytes }) => bytes))).toEqual(["ffffff", "ff0000"]);

  const question = "Is like?\n(A) yes\n(B) no";
  expect((await (await exported("trl", records, { images: false })).rows("grpo"))[0]).toEqual({
    id: "a",
    prompt: [{ role: "user", content: question }],
    question,
    options: ["yes", "no"],
    answer: "B",
    thinking: false,
  });
});

test("verl gets its columns, across row groups, with the reference only in reward_model", async () => {
  const many = Array.from({ length: 120 }, (_, index) => ({
    id: `n${index}`,
    question: `${index}?`,
    answer: index,
  }));
  const rows = await (
    await exported("verl", [...(await illustrated()), ...many], { thinking: true })
  ).rows("grpo");
  expect(rows[1]).toEqual({
    data_source: "stepscope",
    prompt: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "Why?" },
    ],
    ability: "math",
    reward_model: { style: "rule", ground_truth: "9731" },
    extra_info: { index: 1, id: "b", question: "Why?", options: [], thinking: true },
    images: [],
  });
  expect(await colours(rows[0].images.map(({ bytes }) => bytes))).toEqual(["ffffff", "ff0000"]);
  expect(rows.slice(2).map((row) => [row.extra_info.index - 2, row.reward_model.ground_truth])).toEqual(
    many.map(({ answer }) => [answer, String(answer)]),
  );
});

test("extract reads the same tokens from an export as from the records", async () => {
  const data = writeLines([
    { question: "Which? <image>", options: ["1", "2"], response: "Step 1: one." },
    {
      question: "Why?",
      response: "Step 1: so.",
      generation: { system: "Be brief.", user: "In steps: Why?" },
    },
  ]);
  async function tokens(file: string) {
    const out = scratch();
    await extract({
      model: fixture("checkpoints/qwen3"),
      data: file,
      out,
      sites: ["markers"],
      layers: 1,
      device: "cpu",
    });
    return (await openStore(out)).traces.map(({ ids }) => [...ids]);
  }
  const expected = await tokens(data);
  expect(expected).toHaveLength(2);
  expect(await tokens((await exported("llamafactory", data)).sft!.path)).toEqual(expected);
});

test("a prompt is the one that generate sent, but a policy is shown no earlier solution", async () => {
  const { solve, asked } = await scripted("It is \\boxed{42}.", "Right.", "Then \\boxed{42}.", "42");
  const { rows } = await exported("trl", (await solve("reflexion")).path);
  expect((await rows("sft"))[0].prompt[0].content).toBe(asked(2));
  expect((await rows("grpo"))[0].prompt[0].content).toBe(asked(0));

  const prompt = join(scratch(), "prompt.txt");
  writeFileSync(prompt, "Solve {this}:\r\n{question}\r\n");
  const own = await exported("verl", (await solve("cot", { prompt })).path, { prompt });
  expect((await own.rows("grpo"))[0].prompt[0].content).toBe(asked(3));
});

test("each record that is left out has its reason", async () => {
  const record = (id: string, more = {}) => ({
    id,
    question: `${id}?`,
    answer: "1",
    response: "So.",
    ...more,
  });
  const records = [
    record("fine"),
    record("again", { question: "fine?" }),
    record("unsolved", { response: " " }),
    record("open", { answer: undefined }),
    record("cut", { truncated: true }),
    record("lost", { images: ["lost.png"] }),
    record("torn", { response: "\ud83d" }),
    record("marker", { response: "See <image>." }),
  ];
  const reasons = ({ skipped }) => Object.fromEntries(skipped.map(({ trace, reason }) => [trace, reason]));
  const lost = expect.stringContaining("lost.png is missing");
  expect(reasons((await exported("llamafactory", records)).sft!)).toEqual({
    unsolved: "no response",
    cut: "the token limit cut its response off",
    lost,
    torn: expect.stringContaining("not Unicode"),
    marker: expect.stringContaining("<image>"),
  });
  expect(reasons((await exported("verl", records)).grpo!)).toEqual({
    again: "an earlier record has the same prompt",
    open: "no reference answer",
    lost,
  });
  await expect(exported("llamafactory", [records[2]])).rejects.toThrow(/No record .* no response/);
  await expect(exported("verl", records, { use: "sft" })).rejects.toThrow(/only for grpo/);
});

test("an export leaves no set of an earlier one, and overwrites no one else's file", async () => {
  const out = scratch();
  const { sft } = await exported("trl", [{ question: "Why?", answer: "1", response: "So." }], { out });
  await exported("trl", [{ question: "How?", answer: "1" }], { out });
  expect(existsSync(sft!.path)).toBe(false);
  for (const [format, name] of [
    ["trl", "sft.parquet"],
    ["llamafactory", "dataset_info.json"],
  ] as const) {
    writeFileSync(join(out, name), "mine");
    await expect(
      exported(format, [{ question: "How?", answer: "1", response: format === "trl" ? "" : "So." }], { out }),
    ).rejects.toThrow(name);
    expect(readFileSync(join(out, name), "utf8")).toBe("mine");
  }
});
