import { closestMatch } from "leven";

/** " (did you mean …?)", or nothing where no known name is near. Case, `-` and `_` count for nothing. */
export function suggestion(written: string, known: readonly string[]): string {
  const plain = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, "");
  const names = known.map(plain);
  const maxDistance = Math.min(3, Math.ceil(plain(written).length / 3));
  const nearest = closestMatch(plain(written), names, { maxDistance });
  return nearest === undefined ? "" : ` (did you mean ${known[names.indexOf(nearest)]}?)`;
}
