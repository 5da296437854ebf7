// Prints the calibration table of docs/claims.md, and fails if a rule misses a target.
// Usage: tsx test/calibration/run.ts [RUNS] [PATTERN], where PATTERN picks scenarios by claim, kind or name.
import { faultsOf, ratesOf } from "./calibrate.js";
import { SCENARIOS } from "./scenarios.js";

const runs = Number(process.argv[2] ?? 200);
const pattern = new RegExp(process.argv[3] ?? "");
const chosen = SCENARIOS.filter(({ claim, kind, name }) => pattern.test(`${claim} ${kind} ${name}`));
if (!Number.isInteger(runs) || runs < 1 || chosen.length === 0)
  throw new Error("Give a whole number of runs, and a pattern that some scenario matches.");

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

console.log("| Claim | Planted | Paper | Controlled | Contradicted | Untestable | Worst part |");
console.log("|---|---|---|---|---|---|---|");
for (const scenario of chosen) {
  const { claim, kind, name } = scenario;
  const rates = await ratesOf(scenario, runs);
  const shares = [rates.paper, rates.controlled, rates.contradicted, rates.untestable].map(percent);
  const worst = rates.worstPart ? percent(rates.worstPart.rate) : "";
  console.log(`| \`${claim}\` | ${kind}: ${name} | ${shares.join(" | ")} | ${worst} |`);
  for (const fault of faultsOf(scenario, rates, runs)) {
    console.error(`Miscalibrated in ${claim}, ${name}: ${fault}.`);
    process.exitCode = 1;
  }
}
console.log(`\n${runs} runs each, in ${Math.round(process.cpuUsage().user / 1e6)} s of CPU time.`);
