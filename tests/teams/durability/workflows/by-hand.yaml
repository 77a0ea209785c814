steps:
  first: { skill: unstaffed, input: { tag: first } }
  second: { skill: unstaffed, input: { tag: second }, needs: [first] }
