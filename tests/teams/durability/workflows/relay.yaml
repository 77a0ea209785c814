steps:
  first: { skill: single, input: "${input.first}" }
  second: { skill: crash, input: "${input.second}", needs: [first] }
  third: { skill: crash-once, input: "${input.third}", needs: [second] }
output: "${steps.third}"
