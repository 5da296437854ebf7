import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, dirname, extname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import open from "open";
import { z } from "zod";
import { codeOf, InputError } from "../errors.js";
import { validate } from "../formats/schema.js";
import { type Progress, silent } from "../progress.js";
import { REPORT_FILE } from "../report/layout.js";

const viewOptionsSchema = z.strictObject({
  /** A folder that `analyze`, `run` or `evaluate` wrote, or the report in it. */
  folder: z.string().min(1),
  /** Whether to serve it on loopback. By default only where there is no desktop, or a port is given. */
  serve: z.boolean().optional(),
  /** By default any free one. */
  port: z.int().min(1).max(65535).optional(),
  /** Whether to start a browser, where there is a desktop. */
  open: z.boolean().default(true),
});

export type ViewOptions = z.input<typeof viewOptionsSchema>;

export interface Viewing {
  url: string;
  served: boolean;
  /** Stops the server, which otherwise keeps the process alive. */
  close: () => Promise<void>;
}

const LOOPBACK = "127.0.0.1";

const TYPES: Partial<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".csv": "text/csv; charset=utf-8",
  ".json": "application/json",
  ".jsonl": "text/plain; charset=utf-8",
  ".svg": "image/svg+xml",
  ".png": "image/png",
};

/** What a report links to: the tables beside it and its figures, but no store or hidden file. */
const LINKED = /^(figures\/)?[\w-][\w.-]*$/;

/** Opens a report in the browser. Where there is none, as over SSH, serves it to this machine alone. */
export async function view(options: ViewOptions, progress: Progress = silent): Promise<Viewing> {
  const settings = validate(viewOptionsSchema, options, "view");
  const folder = reportFolder(settings.folder);
  const desktop = hasDesktop();
  const viewing =
    (settings.serve ?? (settings.port !== undefined || !desktop))
      ? await serve(folder, settings.port, progress)
      : { url: pathToFileURL(join(folder, REPORT_FILE)).href, served: false, close: () => Promise.resolve() };
  if (settings.open && desktop) {
    await open(viewing.url).catch(() => {
      progress.note("No browser could be started. Open the address below in one.");
    });
  }
  return viewing;
}

function reportFolder(path: string): string {
  const isReport = basename(path) === REPORT_FILE && statSync(path, { throwIfNoEntry: false })?.isFile();
  const folder = resolve(isReport ? dirname(path) : path);
  if (!existsSync(join(folder, REPORT_FILE))) {
    throw new InputError(
      `${path} has no ${REPORT_FILE}. Give the folder that analyze, run or evaluate wrote.`,
    );
  }
  return folder;
}

function hasDesktop(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, SSH_CONNECTION } = process.env;
  if (SSH_CONNECTION) return false;
  return process.platform !== "linux" || [DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME].some(Boolean);
}

async function serve(folder: string, port: number | undefined, progress: Progress): Promise<Viewing> {
  // Other users of a shared machine can reach its loopback, and so can a web page; neither knows this.
  const secret = `/${randomBytes(16).toString("hex")}/`;
  const server = createServer(({ url = "" }, response) => {
    const [path] = url.split("?");
    void answer(response, folder, path.startsWith(secret) ? path.slice(secret.length) : "");
  });
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    if (codeOf(error) !== "EADDRINUSE" && codeOf(error) !== "EACCES") throw error;
    throw new InputError(
      `Port ${port ?? 0} is taken or not allowed. Choose another --port, or leave it out.`,
    );
  }
  const bound = (server.address() as AddressInfo).port;
  progress.note(
    `Serving on this machine only, until Ctrl-C. From another, first run: ssh -L ${bound}:${LOOPBACK}:${bound} THIS-MACHINE`,
  );
  return {
    url: `http://${LOOPBACK}:${bound}${secret}${REPORT_FILE}`,
    served: true,
    close: async () => {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

async function answer(response: ServerResponse, folder: string, name: string): Promise<void> {
  const type = LINKED.test(name) ? TYPES[extname(name)] : undefined;
  const content = type && (await readFile(join(folder, name)).catch(() => undefined));
  if (!content) response.writeHead(404).end();
  else
    response
      .writeHead(200, {
        "Content-Type": type,
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
      })
      .end(content);
}
