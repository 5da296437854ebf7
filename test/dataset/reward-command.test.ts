import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { silent } from "../../src/progress.js";
import { scratch } from "../support/files.js";
import { reply, serve } from "../support/server.js";
import { dual, marks } from "./responses.js";

test("reward serves a command for as long as it runs, and fails where that does", async () => {
  const { options } = await serve((response) => reply(response, marks(10, 5)));
  const beside = (...command: string[]) =>
    createProgram(silent).parseAsync(["reward", "--judge", `j@${options.endpoint}`, "--", ...command], {
      from: "user",
    });
  const file = join(scratch(), "reply.json");
  const body = JSON.stringify({ items: [{ question: "?", response: dual("4", "4", "4"), answer: 4 }] });
  const trainer = `const [file, body] = process.argv.slice(1), url = process.env.STEPSCOPE_REWARD_URL;
    fetch(url, { method: "POST", body }).then((reply) => reply.json())
      .then((reply) => fs.writeFileSync(file, JSON.stringify({ url, ...reply })));`;
  await beside(process.execPath, "-e", trainer, file, body);
  const { url, rewards } = JSON.parse(readFileSync(file, "utf8"));
  expect(rewards).toMatchObject([{ reward: 0.8 }]);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);

  await expect(beside(process.execPath, "-e", "process.exit(3)")).rejects.toThrow(/status 3/);
  await expect(beside(join(scratch(), "absent"))).rejects.toThrow(/cannot be started/);
});
