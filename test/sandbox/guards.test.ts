// Each guard has a control: the same code, which succeeds with a wider limit or outside the sandbox.
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test } from "vitest";
import { silent } from "../../src/progress.js";
import { openEnvironment } from "../../src/sandbox/environment.js";
import { scratch } from "../support/files.js";
import { runPlainly } from "./plain-python.js";
import { sharedSandbox } from "./shared-sandbox.js";

// Before any worker starts.
process.env.STEPSCOPE_TEST_VARIABLE = "the parent's";

const tight = sharedSandbox({ timeout: 2, memory: 512, output: 8, scratch: 2 });
const wide = sharedSandbox({ timeout: 60, memory: 2048, output: 1024, scratch: 32 });
const plain = async (source: string) => runPlainly(await openEnvironment(silent), source, scratch());

afterEach(async () => {
  expect(await tight("6 * 7"), "the next trace").toMatchObject([{ ok: true, value: "42" }]);
});

describe("time", () => {
  test("a slow block is stopped only by the shorter limit", async () => {
    const slow = "import time\nend = time.time() + 2.5\nwhile time.time() < end: pass";
    const [stopped, control] = await Promise.all([tight(slow), wide(slow)]);
    expect(stopped).toMatchObject([
      { ok: false, limit: "time", error: expect.stringContaining("--timeout") },
    ]);
    expect(control).toMatchObject([{ ok: true }]);
  });

  test("an endless loop is interrupted, and the trace keeps its names", async () => {
    expect(await tight("a = 1\nprint('before')\nwhile True: pass", "a")).toMatchObject([
      { limit: "time", stdout: "before\n" },
      { ok: true, value: "1" },
    ]);
  });

  test("a loop that ignores the interrupt is killed, and the earlier blocks are restored", async () => {
    const stubborn = "import signal\nsignal.signal(signal.SIGUSR1, signal.SIG_IGN)\nb = 2\nwhile True: pass";
    const first = "a = 1\nprint('once')\nopen('kept', 'a').write('x')";
    expect(await tight(first, stubborn, "a, open('kept').read(), 'b' in globals()")).toMatchObject([
      { ok: true },
      { limit: "time" },
      { ok: true, stdout: "", value: "(1, 'x', False)" },
    ]);
  });
});

describe("memory", () => {
  test("a large allocation is stopped only by the smaller limit", async () => {
    const large = "len(b'x' * 600 * 2**20)";
    expect(await tight(large)).toMatchObject([{ ok: false, limit: "memory" }]);
    expect(await wide(large)).toMatchObject([{ ok: true }]);
  });

  test("a hog gives its memory back to the later blocks", async () => {
    const hog = "held = []\nwhile True: held.append(bytes(2**20))";
    expect(await tight("a = 1", hog, "a + len(bytes(2**26))")).toMatchObject([
      { ok: true },
      { limit: "memory" },
      { value: String(1 + 2 ** 26) },
    ]);
  });

  test("the code cannot change its limit", async () => {
    const change = "import resource\nresource.setrlimit(resource.RLIMIT_AS, (-1, -1))";
    expect(await tight(change)).toMatchObject([{ ok: false }]);
    expect(await plain(change)).toMatchObject({ error: null });
  });
});

describe("output", () => {
  test("long output is stopped only by the smaller limit", async () => {
    const long = "print('x' * 100_000)";
    expect(await tight(long)).toMatchObject([{ limit: "output", stdout: "x".repeat(8192) }]);
    expect(await wide(long)).toMatchObject([{ ok: true, stdout: `${"x".repeat(100_000)}\n` }]);
  });

  test.each(["print('flood')", "os.write(2, b'flood')"])("an endless %s stays in its block", async (call) => {
    const [flood, after] = await tight(`import os\nwhile True: ${call}`, "print('after')");
    expect(flood.limit).toBe("output");
    expect(flood.stdout.length + flood.stderr.length).toBe(8192);
    expect(after).toMatchObject({ ok: true, stdout: "after\n", stderr: "" });
  });
});

describe("files", () => {
  test("a file outside the scratch folder cannot be read", async () => {
    const path = join(scratch(), "private.txt");
    writeFileSync(path, "private");
    const read = `print(open(${JSON.stringify(path)}).read())`;
    expect(await tight(read)).toMatchObject([{ ok: false, stdout: "" }]);
    expect((await plain(read)).stdout).toBe("private\n");
  });

  test("a file outside the scratch folder cannot be written", async () => {
    const path = join(scratch(), "written.txt");
    const write = `open(${JSON.stringify(path)}, "w").close()`;
    expect(await tight(write)).toMatchObject([{ ok: false }]);
    expect(existsSync(path)).toBe(false);
    await plain(write);
    expect(existsSync(path)).toBe(true);
  });

  test("only the scratch folder is writable", async () => {
    const writable = `import numpy, os, worker
folders = [".", "/", "/dev", os.path.dirname(os.__file__), *numpy.__path__, *worker.__path__]
[folder for folder in folders if os.access(folder, os.W_OK)]`;
    expect(await tight(writable)).toMatchObject([{ value: "['.']" }]);
  });

  test("the scratch folder is bounded in bytes and in files", async () => {
    const large = "for n in range(8): open(str(n), 'wb').write(bytes(2**20))";
    const many = (count: number) => `for n in range(${count}): open(f"empty{n}", 'w').close()`;
    expect(await tight(large, many(2000), many(500))).toMatchObject([
      { limit: "scratch" },
      { limit: "scratch" },
      { ok: true },
    ]);
    expect(await wide(large)).toMatchObject([{ ok: true }]);
  });
});

test("the parent's variables are not there", async () => {
  const read = "import os\nprint(os.environ['STEPSCOPE_TEST_VARIABLE'])";
  expect(await tight(read, "os.path.exists('/proc/self')")).toMatchObject([
    { error: "KeyError: 'STEPSCOPE_TEST_VARIABLE'" },
    { value: "False" },
  ]);
  expect((await plain(read)).stdout).toBe("the parent's\n");
});

test("a listener on loopback cannot be reached", async () => {
  let connections = 0;
  const server = createServer((socket) => socket.end(String(++connections))).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const connect = `import socket\nprint(socket.create_connection(("127.0.0.1", ${port})).recv(9))`;
  expect(await tight(connect)).toMatchObject([{ error: expect.stringContaining("PermissionError") }]);
  expect((await plain(connect)).stdout).toBe("b'1'\n");
});

test.each([
  "import os\nif os.fork() == 0: os._exit(0)",
  "import os, subprocess, sys\nsubprocess.run([sys.executable, '-c', ''])",
  "import threading\nthreading.Thread().start()",
])("no process or thread can be started: %j", async (start) => {
  expect(await tight(start)).toMatchObject([
    { error: expect.stringMatching(/PermissionError|start new thread/) },
  ]);
  expect(await plain(start)).toMatchObject({ error: null });
});

describe("between traces", () => {
  test("names, files and changes to libraries last only as long as their trace", async () => {
    const change = "import math\nname = 1\nmath.pi = 3\nopen('left', 'w').close()";
    const look = "import math, os\n'name' in globals(), math.pi == 3, os.listdir() != []";
    expect((await tight(change, look))[1].value).toBe("(True, True, True)");
    expect((await tight(look))[0].value).toBe("(False, False, False)");
  });

  test("a scratch folder that cannot be emptied is replaced", async () => {
    const lock = "import os\nos.mkdir('locked', 0o300)\nopen('locked/left', 'w').close()";
    expect(await tight(lock)).toMatchObject([{ ok: true }]);
    expect(await tight("import os\nos.listdir()")).toMatchObject([{ value: "[]" }]);
  });

  test("the supervisor cannot be signalled", async () => {
    const probe = "import os\nos.kill(os.getppid(), 0)";
    expect(await tight(probe)).toMatchObject([{ error: expect.stringContaining("PermissionError") }]);
    expect(await plain(probe)).toMatchObject({ error: null });
  });
});

describe("the control channel", () => {
  const forged = JSON.stringify({ value: "forged", error: null, outOfMemory: false, images: [] });

  test("a trace holds no descriptors but its own five", async () => {
    const count = `import os
def is_open(descriptor):
    try: return bool(os.fstat(descriptor))
    except OSError: return False
list(filter(is_open, range(1024)))`;
    expect(await tight(count)).toMatchObject([{ value: "[0, 1, 2, 3, 4]" }]);
  });

  test("a printed reply is only output", async () => {
    expect(await tight(`print('${forged}')`)).toMatchObject([{ stdout: `${forged}\n`, value: null }]);
  });

  test.each([`os.write(4, b'${forged}\\n')`, "os.close(4)", "while True: os.write(4, bytes(2**20))"])(
    "%s fails its own block and no other",
    async (line) => {
      expect(await tight("import os\na = 1", line, "a")).toMatchObject([
        { ok: true },
        { ok: false, value: null },
        { ok: true, value: "1" },
      ]);
    },
  );

  test("an image that is no PNG is refused", async () => {
    const replace = "import worker.figures\nworker.figures.Figures.take = lambda self: [b'<script>']";
    expect(await tight(replace)).toMatchObject([{ ok: false, images: [] }]);
  });
});
