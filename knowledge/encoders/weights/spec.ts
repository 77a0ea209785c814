import { DEFAULT_EMBEDDING_MODEL, DEFAULT_RERANKER_MODEL } from "../../../contracts/knowledge/settings.js";

export type EncoderTask = "embedding" | "reranking" | "token-classification";

export interface EncoderSpec {
  /** A hub name, or a folder. */
  model: string;
  revision?: string;
  task: EncoderTask;
}

export interface EncoderProgress {
  model: string;
  stage: "waiting" | "downloading" | "converting" | "ready";
  file?: string;
  bytes?: number;
  totalBytes?: number;
}
export type OnProgress = (progress: EncoderProgress) => void;

interface Pin {
  revision: string;
  sha256: Record<string, string>;
}

const PINS: Record<string, Pin> = {
  [DEFAULT_EMBEDDING_MODEL]: {
    revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    sha256: {
      "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
      "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
  },
  [DEFAULT_RERANKER_MODEL]: {
    revision: "1427fd652930e4ba29e8149678df786c240d8825",
    sha256: {
      "model.safetensors": "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
      "tokenizer.json": "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626",
    },
  },
  "dslim/bert-base-NER": {
    revision: "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    sha256: { "model.safetensors": "b04492186cfb45a64908487a17a9f8d6ddec3a403ef39db5bca688f0fa702a34" },
  },
};

export function pinOf({ model, revision }: EncoderSpec): Pin {
  const pin = PINS[model];
  return pin && (revision ?? pin.revision) === pin.revision ? pin : { revision: revision ?? "main", sha256: {} };
}

/** A model that is being put together in a folder. */
export interface Staging {
  spec: EncoderSpec;
  dir: string;
  onProgress: OnProgress;
}
