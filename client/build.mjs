// Replaces the compiled table of routes by its value, which needs no zod.
import { writeFile } from "node:fs/promises";

const file = new URL("../dist/client/routes.js", import.meta.url);
const { ROUTES } = await import(file);
await writeFile(file, `export const ROUTES = ${JSON.stringify(ROUTES, null, 2)};\n`);
