import { Socket } from "node:net";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { codedError } from "../../../contracts/errors/errors.js";
import type { AlertChannel } from "../../../contracts/team/alerts.js";
import type { Logger } from "../../../telemetry/log.js";
import { discard, type PostReply, postJson } from "../../runtime/post-json.js";
import { clip, type Digest, textOf, titleOf } from "./digest.js";

/** Resolves when the channel has accepted the message. Its errors are logged, so they never hold the address. */
export type Send = (digest: Digest, signal: AbortSignal) => Promise<void>;

type Smtp = Extract<AlertChannel, { type: "smtp" }>;
type Format = Extract<AlertChannel, { type: "webhook" }>["format"];

const SCHEMES = { smtp: ["smtp:", "smtps:"], webhook: ["https:", "http:"] };
const THIS_MACHINE = ["localhost", "127.0.0.1", "[::1]"];
const WECOM_BYTES_MAX = 2_048;
const WecomReply = z.object({ errcode: z.number() });

const BODIES: Record<Format, (digest: Digest) => object> = {
  json: (digest) => ({ format: 1, title: titleOf(digest), ...digest }),
  // Slack reads <…> as a mention or a link even with formatting off.
  slack: (digest) => ({
    text: textOf(digest).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
  }),
  // WeCom reads <@user> as a mention and has no escape, so the bracket becomes its full-width twin.
  wecom: (digest) => ({
    msgtype: "text",
    text: { content: clip(textOf(digest).replaceAll("<", "＜"), WECOM_BYTES_MAX) },
  }),
};

export async function openChannel(
  name: string,
  channel: AlertChannel,
  secrets: Record<string, string>,
  log: Logger,
): Promise<Send> {
  const address = secrets[channel.urlEnv]?.trim();
  const needs = `The alert channel "${name}" needs the environment variable ${channel.urlEnv}`;
  if (!address) throw codedError("ALERT_SECRET_MISSING", `${needs}, which is not set.`);
  const url = URL.parse(address);
  const schemes = SCHEMES[channel.type];
  if (!url?.hostname || !schemes.includes(url.protocol)) {
    const form = `an address that starts with ${schemes.join("// or ")}//, with any password percent-encoded`;
    throw codedError("ALERT_SECRET_INVALID", `${needs} to hold ${form}.`);
  }
  return channel.type === "smtp" ? openSmtp(url, channel, log) : openWebhook(url, channel.format);
}

async function openSmtp(url: URL, { from, to }: Smtp, log: Logger): Promise<Send> {
  const { createTransport } = await import("nodemailer");
  // Left alone, the library sends the password in clear to a server that offers no STARTTLS.
  if (url.password && !THIS_MACHINE.includes(url.hostname) && !url.searchParams.has("requireTLS"))
    url.searchParams.set("requireTLS", "true");
  return async (digest, signal) => {
    // The library takes no signal, but it does take a socket.
    const socket = new Socket().on("error", () => {});
    const aborted = new Promise<never>((_, reject) => {
      signal.addEventListener("abort", () => {
        reject(signal.reason);
        socket.destroy();
      });
    });
    const mail = {
      from,
      to,
      // Mail programs would decode "=?utf-8?q?…?=" into other text.
      subject: titleOf(digest).replaceAll("=?", "= ?"),
      text: textOf(digest),
      headers: { "Auto-Submitted": "auto-generated" },
    };
    const { rejected } = await Promise.race([createTransport({ url: url.href, socket }).sendMail(mail), aborted]);
    // The others have it, and sending again would repeat it for them.
    if (rejected.length > 0)
      log.error({ refused: rejected.length }, "The mail server refused some recipients of an alert");
  };
}

function openWebhook(url: URL, format: Format): Send {
  return async (digest, signal) => {
    const response = await postJson(url, JSON.stringify(BODIES[format](digest)), signal);
    if (response.ok && format === "wecom") return checkWecom(response);
    discard(response);
    if (!response.ok) throw new Error(`the webhook answered ${response.status}`);
  };
}

/** WeCom answers 200 to everything, and puts the result in the body. */
async function checkWecom({ message }: PostReply): Promise<void> {
  const reply = WecomReply.safeParse(await json(message).catch(() => undefined));
  if (!reply.success) throw new Error("the answer is not WeCom's: it has no errcode");
  if (reply.data.errcode !== 0) throw new Error(`WeCom answered errcode ${reply.data.errcode}`);
}
