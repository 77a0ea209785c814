import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { Output } from "../../contracts/api/operations.js";
import type { ClientProfile } from "../../contracts/team/role.js";
import { keysIn } from "../../deploy/dev/dev-file.js";
import { examples, json } from "../base/arguments.js";
import { forEachOf } from "../base/bulk.js";
import { connect, isRemote, readDevFile } from "../base/connection.js";
import { dataDirOf } from "../base/environment.js";
import { globalsOf, print, table } from "../base/output.js";

/** A local system also keeps the secrets, so that `--as` works for the client. */
async function handOver(command: Command, issued: Output<"clients.rotate">): Promise<void> {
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
  const { clients } = await connect(command).call("clients.list", {});
  const rows = clients.map(({ name, role, revoked, attributes }) => [
    name,
    role,
    revoked ? "revoked" : "active",
    JSON.stringify(attributes),
  ]);
  print(command, { clients }, () => table(["CLIENT", "ROLE", "STATE", "ATTRIBUTES"], rows));
}

export function registerClients(program: Command): void {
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
    .action(async (name: string, options: ClientProfile, command: Command) =>
      handOver(command, await connect(command).call("clients.add", { name, ...options })),
    );
  clients
    .command("rotate <name>")
    .description("Replace a client's token and NATS key")
    .action(async (name: string, _options: object, command: Command) =>
      handOver(command, await connect(command).call("clients.rotate", { name })),
    );
  clients
    .command("revoke <name...>")
    .description("End a client's access, also for its runs in flight")
    .action((names: string[], _options: object, command: Command) => {
      const client = connect(command);
      return forEachOf(
        command,
        names,
        (name) => client.call("clients.revoke", { name }),
        () => "revoked",
      );
    });
}
