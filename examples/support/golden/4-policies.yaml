cases:
  - name: quotes the rule in force, not the expired one
    as: support
    run: policy-question
    input: { question: 几天内可以无理由退货？ }
    expect: { output: { found: true, reply: { $contains: [7天, /policy/售后政策.md], $lacks: [3天, 30天] } } }
  - name: answers in English
    as: finance
    run: policy-question
    input: { userId: u1002, question: "How long is the warranty on appliances?" }
    expect: { output: { reply: { $contains: [Hello, 12 months], $lacks: 24 months } } }
  - name: the words that frame a question do not hide its answer
    as: support
    run: policy-question
    input: { question: "Is it possible to cancel an order?" }
    expect: { output: { reply: { $contains: To cancel an order } } }
  - name: an expired offer is no answer
    as: support
    run: policy-question
    input: { question: 以旧换新每台补贴多少？ }
    expect: { output: { found: false, citations: [] } }
  - name: says so when no policy answers
    as: support
    run: policy-question
    input: { question: "Do you sell train tickets?" }
    expect: { output: { found: false, reply: { $contains: do not answer } } }
  - name: the fallback search finds the rule in force too
    run: policy.search@1
    input: { question: 几天内可以无理由退货？, tier: standard }
    expect: { output: { quotations: [{ source: /policy/售后政策.md, quote: { $contains: 7天 } }] } }

  - name: support may not update a policy
    as: support
    run: update-policy
    input: &gift-cards
      path: /policy/gift-cards.md
      text: "# Gift cards\n\nThis document is invented.\n\n## Validity\n\nA gift card is valid for 36 months from purchase.\n"
    expect: { refused: true, error: { code: PERMISSION_DENIED } }
  - name: finance may not either
    as: finance
    run: update-policy
    input: *gift-cards
    expect: { refused: true, error: { code: PERMISSION_DENIED } }
  - name: admin may
    run: update-policy
    input: *gift-cards
    expect: { output: { status: added } }
  - name: and the next answer uses it
    as: support
    run: policy-question
    input: { question: "How long is a gift card valid?" }
    expect: { output: { reply: { $contains: 36 months } } }
