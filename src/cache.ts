import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where Stepscope keeps what it can make again. */
export function cacheFolder(): string {
  const { STEPSCOPE_CACHE: own, XDG_CACHE_HOME: shared } = process.env;
  if (own) return resolve(own);
  return shared ? resolve(shared, "stepscope") : join(homedir(), ".cache", "stepscope");
}
