policy-researcher:
  description: Finds and dates the policies that a question asks about
  serves: [policy.fetch@^2.1]
  calls: [knowledge.list@1, knowledge.search@1, knowledge.get@1]
  knowledge: { read: [/policy/] }
  pauseOnDamage: true
  onFailure: { retries: 2, backoff: 200ms, then: review, escalateAfter: 2h }

draft-writer:
  description: Writes from the researcher's output, and can read nothing else
  serves: [brief.draft@1]

validator:
  description: Checks a brief against its sources
  serves: [brief.validate@1]
  calls: [knowledge.get@1]
  knowledge: { read: [/policy/] }

analyst:
  description: Asks for briefs, follows their links, and has edited ones checked
  calls: [policy-brief, brief.validate@1, knowledge.get@1, knowledge.list@1]
  knowledge: { read: [/policy/] }

reviewer:
  description: Decides reviews, and follows a warning's links to the source
  may: [review]
  calls: [knowledge.get@1, knowledge.list@1]
  knowledge: { read: [/policy/] }

archivist:
  description: Adds policy documents
  calls: [ingest]
  knowledge: { write: [/policy/] }
  limits: { pdfPages: 300 }
