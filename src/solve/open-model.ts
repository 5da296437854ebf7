import { InputError } from "../errors.js";
import type { Progress } from "../progress.js";
import { openEndpoint } from "./endpoint.js";
import { openLocalModel } from "./local.js";
import type { LanguageModel } from "./model.js";
import type { GenerateSettings } from "./options.js";

export async function openModel(settings: GenerateSettings, progress: Progress): Promise<LanguageModel> {
  const { endpoint } = settings;
  return endpoint === undefined ? openLocalModel(settings, progress) : openEndpoint(endpoint, settings);
}

/** Servers give one name to different models, so what `out` has from `earlier` addresses is reused only on the user's word. */
export function checkEndpoint(
  out: string,
  earlier: Iterable<string | undefined>,
  { endpoint }: LanguageModel,
  isMoved = false,
): void {
  const others = [...earlier].filter((address) => address !== endpoint);
  if (others.length === 0 || isMoved) return;
  throw new InputError(
    `${out} has answers from ${others[0] ?? "a local model"}. ` +
      "If this endpoint serves the very same model, add --endpoint-moved; if not, choose another --out.",
  );
}
