import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer, json } from "node:stream/consumers";
import PostalMime, { type Email } from "postal-mime";
import { SMTPServer } from "smtp-server";
import type { TestContext } from "vitest";

type Cleanup = TestContext["onTestFinished"];

/** A stand-in for a webhook's receiver. Replace `answer` to make it fail. */
export async function startWebhook<Body>(cleanup: Cleanup) {
  const hook = {
    url: "",
    requests: [] as { body: Body; headers: IncomingHttpHeaders }[],
    answer: (response: ServerResponse): unknown => response.end('{"errcode":0,"errmsg":"ok"}'),
  };
  const server = createServer(async (request, response) => {
    hook.requests.push({ body: (await json(request)) as Body, headers: request.headers });
    hook.answer(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanup(() => server.close().closeAllConnections());
  hook.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/send?key=hunter2`;
  return hook;
}

/** A real SMTP server that wants a password, and offers no TLS. */
export async function startMailServer(cleanup: Cleanup, host = "127.0.0.1") {
  const box = {
    url: "",
    state: "up" as "up" | "busy" | "silent",
    connections: 0,
    mails: [] as (Email & { recipients: string[] })[],
  };
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onConnect(_, accept) {
      box.connections++;
      if (box.state === "up") accept();
      if (box.state === "busy") accept(Object.assign(new Error("busy"), { responseCode: 421 }));
    },
    onAuth: ({ password }, _, done) =>
      password === "hunter2@" ? done(null, { user: "bureau" }) : done(new Error("no")),
    onRcptTo: ({ address }, _, done) => done(address.startsWith("gone@") ? new Error("no such user") : undefined),
    async onData(stream, { envelope }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      box.mails.push({ ...(await PostalMime.parse(await buffer(stream))), recipients });
      done();
    },
  });
  server.on("error", () => {});
  await once(server.listen(0, host), "listening");
  cleanup(() => new Promise<void>((resolve) => server.close(resolve)));
  box.url = `smtp://bureau:hunter2%40@${host}:${(server.server.address() as AddressInfo).port}`;
  return box;
}
