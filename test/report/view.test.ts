import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import open from "open";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { view } from "../../src/index.js";
import { packagePath } from "../../src/package.js";
import { scratch } from "../support/files.js";

vi.mock("open", () => ({ default: vi.fn(async () => undefined) }));
afterEach(() => {
  vi.unstubAllEnvs();
  vi.clearAllMocks();
});

function reportFolder() {
  const folder = join(scratch(), "a #report");
  for (const inner of ["figures", "stores"]) mkdirSync(join(folder, inner), { recursive: true });
  for (const name of [
    "report.html",
    "figures/a.vl.json",
    "stores/manifest.json",
    ".hidden.json",
    "../outside.json",
  ])
    writeFileSync(join(folder, name), name);
  return folder;
}

/** With the path as it is written, which `fetch` would tidy. */
function statusOf(port: string, path: string) {
  return new Promise((resolve) =>
    get({ host: "127.0.0.1", port, path }, (response) => resolve(response.resume().statusCode)),
  );
}

test("on a desktop the file itself is opened, and nothing is served", async () => {
  vi.stubEnv("DISPLAY", ":0").stubEnv("SSH_CONNECTION", "");
  const report = join(reportFolder(), "report.html");
  expect(await view({ folder: report })).toMatchObject({ served: false, url: pathToFileURL(report).href });
  expect(open).toHaveBeenCalledExactlyOnceWith(pathToFileURL(report).href);
});

test("over SSH it is served on loopback, under a secret path, with only what a report links to", async () => {
  vi.stubEnv("SSH_CONNECTION", "yes");
  const folder = reportFolder();
  const { url, close } = await view({ folder });
  onTestFinished(close);
  const { hostname, port, pathname } = new URL(url);
  expect(hostname).toBe("127.0.0.1");
  expect(open).not.toHaveBeenCalled();
  expect(await (await fetch(url)).text()).toBe("report.html");
  expect(await (await fetch(new URL("figures/a.vl.json", url))).text()).toBe("figures/a.vl.json");

  const secret = pathname.replace("report.html", "");
  const others = [
    "stores/manifest.json",
    ".hidden.json",
    "../outside.json",
    "figures/../../outside.json",
    "absent.csv",
  ];
  for (const path of ["/report.html", ...others.map((name) => secret + name)])
    expect(await statusOf(port, path), path).toBe(404);
  await expect(view({ folder, port: Number(port) })).rejects.toThrow(/is taken/);
});

test("the command prints the address, and names a folder that has no report", () => {
  const run = (...args: string[]) =>
    spawnSync(process.execPath, [packagePath("dist/cli.js"), "view", ...args], { encoding: "utf8" });
  const folder = reportFolder();
  expect(run(folder, "--no-open", "--no-serve")).toMatchObject({
    status: 0,
    stdout: `${pathToFileURL(join(folder, "report.html")).href}\n`,
  });
  expect(run(join(folder, "figures"))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("has no report.html"),
  });
});
