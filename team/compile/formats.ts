import { z } from "zod";
import { FormatSpec, specOfFormat } from "../../contracts/knowledge/format.js";
import { BUILTIN_FORMATS } from "../../ingest/formats/formats.js";
import { AnyFunction, parseAt } from "../source/parse.js";
import type { Problems } from "../source/problems.js";

const Definition = z.strictObject({ ...FormatSpec.shape, read: AnyFunction });

/** Undefined when there are none, so that such a team's manifest keeps its hash. */
export function compileFormats(written: unknown[] = [], problems: Problems): FormatSpec[] | undefined {
  const specs: FormatSpec[] = [];
  written.forEach((value, index) => {
    const at = problems.at("formats", index);
    const format = parseAt(Definition, value, at);
    if (!format) return;
    if ([...BUILTIN_FORMATS, ...specs].some(({ name }) => name === format.name))
      at.at("name").error("NAME_TAKEN", `there is already a format named ${format.name}. Choose another name.`);
    for (const extension of format.extensions) {
      const rival = specs.find(({ extensions }) => extensions.includes(extension));
      if (rival) at.at("extensions").error("NAME_TAKEN", `${extension} is also read by the format ${rival.name}`);
    }
    specs.push(specOfFormat(format));
  });
  return specs.length > 0 ? specs : undefined;
}
