import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export function send(response: ServerResponse, status: number, body: unknown) {
  response
    .writeHead(status, { "content-type": "application/json", "retry-after": "0" })
    .end(JSON.stringify(body));
}

export function reply(response: ServerResponse, content: string | null, finish_reason = "stop") {
  send(response, 200, {
    choices: [{ message: { content }, finish_reason }],
    usage: { prompt_tokens: 3, completion_tokens: 2 },
  });
}

/** A server on loopback. `answer` gets the question, and how many times it has been asked before. */
export async function serve(answer: (response: ServerResponse, question: string, before: number) => unknown) {
  const requests: { body: Record<string, never>; headers: IncomingHttpHeaders; question: string }[] = [];
  const server = createServer(async (request, response) => {
    const body = (await json(request)) as Record<string, never>;
    const question = (body.messages as { content: string }[]).at(-1)!.content;
    const before = requests.filter((earlier) => earlier.question === question).length;
    requests.push({ body, question, headers: request.headers });
    answer(response, question, before);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return {
    requests,
    options: { model: "m", endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1` },
  };
}
