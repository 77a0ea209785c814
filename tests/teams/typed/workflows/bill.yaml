input: { sku: string }
steps:
  top: { skill: parts.explode@1, input: { sku: "${input.sku}" } }
output: { parts: "${steps.top.parts}" }
