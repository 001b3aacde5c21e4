import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import type { AddressInfo } from "node:net";

/** Passes requests on to a server of the test's. Each waits for `before`, so a test can count them or step in. */
export async function startRelay(target: string) {
  const server = createServer(async (request, response) => {
    await relay.before();
    const { method, headers } = request;
    const onward = forward(target + request.url, { method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    request.pipe(onward.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const relay = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    before: (): unknown => undefined,
    stop: () => server.close().closeAllConnections(),
  };
  return relay;
}
