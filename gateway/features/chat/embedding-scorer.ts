import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { messageOf } from "../../../contracts/errors/errors.js";
import { knowledgeEmbed } from "../../../contracts/knowledge/embed-skill.js";
import { CHAT_CLIENT, CHAT_ROLE } from "../../../contracts/team/chat.js";
import type { Manifest } from "../../../contracts/team/manifest.js";
import { own } from "../../../contracts/values/json.js";
import { memoize } from "../../../engine/memo.js";
import { callSkill } from "../../runtime/system-runs.js";
import type { Services } from "../../services.js";
import type { Scores } from "./classifier.js";
import { examplesOf, fitLikeness, toEmbed } from "./likeness.js";
import { menuOf } from "./offers.js";

type Labels = Record<string, string>;

interface Fitted {
  model: string;
  scoresOf(vector: string): Scores;
}

const MESSAGE_WAIT_MS = 2000;
/** A message waits this long for the phrases, whose run then goes on without it. */
const FITTING_WAIT_MS = 10_000;
const PHRASES_WAIT_MS = 120_000;
/** After a failure, so that a broken model does not slow every message. */
const REST_MS = 30_000;

function embed(
  services: Services,
  texts: string[],
  waitMs: number,
  labels?: Labels,
): Promise<z.output<typeof knowledgeEmbed.output>> {
  services.admission.checkRoom(knowledgeEmbed.name);
  // By such a key and its labels, an erasure knows a session's runs.
  const sender = { client: CHAT_CLIENT, labels, key: labels && `chat:${randomUUID()}` };
  return callSkill(services, knowledgeEmbed, { texts }, { signal: services.closing, waitMs }, sender);
}

/** Scores a message by the librarian's embedding model, in runs that the interceptor checks like any other. */
class Meaning {
  private fitting?: { fitted: Promise<Fitted | undefined>; waited: Promise<undefined> };
  private restUntil = 0;

  constructor(private readonly manifest: Manifest) {}

  /** Undefined when there is no model, or it fails or is slow. */
  async scoresOf(services: Services, message: string, labels: Labels): Promise<Scores | undefined> {
    const text = toEmbed(message);
    if (!/\p{L}/u.test(text) || !this.isAvailable(services)) return undefined;
    this.fitting ??= {
      fitted: this.fit(services).catch((error: unknown) => {
        this.fitting = undefined;
        return this.rest(services, error);
      }),
      waited: sleep(FITTING_WAIT_MS, undefined, { ref: false }),
    };
    const fitted = await Promise.race([this.fitting.fitted, this.fitting.waited]);
    if (!fitted) return undefined;
    try {
      const { model, vectors } = await embed(services, [text], MESSAGE_WAIT_MS, labels);
      if (model === fitted.model) return fitted.scoresOf(vectors[0] ?? "");
      this.fitting = undefined;
      return undefined;
    } catch (error) {
      return this.rest(services, error);
    }
  }

  private isAvailable({ workforce }: Services): boolean {
    const hasModel = workforce.workersOf("librarian").some(({ status }) => status.model && !status.reason);
    return hasModel && own(this.manifest.roles, CHAT_ROLE) !== undefined && performance.now() >= this.restUntil;
  }

  private async fit(services: Services): Promise<Fitted | undefined> {
    const examples = examplesOf(menuOf(this.manifest).offers);
    if (examples.length < 2) return undefined;
    const { model, vectors } = await embed(
      services,
      examples.map(({ text }) => text),
      PHRASES_WAIT_MS,
    );
    return { model, scoresOf: fitLikeness(examples, vectors) };
  }

  private rest({ log }: Services, error: unknown): undefined {
    this.restUntil = performance.now() + REST_MS;
    log.warn({ reason: messageOf(error) }, "Chat reads messages by their words alone for a while");
  }
}

/** One for each team that is deployed. */
export const meaningOf = memoize((manifest: Manifest): Meaning => new Meaning(manifest));
