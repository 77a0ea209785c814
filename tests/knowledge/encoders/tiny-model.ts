const WIDTH = 16;
const VOCABULARY = "[PAD] [UNK] [CLS] [SEP] [MASK] refund parking leave query passage :".split(" ");

function shapesOf() {
  const shapes = {
    "embeddings.word_embeddings.weight": [VOCABULARY.length, WIDTH],
    "embeddings.position_embeddings.weight": [64, WIDTH],
    "embeddings.token_type_embeddings.weight": [2, WIDTH],
  };
  const linears = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"];
  for (const part of [...linears, "intermediate.dense", "output.dense"]) {
    shapes[`encoder.layer.0.${part}.weight`] = [WIDTH, WIDTH];
    shapes[`encoder.layer.0.${part}.bias`] = [WIDTH];
  }
  for (const part of ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"]) {
    shapes[`${part}.LayerNorm.weight`] = shapes[`${part}.LayerNorm.bias`] = [WIDTH];
  }
  return shapes;
}

/** The files of a one-layer BERT with arbitrary weights, as a hub would hold them. */
export function tinyModel(seed = 1) {
  const header = {};
  let count = 0;
  for (const [name, shape] of Object.entries(shapesOf())) {
    const start = count;
    count += shape.reduce((product, size) => product * size);
    header[name] = { dtype: "F32", shape, data_offsets: [4 * start, 4 * count] };
  }
  const weights = Float32Array.from({ length: count }, (_, at) => Math.sin(seed * at * at) / 2);
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(json.length));
  const config = {
    model_type: "bert",
    hidden_act: "gelu",
    num_hidden_layers: 1,
    num_attention_heads: 2,
    max_position_embeddings: 64,
  };
  return {
    "config.json": Buffer.from(JSON.stringify(config)),
    "vocab.txt": Buffer.from(VOCABULARY.join("\n")),
    "model.safetensors": Buffer.concat([length, json, Buffer.from(weights.buffer)]),
  };
}
