import type { NatsConnection } from "@nats-io/transport-node";
import { AlertQueue } from "../../../bus/queues/alert-queue.js";
import { codedError, messageOf, parseOrRefuse } from "../../../contracts/errors/errors.js";
import { Alert, AlertSettings, type AlertSettingsInput, kindsOf, type Raise } from "../../../contracts/team/alerts.js";
import type { Logger } from "../../../telemetry/log.js";
import { AlertSender } from "./alert-sender.js";
import { openChannel } from "./channels.js";
import { clip } from "./digest.js";

export interface AlertOptions {
  nc: NatsConnection;
  settings: AlertSettingsInput;
  /** The values of the variables that the channels name. */
  secrets: Record<string, string>;
  log: Logger;
}

export interface Alerts {
  raise: Raise;
  stop(): Promise<void>;
}

const MESSAGE_BYTES_MAX = 4_000;

/** Needs a provisioned broker. Any number of gateways may run this at once. */
export async function startAlerts({ nc, settings, secrets, log }: AlertOptions): Promise<Alerts> {
  const { channels, groupWindow } = parseOrRefuse(AlertSettings, settings, "ALERT_SETTINGS_INVALID", "`alerts`");
  const routes = await Promise.all(
    Object.entries(channels).map(async ([name, channel]) => {
      const channelLog = log.child({ channel: name });
      const send = await openChannel(name, channel, secrets, channelLog);
      const queue = await AlertQueue.open(nc, name);
      return { kinds: kindsOf(channel), queue, sender: new AlertSender({ queue, send, groupWindow, log: channelLog }) };
    }),
  );
  for (const { sender } of routes) sender.start();

  return {
    async raise(raised) {
      const alert = parseOrRefuse(Alert, raised, "ALERT_INVALID", "The alert");
      alert.message = clip(alert.message, MESSAGE_BYTES_MAX);
      const { id, kind, cause, runId } = alert;
      log.warn({ alert: id, kind, cause, runId }, alert.message);
      const wanting = routes.filter(({ kinds }) => kinds.includes(kind));
      try {
        await Promise.all(wanting.map(({ queue, sender }) => queue.add(alert).then(() => sender.wake())));
      } catch (error) {
        const message = `The alert could not be stored: ${messageOf(error)}`;
        throw codedError("ALERT_NOT_STORED", message, { cause: error });
      }
    },
    async stop() {
      await Promise.all(routes.map(({ sender }) => sender.stop()));
    },
  };
}
