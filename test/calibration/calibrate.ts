import type { Claim } from "../../src/analysis/claims/claim.js";
import type { Scenario } from "./scenarios.js";
import { analyzeInMemory } from "./synthetic.js";

/** Shares of the runs. */
export interface Rates {
  paper: number;
  controlled: number;
  contradicted: number;
  untestable: number;
  /** The part that was most often supported among those with no true effect. */
  worstPart: { name: string; rate: number } | undefined;
}

export async function ratesOf({ claim, name, stores, nullParts }: Scenario, runs: number): Promise<Rates> {
  const claims: Claim[] = [];
  for (let seed = 0; seed < runs; seed++) {
    const analysis = await analyzeInMemory(stores(`${claim} ${name} ${seed}`), { only: ["claims"], seed });
    claims.push(analysis.claims.findLast(({ id }) => id === claim)!);
  }
  const share = (holds: (claim: Claim) => boolean) => claims.filter(holds).length / runs;
  const nulls = claims[0].parts.flatMap(({ name }, index) =>
    nullParts.test(name) ? [{ name, rate: share(({ parts }) => parts[index].verdict === "supported") }] : [],
  );
  return {
    paper: share(({ paper }) => paper === "supported"),
    controlled: share(({ controlled }) => controlled === "supported"),
    contradicted: share(({ controlled }) => controlled === "contradicted"),
    untestable: share(({ controlled }) => controlled === "untestable"),
    worstPart: nulls.toSorted((a, b) => b.rate - a.rate).at(0),
  };
}

const [FALSE_SUPPORT, POWER] = [0.05, 0.9];

/** Each way in which the rates miss their targets. A false rate may be two standard errors over its own. */
export function faultsOf({ kind }: Scenario, rates: Rates, runs: number): string[] {
  const most = FALSE_SUPPORT + 2 * Math.sqrt((FALSE_SUPPORT * (1 - FALSE_SUPPORT)) / runs);
  const { paper, controlled, contradicted, untestable, worstPart } = rates;
  const checks: [string, boolean][] = [
    ["the paper's measure", kind === "no effect" ? paper <= most : paper >= POWER],
    ["the verdict under controls", kind === "effect" ? controlled >= POWER : controlled <= most],
    [`the part ${worstPart?.name}`, (worstPart?.rate ?? 0) <= most],
    ["false contradictions", kind === "confound" || contradicted <= most],
    // Or a control that never ran would seem to have held.
    ["untestable runs", untestable <= 1 - POWER],
  ];
  return checks.flatMap(([name, met]) => (met ? [] : [name]));
}
