import { expect, test } from "vitest";
import { faultsOf, ratesOf } from "./calibrate.js";
import { SCENARIOS } from "./scenarios.js";

/** The first of the runs that run.ts makes. */
const RUNS = 4;

test.each(SCENARIOS)("$claim, $kind: $name", async (scenario) => {
  expect(faultsOf(scenario, await ratesOf(scenario, RUNS), RUNS)).toEqual([]);
});
