description: Orders a laptop
input: { items: { type: array, items: { type: string } }, "coupon?": string, "extra?": object, count: { type: integer, default: 1 } }
steps:
  quote: { skill: orders.quote@1, input: { items: "${input.items}" } }
  second: { skill: orders.quote@1, if: steps.quote.total > 10, input: { items: "${input.items}" } }
  parts: { workflow: bill, forEach: input.items, input: { sku: "${item}" } }
  delivered: { waitFor: { signal: delivered, payload: { serial: string } } }
  tipped: { waitFor: { signal: tipped, payload: { amount: number }, onTimeout: continue } }
  nudged: { waitFor: { signal: nudged } }
output:
  serial: "${steps.delivered.serial}"
  tip: "${steps.tipped.amount}"
  total: "${steps.quote.total}"
  note: "${steps.quote.note}"
  tier: "${steps.quote.tier}"
  span: "${steps.quote.span}"
  second: "${steps.second}"
  secondTotal: "${steps.second.total}"
  bills: "${steps.parts}"
  count: "${input.count}"
  text: "${input.count} for ${steps.quote.total}"
  doubled: "${steps.quote.total * 2}"
