import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { fileTypeFromBuffer } from "file-type";
import type {
  ChatCompletionContentPart,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import { withoutPlaceholders } from "../traces/prompt.js";
import { type Request, Unanswerable } from "./model.js";

export async function chatMessages({ system, user, images }: Request): Promise<ChatCompletionMessageParam[]> {
  const content =
    images.length === 0
      ? withoutPlaceholders(user)
      : interleave(user, await Promise.all(images.map(imagePart)));
  return [
    ...(system === undefined ? [] : [{ role: "system", content: system } as const]),
    { role: "user", content },
  ];
}

/** Each image goes where its placeholder is. Where they do not pair up, the images go first. */
function interleave(user: string, images: ChatCompletionContentPart[]): ChatCompletionContentPart[] {
  const pieces = user.split(/<image[ _]?(\d*)>/);
  const order = pieces
    .filter((_, index) => index % 2 === 1)
    .map((number, place) => (number ? Number(number) - 1 : place));
  if (order.toSorted((a, b) => a - b).join() !== [...images.keys()].join()) {
    return [...images, { type: "text", text: withoutPlaceholders(user) }];
  }
  return pieces.flatMap((text, index): ChatCompletionContentPart[] => {
    if (index % 2 === 1) return [images[order[index >> 1]]];
    return text.trim() === "" ? [] : [{ type: "text", text }];
  });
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
