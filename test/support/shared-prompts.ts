import type { Device } from "../../src/graph/network.js";
import { Decoder } from "../../src/runner/decoder.js";
import type { Sequence } from "../../src/runner/embedder.js";
import { worstRowError } from "../../src/runner/proof.js";
import { fixture } from "./files.js";
import { openModel, readSequences } from "./parity.js";

/** How far logits are from those of a prompt read alone, where prompts begin alike and are read in turn. */
export async function errorOfSharedPrompts(name: string, device: Device) {
  const model = await openModel(fixture(name));
  const sequences = (await readSequences(model, fixture(`${name}/expected.safetensors`))).map(
    ({ sequence }) => sequence,
  );
  const { ids, images } = sequences[1];
  const prompts: Sequence[] = [
    { ids, images },
    { ids, images },
    { ids: [...ids.slice(0, -3), 5, 6, 7, 8, 9], images },
    { ids: ids.slice(0, -4), images },
    // The very same ids, for another picture.
    {
      ids,
      images: images.map((image) => ({ ...image, path: sequences[2].images[1].path, digest: "other" })),
    },
  ];
  async function logitsOf(own: Sequence[], where: Device) {
    const decoder = await Decoder.open(model, where);
    const first = [];
    for (const prompt of own) first.push(await decoder.admit(prompt, own.length));
    const second = await decoder.step(own.map(() => 3));
    await decoder.release();
    return first.map((logits, row) => Float32Array.of(...logits, ...second[row]));
  }
  const errors = [];
  for (const [row, actual] of (await logitsOf(prompts, device)).entries()) {
    const [alone] = await logitsOf([prompts[row]], "cpu");
    errors.push(worstRowError(actual, alone, alone.length / 2));
  }
  return Math.max(...errors);
}
