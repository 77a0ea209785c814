schedule: { cron: "* * * * * *", as: portal, overlap: allow, input: { line: "${tick.time}" } }
steps:
  book: { skill: book, input: "${input}" }
