import { mkdir, open } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { parseOrRefuse } from "../../../contracts/errors/errors.js";
import { DataType, OnnxGraph, WEIGHTS_FILE } from "./onnx-graph.js";
import { Safetensors } from "./safetensors.js";
import type { EncoderTask } from "./spec.js";

const EncoderConfig = z.object({
  model_type: z.enum(["bert", "xlm-roberta", "roberta"], "only BERT and XLM-R convert: give others as ONNX"),
  hidden_act: z.literal("gelu"),
  position_embedding_type: z.literal("absolute").optional(),
  num_hidden_layers: z.number().int(),
  num_attention_heads: z.number().int(),
  layer_norm_eps: z.number().default(1e-12),
  pad_token_id: z.number().int().default(1),
});
type EncoderConfig = z.infer<typeof EncoderConfig>;

// Without VNNI, x86 adds pairs of 8-bit products in 16 bits. Weights within ±64 cannot overflow that.
const MATRIX_LEVELS = 64;
const TABLE_LEVELS = 127;
const TABLE_ROWS_AT_ONCE = 4096;

function quantizeRows(values: Float32Array, columns: number, levels: number, scales: Float32Array): Int8Array {
  const quantized = new Int8Array(values.length);
  for (let start = 0; start < values.length; start += columns) {
    let largest = 1e-12;
    for (let at = start; at < start + columns; at++) largest = Math.max(largest, Math.abs(values[at] as number));
    const scale = largest / levels;
    scales[start / columns] = scale;
    for (let at = start; at < start + columns; at++) quantized[at] = Math.round((values[at] as number) / scale);
  }
  return quantized;
}

function transpose(values: Int8Array, rows: number, columns: number): Int8Array {
  const turned = new Int8Array(values.length);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++)
      turned[column * rows + row] = values[row * columns + column] as number;
  }
  return turned;
}

class EncoderGraph {
  private readonly prefix: string;

  constructor(
    private readonly graph: OnnxGraph,
    private readonly weights: Safetensors,
    private readonly config: EncoderConfig,
  ) {
    this.prefix = ["bert.", "roberta."].find((name) => weights.has(`${name}embeddings.word_embeddings.weight`)) ?? "";
  }

  async build(task: EncoderTask): Promise<string> {
    const ids = this.graph.tokenInput("input_ids");
    const mask = this.graph.apply("Cast", [this.graph.tokenInput("attention_mask")], { to: DataType.INT32 });
    let hidden = await this.embed(ids);
    for (let layer = 0; layer < this.config.num_hidden_layers; layer++) {
      hidden = await this.layer(hidden, mask, `${this.prefix}encoder.layer.${layer}`);
    }
    if (task === "embedding") return hidden;
    if (task === "token-classification") return this.exactLinear(hidden, "classifier");
    const [pooler, head] =
      this.config.model_type === "bert"
        ? [`${this.prefix}pooler.dense`, "classifier"]
        : ["classifier.dense", "classifier.out_proj"];
    const first = this.graph.apply("Gather", [hidden, this.graph.integers([0], [])], { axis: 1 });
    return this.exactLinear(this.graph.apply("Tanh", [await this.exactLinear(first, pooler)]), head);
  }

  private async embed(ids: string): Promise<string> {
    const { graph, config } = this;
    const name = `${this.prefix}embeddings`;
    const isBert = config.model_type === "bert";
    const start = graph.integers([isBert ? 0 : config.pad_token_id + 1]);
    const end = graph.apply("Add", [start, graph.apply("Shape", [ids], { start: 1 })]);
    const positions = graph.apply("Slice", [await this.matrix(`${name}.position_embeddings.weight`), start, end]);
    const typeIds = isBert ? graph.tokenInput("token_type_ids") : graph.integers([0]);
    const types = graph.apply("Gather", [await this.matrix(`${name}.token_type_embeddings.weight`), typeIds]);
    const words = await this.lookUp(ids, `${name}.word_embeddings.weight`);
    return this.addAndNormalize(graph.apply("Add", [words, types]), positions, `${name}.LayerNorm`);
  }

  private async lookUp(ids: string, name: string): Promise<string> {
    const { graph, weights } = this;
    const { rows, columns } = weights.shape(name);
    const scales = new Float32Array(rows);
    async function* pieces(): AsyncGenerator<Int8Array> {
      for (let row = 0; row < rows; row += TABLE_ROWS_AT_ONCE) {
        yield quantizeRows(
          await weights.read(name, row, TABLE_ROWS_AT_ONCE),
          columns,
          TABLE_LEVELS,
          scales.subarray(row),
        );
      }
    }
    const levels = graph.apply("Gather", [await graph.tensor(DataType.INT8, [rows, columns], pieces()), ids]);
    const scale = graph.apply("Gather", [await graph.floats(scales, [rows, 1]), ids]);
    return graph.apply("Mul", [graph.apply("Cast", [levels], { to: DataType.FLOAT }), scale]);
  }

  private async layer(input: string, mask: string, name: string): Promise<string> {
    const projections: string[] = [];
    for (const part of ["query", "key", "value"]) {
      projections.push(await this.linear(input, `${name}.attention.self.${part}`));
    }
    const heads = { num_heads: this.config.num_attention_heads };
    const attention = this.graph.apply("MultiHeadAttention", [...projections, "", mask], heads);
    const mixed = await this.linear(attention, `${name}.attention.output.dense`);
    const attended = await this.addAndNormalize(mixed, input, `${name}.attention.output.LayerNorm`);
    const inner = this.graph.apply("Gelu", [await this.linear(attended, `${name}.intermediate.dense`)]);
    return this.addAndNormalize(await this.linear(inner, `${name}.output.dense`), attended, `${name}.output.LayerNorm`);
  }

  private async linear(input: string, name: string): Promise<string> {
    const { rows, columns } = this.weights.shape(`${name}.weight`);
    const scales = new Float32Array(rows);
    const levels = quantizeRows(await this.weights.read(`${name}.weight`), columns, MATRIX_LEVELS, scales);
    const matrix = await this.graph.tensor(DataType.INT8, [columns, rows], [transpose(levels, rows, columns)]);
    const operands = [input, matrix, await this.graph.floats(scales), "", await this.vector(`${name}.bias`)];
    return this.graph.apply("DynamicQuantizeMatMul", operands);
  }

  /** A head is small, and its errors go straight into the score, so it stays in floats. */
  private async exactLinear(input: string, name: string): Promise<string> {
    const matrix = this.graph.apply("Transpose", [await this.matrix(`${name}.weight`)]);
    return this.graph.apply("Add", [this.graph.apply("MatMul", [input, matrix]), await this.vector(`${name}.bias`)]);
  }

  private async addAndNormalize(left: string, right: string, name: string): Promise<string> {
    const [scale, shift] = this.weights.has(`${name}.gamma`) ? ["gamma", "beta"] : ["weight", "bias"];
    const sum = this.graph.apply("Add", [left, right]);
    const operands = [sum, await this.vector(`${name}.${scale}`), await this.vector(`${name}.${shift}`)];
    return this.graph.apply("LayerNormalization", operands, { epsilon: this.config.layer_norm_eps });
  }

  private async vector(name: string): Promise<string> {
    return this.graph.floats(await this.weights.read(name));
  }

  private async matrix(name: string): Promise<string> {
    const { rows, columns } = this.weights.shape(name);
    return this.graph.floats(await this.weights.read(name), [rows, columns]);
  }
}

/** Writes `dir/onnx/model.onnx` in int8 from BERT or XLM-R weights. */
export async function convertToOnnx(
  weightsPath: string,
  config: unknown,
  task: EncoderTask,
  dir: string,
): Promise<void> {
  const encoderConfig = parseOrRefuse(EncoderConfig, config, "MODEL_UNSUPPORTED", "The model's config.json");
  await mkdir(join(dir, "onnx"), { recursive: true });
  const weights = await Safetensors.open(weightsPath);
  const output = await open(join(dir, "onnx", WEIGHTS_FILE), "ax");
  try {
    const graph = new OnnxGraph(output);
    const result = await new EncoderGraph(graph, weights, encoderConfig).build(task);
    await output.sync();
    await graph.save(join(dir, "onnx", "model.onnx"), result, task === "embedding" ? "last_hidden_state" : "logits");
  } finally {
    await Promise.all([weights.close(), output.close()]);
  }
}
