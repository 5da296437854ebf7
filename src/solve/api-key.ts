import { InputError } from "../errors.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** A provider's key goes only to that provider, or to this machine, unless the user names it for another host. */
export function apiKeyFor(
  endpoint: URL,
  named: string | undefined,
): { variable: string; key: string | undefined } {
  const variable = named ?? defaultVariable(endpoint);
  const key = process.env[variable]?.trim() || undefined;
  // The name is not repeated: it may be the key itself, given by mistake.
  if (named !== undefined && key === undefined)
    throw new InputError("The variable that --api-key-env names is not set.");
  return { variable, key };
}

function defaultVariable({ hostname, origin }: URL): string {
  if (hostname === "generativelanguage.googleapis.com") return "GEMINI_API_KEY";
  if (hostname === "api.openai.com") return "OPENAI_API_KEY";
  const base = process.env.OPENAI_BASE_URL ?? "";
  const takesOpenAiKey = LOOPBACK.test(hostname) || (URL.canParse(base) && new URL(base).origin === origin);
  return takesOpenAiKey && !process.env.STEPSCOPE_API_KEY ? "OPENAI_API_KEY" : "STEPSCOPE_API_KEY";
}
