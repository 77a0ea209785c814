import { availableParallelism } from "node:os";
import {
  AutoModel,
  AutoModelForSequenceClassification,
  AutoTokenizer,
  env,
  LogLevel,
  type PreTrainedModel,
  type PreTrainedTokenizer,
  Tensor,
} from "@huggingface/transformers";
import type { HeadedText } from "../chunks/chunk.js";
import { passageText } from "../chunks/chunk.js";
import { unitVector } from "./types.js";

export interface LocalReranker {
  dir: string;
  window: number;
}

export interface LocalEmbedder extends LocalReranker {
  pooling: "mean" | "cls";
  queryPrefix: string;
  passagePrefix: string;
}

env.allowRemoteModels = false;
env.useFSCache = false;
env.logLevel = LogLevel.ERROR;

const EMBEDDER_THREADS = Math.min(availableParallelism(), 8);
/** A pair is short, so more threads add to its CPU time. Half of the cores stay with the workers. */
const RERANKER_THREADS = Math.ceil(EMBEDDER_THREADS / 2);

function optionsFor(threads: number) {
  // Threads that spin while they wait take the CPU from the gateway and the other workers.
  const extra = { session: { intra_op: { allow_spinning: "0" } } };
  return { dtype: "fp32", session_options: { intraOpNumThreads: threads, extra } } as const;
}

function tensorOf(values: number[]): Tensor {
  return new Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);
}

/** One text at a time: on a CPU, padded batches are slower. */
function run(model: PreTrainedModel, ids: number[], types = ids.map(() => 0)): Promise<Record<string, Tensor>> {
  return model({
    input_ids: tensorOf(ids),
    attention_mask: tensorOf(ids.map(() => 1)),
    token_type_ids: tensorOf(types),
  });
}

function tokensOf(tokenizer: PreTrainedTokenizer, text: string): number[] {
  return text ? tokenizer.encode(text, { add_special_tokens: false }) : [];
}

/** Keeps both ends: a title starts a heading, and the nearest section ends it. */
function shorten(tokens: number[], most: number): number[] {
  if (tokens.length <= most) return tokens;
  const tail = Math.floor(most / 3);
  return [...tokens.slice(0, most - tail), ...tokens.slice(tokens.length - tail)];
}

export interface EmbeddingModel {
  query(text: string): Promise<Float32Array>;
  passage(passage: HeadedText): Promise<Float32Array[]>;
}

export async function loadEmbedder(settings: LocalEmbedder): Promise<EmbeddingModel> {
  const tokenizer = await AutoTokenizer.from_pretrained(settings.dir);
  const model = await AutoModel.from_pretrained(settings.dir, optionsFor(EMBEDDER_THREADS));
  const marks = tokenizer.encode("");
  const room = settings.window - marks.length;

  async function embed(tokens: number[]): Promise<Float32Array> {
    const output = await run(model, [...marks.slice(0, -1), ...tokens, ...marks.slice(-1)]);
    const { data, dims } = (output.last_hidden_state ?? output.token_embeddings) as Tensor;
    const width = dims.at(-1) as number;
    const sum = new Float32Array(width);
    const end = settings.pooling === "cls" ? width : data.length;
    for (let at = 0; at < end; at++) (sum[at % width] as number) += data[at];
    return unitVector(sum);
  }

  return {
    query: (text) => embed(shorten(tokensOf(tokenizer, settings.queryPrefix + text), room)),
    async passage({ heading, text }) {
      const lead = shorten(tokensOf(tokenizer, settings.passagePrefix + heading), Math.floor(room / 3));
      const body = tokensOf(tokenizer, text);
      const windows = Math.max(1, Math.ceil(body.length / (room - lead.length)));
      const size = Math.ceil(body.length / windows);
      const vectors: Float32Array[] = [];
      for (let at = 0; at < windows; at++)
        vectors.push(await embed([...lead, ...body.slice(at * size, (at + 1) * size)]));
      return vectors;
    },
  };
}

export type RerankingModel = (query: string, passage: HeadedText) => Promise<number>;

export async function loadReranker({ dir, window }: LocalReranker): Promise<RerankingModel> {
  const tokenizer = await AutoTokenizer.from_pretrained(dir);
  const model = await AutoModelForSequenceClassification.from_pretrained(dir, optionsFor(RERANKER_THREADS));
  // The library's own truncation drops the closing mark, which the model was trained to see.
  const fit = (values: number[]): number[] =>
    values.length > window ? [...values.slice(0, window - 1), ...values.slice(-1)] : values;

  return async (query, passage) => {
    const asked = tokensOf(tokenizer, query);
    const short = asked.length > window / 3 ? tokenizer.decode(shorten(asked, Math.floor(window / 3))) : query;
    const pair = tokenizer(short, {
      text_pair: passageText(passage),
      return_tensor: false,
      return_token_type_ids: true,
    });
    const types = pair.token_type_ids as number[] | undefined;
    const { logits } = await run(model, fit(pair.input_ids as number[]), types && fit(types));
    const [first, second] = (logits as Tensor).data as Float32Array;
    return second === undefined ? (first as number) : second - (first as number);
  };
}
