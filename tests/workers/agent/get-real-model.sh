#!/usr/bin/env bash
# Puts Ollama and a small model into .real-model/, for real-model.slow.ts. It needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/../../.."
mkdir -p .real-model/weights
cd .real-model

[ -x ollama/bin/ollama ] || micromamba create --yes --quiet --prefix "$PWD/ollama" --override-channels -c conda-forge 'ollama=*=cpu*'
model="${HF_ENDPOINT:-https://huggingface.co}/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main"
for file in config.json model.safetensors tokenizer.json tokenizer_config.json special_tokens_map.json; do
  [ -f "weights/$file" ] && continue
  curl --fail --silent --show-error --location --retry 3 --output weights/part "$model/$file"
  mv weights/part "weights/$file"
done
