import { type FileHandle, open } from "node:fs/promises";
import { z } from "zod";
import { type BureauError, codedError } from "../../../contracts/errors/errors.js";

const HEADER_BYTES_MAX = 16 << 20;

const TensorInfo = z.object({
  dtype: z.string(),
  shape: z.array(z.number().int()),
  data_offsets: z.tuple([z.number().int(), z.number().int()]),
});
type TensorInfo = z.infer<typeof TensorInfo>;

function halfToFloat(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  const size = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return bits >> 15 ? -size : size;
}

const FORMATS: Record<string, { bytes: number; decode(buffer: ArrayBuffer): Float32Array }> = {
  F32: { bytes: 4, decode: (buffer) => new Float32Array(buffer) },
  F16: { bytes: 2, decode: (buffer) => Float32Array.from(new Uint16Array(buffer), halfToFloat) },
  BF16: {
    bytes: 2,
    decode: (buffer) => new Float32Array(Uint32Array.from(new Uint16Array(buffer), (bits) => bits << 16).buffer),
  },
};

function unreadable(reason: string): BureauError {
  return codedError("MODEL_UNSUPPORTED", `The model's weights cannot be read: ${reason}`);
}

/** Reads a few rows at a time, so that the file is never held whole. */
export class Safetensors {
  private constructor(
    private readonly file: FileHandle,
    private readonly tensors: Record<string, unknown>,
    private readonly dataStart: number,
  ) {}

  static async open(path: string): Promise<Safetensors> {
    const file = await open(path);
    try {
      const length = Number((await file.read(Buffer.alloc(8), 0, 8, 0)).buffer.readBigUInt64LE());
      if (length === 0 || length > HEADER_BYTES_MAX) throw unreadable("the file is not in the safetensors format");
      const { buffer } = await file.read(Buffer.alloc(length), 0, length, 8);
      return new Safetensors(file, JSON.parse(buffer.toString()), 8 + length);
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  has(name: string): boolean {
    return name in this.tensors;
  }

  /** A vector counts as one column. */
  shape(name: string): { rows: number; columns: number } {
    const [rows = 1, columns = 1] = this.info(name).shape;
    return { rows, columns };
  }

  async read(name: string, firstRow = 0, rowCount = Number.POSITIVE_INFINITY): Promise<Float32Array> {
    const { dtype, data_offsets } = this.info(name);
    const format = FORMATS[dtype];
    if (!format) throw unreadable(`${name} is stored as ${dtype}`);
    const { rows, columns } = this.shape(name);
    const rowBytes = columns * format.bytes;
    const bytes = new Uint8Array(Math.min(rowCount, rows - firstRow) * rowBytes);
    const position = this.dataStart + data_offsets[0] + firstRow * rowBytes;
    const { bytesRead } = await this.file.read(bytes, 0, bytes.length, position);
    if (bytesRead < bytes.length) throw unreadable("the file is cut short");
    return format.decode(bytes.buffer);
  }

  close(): Promise<void> {
    return this.file.close();
  }

  private info(name: string): TensorInfo {
    if (!this.has(name)) throw unreadable(`there is no ${name}`);
    return TensorInfo.parse(this.tensors[name]);
  }
}
