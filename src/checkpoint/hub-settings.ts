import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { readText } from "../text.js";

export interface HubSettings {
  cache: string;
  offline: boolean;
  hubUrl: string;
  accessToken: string | undefined;
}

/** The environment variables of huggingface_hub, with its defaults. */
export async function hubSettings(): Promise<HubSettings> {
  const home = path("HF_HOME") ?? join(path("XDG_CACHE_HOME") ?? join(homedir(), ".cache"), "huggingface");
  const tokenFile = path("HF_TOKEN_PATH") ?? join(home, "token");
  const savedToken = existsSync(tokenFile) ? (await readText(tokenFile)).trim() : "";
  return {
    cache: path("HF_HUB_CACHE") ?? path("HUGGINGFACE_HUB_CACHE") ?? join(home, "hub"),
    offline: flag("HF_HUB_OFFLINE") || flag("TRANSFORMERS_OFFLINE"),
    hubUrl: text("HF_ENDPOINT")?.replace(/\/+$/, "") ?? "https://huggingface.co",
    accessToken: text("HF_TOKEN") ?? (savedToken || undefined),
  };
}

function text(name: string): string | undefined {
  const value = process.env[name]?.trim();
  return value === "" ? undefined : value;
}

function path(name: string): string | undefined {
  return text(name)?.replace(/^~(?=$|[/\\])/, homedir());
}

function flag(name: string): boolean {
  return /^(1|on|yes|true)$/i.test(text(name) ?? "");
}
