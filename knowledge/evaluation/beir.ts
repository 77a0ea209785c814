import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { codedError, parseOrRefuse } from "../../contracts/errors/errors.js";

export type Grades = Map<string, number>;

export const BeirRow = z.object({
  _id: z.union([z.string(), z.number()]).transform(String),
  title: z.string().nullish(),
  text: z.string(),
});
export type BeirRow = z.infer<typeof BeirRow>;

async function linesOf(dir: string, ...names: string[]): Promise<string[]> {
  const path = names.map((name) => join(dir, name)).find(existsSync);
  if (!path) throw codedError("INVALID_INPUT", `${dir} is not in the BEIR layout: it has no ${names.join(" or ")}`);
  return new TextDecoder().decode(await readFile(path)).split(/\r?\n/);
}

export async function rowsOf(dir: string, name: string): Promise<BeirRow[]> {
  return (await linesOf(dir, name)).flatMap((line, at) => {
    if (!line.trim()) return [];
    const subject = `Line ${at + 1} of ${name}`;
    try {
      return parseOrRefuse(BeirRow, JSON.parse(line), "INVALID_INPUT", subject);
    } catch (error) {
      throw error instanceof SyntaxError ? codedError("INVALID_INPUT", `${subject} is not JSON`) : error;
    }
  });
}

export async function judgementsOf(dir: string): Promise<Map<string, Grades>> {
  const judgements = new Map<string, Grades>();
  for (const line of await linesOf(dir, "qrels.tsv", "qrels/test.tsv")) {
    const [query = "", passage = "", grade] = line.split("\t");
    if (Number(grade) > 0) judgements.set(query, (judgements.get(query) ?? new Map()).set(passage, Number(grade)));
  }
  return judgements;
}
