export { defaultCacheDir } from "./cache-dir.js";
export { type ModelReadiness, modelsUnavailable, openModels, prepareModels } from "./open.js";
export { type ModelPlaces, type PreparedModel, prepareModel } from "./prepare.js";
export type { ModelProgress, ModelSpec } from "./spec.js";
export type { Models } from "./types.js";
