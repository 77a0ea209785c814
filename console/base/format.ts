import { messageOf } from "../../contracts/errors/errors.js";
import { t } from "./language.js";

export const NONE = "–";

export function time(instant: string | number): string {
  return new Date(instant).toLocaleString(t("en-GB", "zh-CN"), { dateStyle: "medium", timeStyle: "medium" });
}

export function duration(ms: number | undefined): string {
  if (ms === undefined) return NONE;
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  if (ms >= 172_800_000) return `${(ms / 86_400_000).toFixed(1)} d`;
  return ms < 3_600_000 ? `${(ms / 60_000).toFixed(1)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

export function percent(share: number | null): string {
  return share === null ? NONE : `${Math.round(share * 100)}%`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`${t("This is not JSON:", "这不是有效的 JSON：")} ${messageOf(cause)}`);
  }
}
