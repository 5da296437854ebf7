import { type Content, jsonText } from "../formats/writing.js";
import { userMessage } from "../traces/prompt.js";
import { type Example, imageFile, imagesOf, pngFiles, pngOf, type Use } from "./examples.js";
import { parquet, type ParquetColumns } from "./parquet.js";

export const FORMATS = ["llamafactory", "trl", "verl"] as const;
export type Format = (typeof FORMATS)[number];

/** The dataset's name in LLaMA-Factory's `dataset_info.json`, and verl's `data_source`. */
const DATASET_NAME = "stepscope";

/** How one trainer wants the examples of one use. */
export interface Layout {
  use: Use;
  /** The file that holds them. */
  name: string;
  /** Text that the trainer would take for a placeholder. */
  reserved?: RegExp;
  content(examples: readonly Example[]): Content;
  /** The files that it refers to, or that refer to it. */
  companions?(examples: readonly Example[]): Record<string, Content>;
}

const MEDIA = /<(?:image|video|audio)>/;
const PLAIN_CHAT = [{ role: "text", content: "text" }] as const;
const PARTED_CHAT = [{ role: "text", content: [{ type: "text", text: "text" }] }] as const;
const ROWS_IN_GROUP = 100;

type Turn = [role: string, content: Example["user"]];

function promptOf({ system, user }: Example): Turn[] {
  return system === undefined
    ? [["user", user]]
    : [
        ["system", [system]],
        ["user", user],
      ];
}

const replyOf = ({ trace }: Example): Turn[] => [["assistant", [trace.response ?? ""]]];

function plainChat(turns: Turn[]): object[] {
  return turns.map(([role, parts]) => ({
    role,
    content: parts.map((part) => (typeof part === "string" ? part : "<image>")).join(""),
  }));
}

/** TRL puts all images before a plain text, so a chat that has some is given in parts. */
function partedChat(turns: Turn[]): object[] {
  return turns.map(([role, parts]) => ({
    role,
    content: parts.map((part) =>
      typeof part === "string" ? { type: "text", text: part } : { type: "image" },
    ),
  }));
}

/** Trainers take a dataset with a column of images for a vision-language model's, even where it is empty. */
const hasImages = (examples: readonly Example[]): boolean =>
  examples.some((each) => imagesOf(each).length > 0);

/** With the images inside it, marked so that Hugging Face's `datasets` decodes them. */
function table(
  examples: readonly Example[],
  columns: ParquetColumns,
  rowOf: (example: Example, index: number) => object,
): Content {
  async function* batches(): AsyncIterable<Record<string, unknown>[]> {
    for (let start = 0; start < examples.length; start += ROWS_IN_GROUP) {
      const rows: Record<string, unknown>[] = [];
      for (const [offset, example] of examples.slice(start, start + ROWS_IN_GROUP).entries()) {
        const images = await Promise.all(
          imagesOf(example).map(async (image) => ({ bytes: await pngOf(image) })),
        );
        rows.push({ ...rowOf(example, start + offset), images });
      }
      yield rows;
    }
  }
  if (!hasImages(examples)) return parquet(columns, batches());
  const huggingface = JSON.stringify({ info: { features: { images: [{ _type: "Image" }] } } });
  return parquet({ ...columns, images: [{ bytes: "bytes", path: "text" }] }, batches(), { huggingface });
}

const llamaFactory: Layout = {
  use: "sft",
  name: "sft.json",
  reserved: MEDIA,
  // An array, since `datasets` takes the types of JSON Lines from their first part, which may have no image.
  *content(examples) {
    const withImages = hasImages(examples);
    for (const [index, example] of examples.entries()) {
      const messages = plainChat([...promptOf(example), ...replyOf(example)]);
      const images = withImages ? imagesOf(example).map((image) => imageFile(image)) : undefined;
      yield `${index === 0 ? "[" : ","}\n${JSON.stringify({ id: example.trace.trace, messages, images })}`;
    }
    yield "\n]\n";
  },
  companions(examples) {
    const entry = {
      file_name: this.name,
      formatting: "sharegpt",
      columns: { messages: "messages", ...(hasImages(examples) && { images: "images" }) },
      tags: {
        role_tag: "role",
        content_tag: "content",
        user_tag: "user",
        assistant_tag: "assistant",
        system_tag: "system",
      },
    };
    return {
      ...pngFiles(examples.flatMap(imagesOf)),
      "dataset_info.json": jsonText({ [DATASET_NAME]: entry }),
    };
  },
};

function trlChat(examples: readonly Example[]): [ParquetColumns[string], (turns: Turn[]) => object[]] {
  return hasImages(examples) ? [PARTED_CHAT, partedChat] : [PLAIN_CHAT, plainChat];
}

/** Prompt and completion apart, for which TRL takes the loss on the completion alone. */
const trlSft: Layout = {
  use: "sft",
  name: "sft.parquet",
  content(examples) {
    const [type, chat] = trlChat(examples);
    return table(examples, { id: "text", prompt: type, completion: type }, (example) => ({
      id: example.trace.trace,
      prompt: chat(promptOf(example)),
      completion: chat(replyOf(example)),
    }));
  },
};

const REWARD_COLUMNS = { question: "text", options: ["text"], answer: "text", thinking: "boolean" } as const;

/** What the reward needs beside a response. The shims send it on under the same names. */
export function rewardColumns({ trace, thinking }: Example): Record<keyof typeof REWARD_COLUMNS, unknown> {
  return { question: userMessage(trace), options: trace.options, answer: trace.answer, thinking };
}

/** TRL hands every other column to the reward function. */
const trlGrpo: Layout = {
  use: "grpo",
  name: "grpo.parquet",
  content(examples) {
    const [type, chat] = trlChat(examples);
    return table(examples, { id: "text", prompt: type, ...REWARD_COLUMNS }, (example) => ({
      id: example.trace.trace,
      prompt: chat(promptOf(example)),
      ...rewardColumns(example),
    }));
  },
};

/** verl's reward function is not given the prompt, so the question is in `extra_info` too. */
const verl: Layout = {
  use: "grpo",
  name: "verl.parquet",
  reserved: MEDIA,
  content(examples) {
    const { answer: reference, ...others } = REWARD_COLUMNS;
    const columns = {
      data_source: "text",
      prompt: PLAIN_CHAT,
      ability: "text",
      reward_model: { style: "text", ground_truth: reference },
      extra_info: { index: "integer", id: "text", ...others },
    } as const;
    return table(examples, columns, (example, index) => {
      const { answer, ...rest } = rewardColumns(example);
      return {
        data_source: DATASET_NAME,
        prompt: plainChat(promptOf(example)),
        ability: "math",
        reward_model: { style: "rule", ground_truth: answer },
        extra_info: { index, id: example.trace.trace, ...rest },
      };
    });
  },
};

export const LAYOUTS: Record<Format, Layout[]> = {
  llamafactory: [llamaFactory],
  trl: [trlSft, trlGrpo],
  verl: [verl],
};
