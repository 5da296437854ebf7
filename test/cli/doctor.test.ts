import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { doctor, runPart, submit } from "../../src/index.js";
import { scratch } from "../support/files.js";

afterEach(() => vi.unstubAllEnvs());

test("doctor says how to get what is missing, and shows no token", async () => {
  const home = join(scratch(), "unmade");
  vi.stubEnv("PATH", scratch());
  vi.stubEnv("STEPSCOPE_PYTHON", "");
  vi.stubEnv("HF_HUB_CACHE", home);
  vi.stubEnv("HF_TOKEN", "hf_secret");
  const findings = Object.fromEntries((await doctor()).map((finding) => [finding.topic, finding]));
  expect(findings.Python).toMatchObject({ usable: false, text: expect.stringContaining("Install it") });
  expect(findings.Models.text).toMatch(/unmade, .* free; .*with a token/);
  expect(Object.keys(findings)).toEqual(expect.arrayContaining(["cuda", "webgpu", "Memory", "Sandbox"]));
  expect(JSON.stringify(findings)).not.toContain("hf_secret");
  expect(existsSync(home)).toBe(false);
});

test("a machine without Slurm, and a share of several stages, are the user's errors", async () => {
  vi.stubEnv("PATH", scratch());
  const study = "examples/demo.yaml";
  await expect(submit({ study })).rejects.toThrow(/squeue is not on the path/);
  await expect(runPart({ study, only: ["generate", "extract"], shard: "1/2" })).rejects.toThrow(/--only/);
});
