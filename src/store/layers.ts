import { z } from "zod";
import { InputError } from "../errors.js";

/** Layer numbers, or a text such as "0,10,20-24". */
export const layerChoiceSchema = z.union([
  z.string(),
  z.number(),
  z.array(z.union([z.string(), z.number()])),
]);
export type LayerChoice = z.output<typeof layerChoiceSchema>;

/** The numbers in the order given. */
export function parseLayers(choice: LayerChoice): number[] {
  const text = [choice].flat().join(",");
  return text.split(",").flatMap((part) => {
    const match = /^\s*(\d{1,4})\s*(?:[-–]\s*(\d{1,4})\s*)?$/.exec(part);
    const [first, last] = [Number(match?.[1]), Number(match?.[2] ?? match?.[1])];
    if (!(first <= last)) throw new InputError(`"${text}" is not a list of layers such as 0,10,20-24.`);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

/** The chosen layers in ascending order, each of which must be among the `available` ones of `owner`. */
export function chooseLayers(choice: LayerChoice, available: readonly number[], owner: string): number[] {
  const layers = [...new Set(parseLayers(choice))].sort((a, b) => a - b);
  const absent = layers.find((layer) => !available.includes(layer));
  if (absent !== undefined) {
    throw new InputError(`${owner} has no layer ${absent}. Its layers are ${describeLayers(available)}.`);
  }
  return layers;
}

/** Ascending numbers in the form that `parseLayers` reads. */
export function describeLayers(layers: readonly number[]): string {
  const firsts = layers.filter((layer, index) => layers[index - 1] !== layer - 1);
  const lasts = layers.filter((layer, index) => layers[index + 1] !== layer + 1);
  return firsts
    .map((first, index) => (first === lasts[index] ? first : `${first}-${lasts[index]}`))
    .join(", ");
}
