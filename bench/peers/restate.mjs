import { once } from "node:events";
import { createServer } from "node:http2";
import { createRequire } from "node:module";
import { httpClient } from "../speed/http.mjs";
import { freePorts, startProgram, startWorkerOf, waitFor } from "../speed/processes.mjs";
import { advance, STEPS } from "../speed/workload.mjs";

/** With `roles`, the first service calls the others. A call's result is journalled, so they need no `ctx.run`. */
function handlerOf(name, roles) {
  if (name !== STEPS[0]) return async (_ctx, item) => advance(item);
  return async (ctx, input) => {
    let item = input;
    for (const step of STEPS) {
      const isElsewhere = roles && step !== name;
      item = await (isElsewhere ? ctx.serviceClient({ name: step }).run(item) : ctx.run(step, () => advance(item)));
    }
    return item;
  };
}

export async function work({ name, port, roles }) {
  process.env.RESTATE_LOGGING = "ERROR";
  // The SDK expects Node 22.
  Promise.withResolvers ??= () => {
    const parts = {};
    parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
    return parts;
  };
  const restate = await import("@restatedev/restate-sdk");
  const service = restate.service({ name, handlers: { run: handlerOf(name, roles) } });
  const handler = restate.createEndpointHandler({ services: [service] });
  await once(createServer(handler).listen(port, "127.0.0.1"), "listening");
}

/** Three journalled steps, in one handler or in three services, with an idempotency key as Bureau's runs have. */
export async function start({ dir, roles }) {
  const [node, ingress, admin, ...ports] = await freePorts(6);
  const services = STEPS.slice(0, roles ? 3 : 1).map((name, at) => ({ name, port: ports[at], roles }));
  const binary = createRequire(import.meta.url).resolve(
    `@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`,
  );
  const server = startProgram(binary, [], {
    RESTATE_BASE_DIR: dir,
    RESTATE_BIND_ADDRESS: `127.0.0.1:${node}`,
    RESTATE_ADVERTISED_ADDRESS: `http://127.0.0.1:${node}`,
    RESTATE_INGRESS__BIND_ADDRESS: `127.0.0.1:${ingress}`,
    RESTATE_ADMIN__BIND_ADDRESS: `127.0.0.1:${admin}`,
    RESTATE_DISABLE_TELEMETRY: "true",
    RESTATE_ADMIN__DISABLE_WEB_UI: "true",
    RESTATE_DEFAULT_NUM_PARTITIONS: "2",
    RESTATE_LOG_FILTER: "error",
  });
  const workers = await Promise.all(services.map((service) => startWorkerOf(import.meta.url, service)));
  const { post, close } = httpClient();
  for (const { port } of services)
    await waitFor(async () => (await post(admin, "/deployments", { uri: `http://127.0.0.1:${port}` })).id);
  const run = (input) => post(ingress, `/${STEPS[0]}/run`, input, { "idempotency-key": input.id });
  await waitFor(async () => (await run({ id: crypto.randomUUID(), n: 0, pad: "" })).n === 3);
  return {
    setting: "its own log, which fsyncs each batch",
    run,
    async stop() {
      close();
      await Promise.all([...workers, server].map((each) => each.stop()));
    },
  };
}
