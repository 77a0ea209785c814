// Runs before the install scripts of Bureau's dependencies. On Linux x64, ONNX Runtime's fetches GPU libraries from
// outside the registry, and fails without internet. Bureau uses only the CPU, and a package cannot turn another's
// script off. That script fetches nothing when the files are there, so empty ones take their place.
// ONNXRUNTIME_NODE_INSTALL=cuda12 still fetches the real ones.
const { existsSync, readdirSync, writeFileSync } = require("node:fs");
const { dirname, join } = require("node:path");

try {
  const paths = [dirname(require.resolve("@huggingface/transformers"))];
  const root = dirname(require.resolve("onnxruntime-node/package.json", { paths }));
  const { requirements, manifests } = require(join(root, "script", "install-metadata.js"));
  const platform = `${process.platform}/${process.arch}`;
  const files = (requirements[platform] ?? []).flatMap((name) => Object.keys(manifests[`${platform}:${name}`]));
  for (const abi of readdirSync(join(root, "bin"))) {
    const missing = files.map((file) => join(root, "bin", abi, platform, file)).filter((file) => !existsSync(file));
    for (const file of missing) writeFileSync(file, "");
  }
} catch (error) {
  console.warn(`If ONNX Runtime does not install, set ONNXRUNTIME_NODE_INSTALL=skip. (${error.message})`);
}
