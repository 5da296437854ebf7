import type { Architecture } from "../architectures/architecture.js";
import type { Checkpoint } from "../checkpoint/checkpoint.js";
import { readProcessorConfig } from "../checkpoint/processor-config.js";
import type { Message } from "../checkpoint/template.js";
import { InputError } from "../errors.js";
import { digestOf, digestOfFile } from "../formats/digest.js";
import { validate } from "../formats/schema.js";
import { counted } from "../progress.js";
import { withImages } from "../traces/prompt.js";
import { readPicture, UnreadableImage } from "../vision/picture.js";
import { type ImageProcessor, unknownSetting, withChanges } from "../vision/processor.js";
import type { ImageFile, ShownImage } from "./embedder.js";

/** Text with each image spelt out in its tokens, and those images in order. */
export interface Prompt {
  text: string;
  images: ShownImage[];
}

/** Writes prompts as a checkpoint's own processor would. `chat` and `alone` throw `UnreadableImage`. */
export interface Prompter {
  /** The processor's settings, for a checkpoint that sees. One that does not is shown no image. */
  processor?: ImageProcessor["settings"];
  /** `user` may hold placeholders for the images, which are paths. */
  chat(user: string, system: string | undefined, images: readonly string[]): Promise<Prompt>;
  /** An image with no chat template around it. */
  alone(image: string): Promise<Prompt>;
  /** An image of an earlier prompt, without reading it again. */
  show(file: ImageFile): ShownImage;
}

/** `changes` are the user's, to the processor's settings. */
export async function openPrompter(
  checkpoint: Checkpoint,
  { vision }: Architecture,
  changes: Record<string, unknown> = {},
): Promise<Prompter> {
  const { source, tokenizer, template } = checkpoint;
  if (!vision) {
    if (Object.keys(changes).length > 0)
      throw new InputError(`${source.name} reads only text, so it has no processor to set.`);
    const refuse = (): never => {
      throw new UnreadableImage("the checkpoint reads only text");
    };
    return {
      chat: (user, system) =>
        Promise.resolve({ text: template.render(withImages(user, []), system), images: [] }),
      alone: refuse,
      show: refuse,
    };
  }

  const config = withChanges(await readProcessorConfig(checkpoint), changes);
  const processor = validate(vision.processor, config, `The image processor of ${source.name}`);
  const unknown = unknownSetting(changes, processor.settings);
  if (unknown !== undefined) {
    throw new InputError(
      `The image processor of ${source.name} has no setting ${unknown}. docs/models.md lists those that it has.`,
    );
  }
  const [token, before = "", after = ""] = await tokenizer.decode(
    [vision.imageToken, ...(vision.brackets ?? [])].map((id) => [id]),
  );
  if (tokenizer.idOf(token) !== vision.imageToken) {
    throw new InputError(
      `The tokenizer of ${source.name} lacks the image token ${vision.imageToken} that its config.json names.`,
    );
  }
  const image = before + token + after;

  const opened = new Map<string, Promise<ImageFile>>();
  async function open(path: string): Promise<ImageFile> {
    // Decoded whole, so that a damaged file is found now and not hours into a run.
    const { height, width } = await readPicture(path);
    return {
      path,
      digest: digestOf([await digestOfFile(path), processor.settings]),
      size: { height, width },
    };
  }

  function show(file: ImageFile): ShownImage {
    return { ...file, layout: processor.layout(file.size), colours: processor.settings };
  }

  async function spellOut(text: string, paths: readonly string[]): Promise<Prompt> {
    const [first, ...rest] = text.split(token);
    if (rest.length < paths.length) {
      throw new InputError(
        `The chat template of ${template.origin ?? source.name} leaves images out of the prompt. Give another with --template.`,
      );
    }
    if (rest.length > paths.length) {
      throw new UnreadableImage(
        `the prompt holds the model's image token ${token} beyond its ${counted(paths.length, "image")}`,
      );
    }
    const images: ShownImage[] = [];
    for (const path of paths) {
      const opening = opened.get(path) ?? open(path);
      opened.set(path, opening);
      images.push(show(await opening));
    }
    return {
      text: first + images.map(({ layout }, index) => layout.text(token) + rest[index]).join(""),
      images,
    };
  }

  return {
    processor: processor.settings,
    chat(user, system, paths) {
      const parts = withImages(
        user,
        paths.map((path) => ({ path, image })),
      ) satisfies Message;
      return spellOut(
        template.render(parts, system),
        parts.flatMap((part) => (typeof part === "string" ? [] : part.path)),
      );
    },
    alone: (path) => spellOut(image, [path]),
    show,
  };
}
