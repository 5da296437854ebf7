import { defineConfig } from "vitest/config";

const timeouts = { testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "offline",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{webgpu,downloads,sandbox,browser,slurm,trainers}/**"],
          ...timeouts,
        },
      },
      { test: { name: "sandbox", include: ["test/sandbox/*.test.ts"], ...timeouts } },
      { test: { name: "browser", include: ["test/browser/*.test.ts"], ...timeouts } },
      { test: { name: "trainers", include: ["test/trainers/*.test.ts"], testTimeout: 600_000 } },
      { test: { name: "slurm", include: ["test/slurm/*.test.ts"], ...timeouts } },
      { test: { name: "webgpu", include: ["test/webgpu/*.test.ts"], ...timeouts } },
      { test: { name: "downloads", include: ["test/downloads/*.test.ts"], ...timeouts } },
    ],
  },
});
