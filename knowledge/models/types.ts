export interface Passage {
  /** The document's title and the headings above the text. */
  heading: string;
  text: string;
}

export interface Embedder {
  /** Changes with anything that changes the vectors. */
  id: string;
  embedQuery(query: string): Promise<Float32Array>;
  /** Unit vectors: for each passage, one for each window that it takes. */
  embedPassages(passages: Passage[]): Promise<Float32Array[][]>;
}

export interface Reranker {
  /** A logit for each passage, in order. Returns fewer when `stop` aborts first. */
  score(query: string, passages: Passage[], stop?: AbortSignal): Promise<number[]>;
}

export interface Models {
  /** Undefined when keywords only was asked for. */
  readonly embedder: Embedder | undefined;
  readonly reranker: Reranker | undefined;
  /** Why there is no model, or why one does not work. */
  readonly reason: string | undefined;
  /** Rejects when a model cannot load: keywords never stand in for it. */
  load(): Promise<void>;
  close(): Promise<void>;
}

export function unitVector(values: ArrayLike<number>): Float32Array {
  const vector = Float32Array.from(values);
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1;
  return vector.map((value) => value / length);
}

export function passageText({ heading, text }: Passage): string {
  return heading ? `${heading}\n${text}` : text;
}
