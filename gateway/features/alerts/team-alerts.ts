import { codedError, messageOf } from "../../../contracts/errors/errors.js";
import type { Alert, AlertSettings } from "../../../contracts/team/alerts.js";
import { canonical } from "../../../contracts/values/canonical.js";
import { type AlertOptions, type Alerts, startAlerts } from "./alerts.js";

/** Alerts by the settings of whichever team is in force. */
export class TeamAlerts implements Alerts {
  private current: { settings: string; alerts: Alerts } | undefined;

  constructor(private readonly options: Omit<AlertOptions, "settings">) {}

  /** Settings that do not work here stop a start. Later, they leave the working ones in place. */
  async adopt(settings: AlertSettings): Promise<void> {
    const before = this.current;
    if (before?.settings === canonical(settings)) return;
    try {
      this.current = { settings: canonical(settings), alerts: await startAlerts({ ...this.options, settings }) };
      await before?.alerts.stop();
    } catch (error) {
      if (!before) throw error;
      this.options.log.error(
        { reason: messageOf(error) },
        "The new alert settings do not work here, so the old ones stay",
      );
    }
  }

  async raise(alert: Alert): Promise<void> {
    if (!this.current) throw codedError("ALERT_NOT_STORED", "No team is deployed.");
    return this.current.alerts.raise(alert);
  }

  async stop(): Promise<void> {
    await this.current?.alerts.stop();
  }
}
