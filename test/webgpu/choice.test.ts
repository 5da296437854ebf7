import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { readLayer } from "../../src/index.js";
import { packagePath } from "../../src/package.js";
import { chooseBackend } from "../../src/runner/devices.js";
import { extractionProof, worstRowError } from "../../src/runner/proof.js";
import * as vulkan from "../../src/runner/vulkan.js";
import { fixture, scratch } from "../support/files.js";
import { openModel } from "../support/parity.js";
import { extracted } from "../support/stores.js";

const onLavapipe = process.env.VK_ICD_FILENAMES?.includes("lvp_icd");

afterEach(() => vi.restoreAllMocks());

test("a store filled through WebGPU is the CPU's", async () => {
  const [gpu, cpu] = [await extracted({ device: "webgpu" }), await extracted()];
  expect(gpu.devices).toEqual(["webgpu"]);
  expect(worstRowError(readLayer(gpu, 3).data, readLayer(cpu, 3).data, 32)).toBeLessThan(1e-4);
});

test.runIf(onLavapipe)(
  "auto passes over a software driver, even where a GPU's device file exists",
  async () => {
    vi.spyOn(vulkan, "mayHaveGpu").mockReturnValue(true);
    const notes: string[] = [];
    const progress = { note: (message: string) => notes.push(message), task: () => () => {} };
    const backend = await chooseBackend(
      "auto",
      extractionProof(await openModel(fixture("checkpoints/llama")), [{ ids: [1, 2, 3], images: [] }]),
      progress,
    );
    expect(backend.device).toBe("cpu");
    expect(notes.join("\n")).toMatch(/only a software Vulkan driver/);
  },
);

test.runIf(onLavapipe).each(["webgpu", "cuda"])(
  "%s, asked for by name and missing, is the user's error",
  (device) => {
    const args = [
      "--model",
      fixture("checkpoints/llama"),
      "--data",
      fixture("traces.jsonl"),
      "--out",
      join(scratch(), "s"),
    ];
    const env = { ...process.env, VK_ICD_FILENAMES: join(scratch(), "none.json"), CUDA_VISIBLE_DEVICES: "" };
    const command = [packagePath("dist/cli.js"), "extract", ...args, "--device", device];
    const { status, stderr } = spawnSync(process.execPath, command, { env, encoding: "utf8" });
    expect(stderr).toContain(`error: The device ${device} is not available`);
    expect(status).toBe(2);
  },
);
