import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { messageOf } from "../../../contracts/errors/errors.js";
import { knowledgeEmbed } from "../../../contracts/knowledge/embed-skill.js";
import type { Labels } from "../../../contracts/runtime/submission.js";
import { CHAT_CLIENT, CHAT_ROLE } from "../../../contracts/team/chat.js";
import type { Manifest } from "../../../contracts/team/manifest.js";
import { roleOf } from "../../../engine/registry.js";
import type { Logger } from "../../../telemetry/log.js";
import type { Admission } from "../../runtime/admission.js";
import type { SystemRuns } from "../../runtime/system-runs.js";
import type { IntentScores } from "./classifier.js";
import { menuOf } from "./offers.js";
import { examplesOf, fitSimilarity, toEmbed } from "./similarity.js";

export interface ScorerParts {
  systemRuns: SystemRuns;
  admission: Admission;
  /** Whether some worker has the embedding model loaded. */
  hasEncoder(): boolean;
  log: Logger;
  closing: AbortSignal;
}

interface Fitted {
  model: string;
  scoresOf(vector: string): IntentScores;
}

const MESSAGE_WAIT_MS = 2000;
/** A message waits this long for the phrases, whose run then goes on without it. */
const FITTING_WAIT_MS = 10_000;
const PHRASES_WAIT_MS = 120_000;
/** After a failure, so that a broken model does not slow every message. */
const REST_MS = 30_000;

/** Scores a message by the knowledge base's embedding model, in runs that the interceptor checks like any other. */
export class EmbeddingScorer {
  private fitting?: { fitted: Promise<Fitted | undefined>; waited: Promise<undefined> };
  private restUntil = 0;

  constructor(
    private readonly manifest: Manifest,
    private readonly parts: ScorerParts,
  ) {}

  /** Undefined when there is no model, or it fails or is slow. */
  async scoresOf(message: string, labels: Labels): Promise<IntentScores | undefined> {
    const text = toEmbed(message);
    const hasModel = this.parts.hasEncoder() && roleOf(this.manifest, CHAT_ROLE) !== undefined;
    if (!/\p{L}/u.test(text) || !hasModel || performance.now() < this.restUntil) return undefined;
    this.fitting ??= {
      fitted: this.fit().catch((error: unknown) => {
        this.fitting = undefined;
        return this.rest(error);
      }),
      waited: sleep(FITTING_WAIT_MS, undefined, { ref: false }),
    };
    const fitted = await Promise.race([this.fitting.fitted, this.fitting.waited]);
    if (!fitted) return undefined;
    try {
      const { model, vectors } = await this.embed([text], MESSAGE_WAIT_MS, labels);
      if (model === fitted.model) return fitted.scoresOf(vectors[0] ?? "");
      this.fitting = undefined;
      return undefined;
    } catch (error) {
      return this.rest(error);
    }
  }

  private async fit(): Promise<Fitted | undefined> {
    const examples = examplesOf(menuOf(this.manifest).offers);
    if (examples.length < 2) return undefined;
    const texts = examples.map(({ text }) => text);
    const { model, vectors } = await this.embed(texts, PHRASES_WAIT_MS);
    return { model, scoresOf: fitSimilarity(examples, vectors) };
  }

  private rest(error: unknown): undefined {
    this.restUntil = performance.now() + REST_MS;
    this.parts.log.warn({ reason: messageOf(error) }, "Chat reads messages by their words alone for a while");
  }

  private embed(texts: string[], waitMs: number, labels?: Labels): Promise<z.output<typeof knowledgeEmbed.output>> {
    this.parts.admission.checkRoom(CHAT_CLIENT, knowledgeEmbed.name);
    // By such a key and its labels, an erasure knows a session's runs.
    const owner = { client: CHAT_CLIENT, labels, key: labels && `chat:${randomUUID()}` };
    return this.parts.systemRuns.call(knowledgeEmbed, { texts }, { signal: this.parts.closing, waitMs }, owner);
  }
}
