import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { fileTypeFromBuffer } from "file-type";
import type {
  ChatCompletionContentPart,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import { withImages, withoutPlaceholders } from "../traces/prompt.js";
import { type Request, Unanswerable } from "./model.js";

/** Chat servers have no common way to go on with an answer, so it is asked for in one more turn. */
const GO_ON =
  "Go on with your answer from exactly where it stops, and repeat none of it. " +
  "Any output block in it was added by the Python interpreter.";

export async function chatMessages({
  system,
  user,
  images,
  partial,
}: Request): Promise<ChatCompletionMessageParam[]> {
  const content =
    images.length === 0
      ? withoutPlaceholders(user)
      : withImages(user, await Promise.all(images.map(imagePart))).map((part) =>
          typeof part === "string" ? ({ type: "text", text: part } as const) : part,
        );
  return [
    ...(system === undefined ? [] : [{ role: "system", content: system } as const]),
    { role: "user", content },
    ...(partial === ""
      ? []
      : ([
          { role: "assistant", content: partial },
          { role: "user", content: GO_ON },
        ] as const)),
  ];
}

/** Only a file that really is an image is sent: a record can name any path. */
async function imagePart(path: string): Promise<ChatCompletionContentPart> {
  const bytes = await readFile(path).catch(() => {
    throw new Unanswerable(`the image ${basename(path)} is missing; --image-root names the images' folder`);
  });
  const type = (await fileTypeFromBuffer(bytes))?.mime;
  if (!type?.startsWith("image/")) throw new Unanswerable(`${basename(path)} is not an image`);
  return { type: "image_url", image_url: { url: `data:${type};base64,${bytes.toString("base64")}` } };
}
