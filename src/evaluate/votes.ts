/** A problem's samples, by their answers. */
export interface Votes {
  right: number;
  /** How many gave each of the different wrong answers. */
  wrong: number[];
  /** Samples without an answer, which have no vote. */
  blank: number;
}

export function sampleCount({ right, wrong, blank }: Votes): number {
  return wrong.reduce((a, b) => a + b, right + blank);
}

/** The chance that k samples, drawn without replacement, hold a right one: 1 − C(n − c, k) / C(n, k). */
export function passAtK(votes: Votes, k: number): number {
  const n = sampleCount(votes);
  let miss = 1;
  for (let drawn = 0; drawn < k; drawn++) miss *= Math.max(0, n - votes.right - drawn) / (n - drawn);
  return 1 - miss;
}

/**
 * For each k from 0 to `most`, the chance that the commonest answer of k samples is right, exactly over all subsets.
 * A tie with t wrong answers counts 1 / (t + 1).
 */
export function majorityAtK(votes: Votes, most: number): number[] {
  const won = Array<number>(most + 1).fill(0);
  const rightWays = binomials(votes.right, most);
  for (let lead = 1; lead < rightWays.length; lead++) {
    // The ways to draw the other samples with no wrong answer above `lead`: by ties with it, and then by size.
    let ways = [binomials(votes.blank, most - lead)];
    for (const count of votes.wrong) ways = withRival(ways, count, lead, most - lead);
    for (const [ties, bySize] of ways.entries()) {
      bySize.forEach((number, size) => (won[lead + size] += (rightWays[lead] * number) / (ties + 1)));
    }
  }
  return binomials(sampleCount(votes), most).map((subsets, k) => Math.min(1, won[k] / subsets));
}

function withRival(ways: number[][], count: number, lead: number, room: number): number[][] {
  const next: number[][] = [];
  for (const [taken, choices] of binomials(count, lead).entries()) {
    for (const [ties, bySize] of ways.entries()) {
      const row = ties + Number(taken === lead);
      if (row * lead > room) continue;
      next[row] ??= Array<number>(room + 1).fill(0);
      for (let size = 0; size < bySize.length && size + taken <= room; size++)
        next[row][size + taken] += bySize[size] * choices;
    }
  }
  return next;
}

/** C(n, 0) to C(n, min(n, most)). */
function binomials(n: number, most: number): number[] {
  const row = [1];
  for (let k = 1; k <= Math.min(n, most); k++) row.push((row[k - 1] * (n - k + 1)) / k);
  return row;
}
