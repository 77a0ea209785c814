import { type FileHandle, writeFile } from "node:fs/promises";
import proto from "onnx-proto";

const { onnx } = proto;
export const DataType = onnx.TensorProto.DataType;
const { AttributeType } = onnx.AttributeProto;

export const WEIGHTS_FILE = "model.onnx_data";
// ONNX Runtime maps aligned weights from the file, so processes that run one model share them.
const ALIGNMENT_BYTES = 4096;
const MICROSOFT_OPERATORS = new Set(["MultiHeadAttention", "Gelu", "DynamicQuantizeMatMul"]);

type Attributes = Record<string, number>;

/** Builds an ONNX graph whose weights go straight to a file beside it. Methods return the name of a value. */
export class OnnxGraph {
  private readonly nodes: proto.onnx.INodeProto[] = [];
  private readonly initializers: proto.onnx.ITensorProto[] = [];
  private readonly inputs: proto.onnx.IValueInfoProto[] = [];
  private names = 0;
  private offset = 0;

  constructor(private readonly weights: FileHandle) {}

  tokenInput(name: string): string {
    const dim = [{ dimParam: "batch" }, { dimParam: "tokens" }];
    this.inputs.push({ name, type: { tensorType: { elemType: DataType.INT64, shape: { dim } } } });
    return name;
  }

  integers(values: number[], dims = [values.length]): string {
    const name = this.nextName();
    this.initializers.push({ name, dims, dataType: DataType.INT64, int64Data: values });
    return name;
  }

  async tensor(
    dataType: number,
    dims: number[],
    pieces: Iterable<ArrayBufferView> | AsyncIterable<ArrayBufferView>,
  ): Promise<string> {
    const start = Math.ceil(this.offset / ALIGNMENT_BYTES) * ALIGNMENT_BYTES;
    await this.append(new Uint8Array(start - this.offset));
    for await (const piece of pieces) await this.append(piece);
    const name = this.nextName();
    const place = { location: WEIGHTS_FILE, offset: start, length: this.offset - start };
    const externalData = Object.entries(place).map(([key, value]) => ({ key, value: String(value) }));
    this.initializers.push({
      name,
      dims,
      dataType,
      externalData,
      dataLocation: onnx.TensorProto.DataLocation.EXTERNAL,
    });
    return name;
  }

  floats(values: Float32Array, dims = [values.length]): Promise<string> {
    return this.tensor(DataType.FLOAT, dims, [values]);
  }

  apply(opType: string, input: string[], attributes: Attributes = {}, output = this.nextName()): string {
    const attribute = Object.entries(attributes).map(([name, value]) =>
      Number.isInteger(value)
        ? { name, type: AttributeType.INT, i: value }
        : { name, type: AttributeType.FLOAT, f: value },
    );
    const domain = MICROSOFT_OPERATORS.has(opType) ? "com.microsoft" : "";
    this.nodes.push({ opType, domain, input, output: [output], attribute });
    return output;
  }

  async save(path: string, value: string, outputName: string): Promise<void> {
    const name = this.apply("Identity", [value], {}, outputName);
    const model = onnx.ModelProto.encode({
      irVersion: 8,
      opsetImport: [
        { domain: "", version: 17 },
        { domain: "com.microsoft", version: 1 },
      ],
      graph: {
        name: "encoder",
        node: this.nodes,
        initializer: this.initializers,
        input: this.inputs,
        output: [{ name, type: { tensorType: { elemType: DataType.FLOAT } } }],
      },
    });
    await writeFile(path, model.finish());
  }

  private async append({ buffer, byteOffset, byteLength }: ArrayBufferView): Promise<void> {
    await this.weights.appendFile(new Uint8Array(buffer, byteOffset, byteLength));
    this.offset += byteLength;
  }

  private nextName(): string {
    return `v${this.names++}`;
  }
}
