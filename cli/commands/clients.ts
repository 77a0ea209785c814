import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { ClientSecrets } from "../../contracts/api/clients.js";
import { keysIn } from "../../deploy/dev/dev-file.js";
import type { ClientRecord } from "../../engine/control.js";
import { examples, json } from "../arguments.js";
import { forEachOf } from "../bulk.js";
import { connect, isRemote, readDevFile } from "../connection.js";
import { dataDirOf } from "../environment.js";
import { globalsOf, print, table } from "../output.js";

type Issued = ClientSecrets & { name: string };

/** A local system also keeps the secrets, so that `--as` works for the client. */
async function handOver(command: Command, issued: Issued): Promise<void> {
  const { name, token, natsSeed } = issued;
  print(
    command,
    issued,
    () =>
      `Client ${name}. Keep these now, as the gateway stores neither.\n  token     ${token}\n  natsSeed  ${natsSeed}`,
  );
  const options = globalsOf(command);
  if (isRemote(options)) return;
  const { Keyring } = await import("../../deploy/keyring.js");
  new Keyring(keysIn(dataDirOf(options))).saveClient(name, issued);
  for (let tries = 0; tries < 100 && readDevFile(options).clients[name]?.token !== token; tries++) await sleep(50);
}

async function list(_options: object, command: Command): Promise<void> {
  const { clients } = await connect(command).get<{ clients: ClientRecord[] }>("/v1/clients");
  const rows = clients.map(({ name, role, revoked, attributes }) => [
    name,
    role,
    revoked ? "revoked" : "active",
    JSON.stringify(attributes),
  ]);
  print(command, { clients }, () => table(["CLIENT", "ROLE", "STATE", "ATTRIBUTES"], rows));
}

function pathOf(name: string, action: string): string {
  return `/v1/clients/${encodeURIComponent(name)}/${action}`;
}

export function register(program: Command): void {
  const clients = program
    .command("clients")
    .description("Add, rotate and revoke tokens and NATS keys")
    .addHelpText("after", examples(`bureau clients add shop --role support --attributes '{"users":["u1"]}'`));
  clients.command("list", { isDefault: true }).description("List clients").action(list);
  clients
    .command("add <name>")
    .description("Add a client")
    .requiredOption("--role <role>", "its role")
    .option("--attributes <json>", "facts that policies and row rules may read", json)
    .action(async (name: string, options: object, command: Command) =>
      handOver(command, await connect(command).post("/v1/clients", { name, ...options })),
    );
  clients
    .command("rotate <name>")
    .description("Replace a client's token and NATS key")
    .action(async (name: string, _options: object, command: Command) =>
      handOver(command, await connect(command).post(pathOf(name, "rotate"))),
    );
  clients
    .command("revoke <name...>")
    .description("End a client's access, also for its runs in flight")
    .action((names: string[], _options: object, command: Command) => {
      const client = connect(command);
      return forEachOf(
        command,
        names,
        (name) => client.post<object>(pathOf(name, "revoke")),
        () => "revoked",
      );
    });
}
