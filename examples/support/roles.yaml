# Callers. `admin`, with every grant, and `reviewer` are built in.
support:
  description: The first line. It never sees amounts
  calls: [ticket, order-inquiry, cancel-order, refund, complaint, policy-question]
  knowledge: { read: [/policy/] }
  data:
    read: [customers.name, customers.tier, customers.email, orders.status, orders.item]
    write: [orders.status, complaints]
finance:
  description: Sees amounts, and decides refunds
  calls: [order-inquiry, refund, policy-question]
  knowledge: { read: [/policy/] }
  data:
    read: [customers.name, customers.tier, customers.email, orders]
    write: [orders.status]
  may: [review]
legal:
  description: Reviews serious complaints on urgent orders
  data: { read: [customers.name, orders.status, orders.item] }
  may: [review]

# Sub-agents
router:
  description: Tells what a message asks for, and how serious a complaint is
  serves: [ticket.route@1, complaint.assess@1]
knowledge-searcher:
  description: Finds the policy that applies to a customer
  serves: [policy.search]
  calls: [knowledge.search@1, knowledge.list@1, knowledge.get@1, answer.compose@1]
  knowledge: { read: [/policy/, /gold/] }
  data: { read: [customers.tier] }
  onFailure: { retries: 2, backoff: 200ms, then: fail }
customer-data-fetcher:
  description: Reads customers and orders, and cannot write
  serves: [customers.get@1, orders.history@1]
  data: { read: [customers, orders] }
  optionalSecrets: [ORDERS_DB]
order-updater:
  description: Cancels and refunds orders, and files complaints
  serves: [orders.cancel@1, orders.refund@1, complaints.record@1]
  data: { read: [orders.status], write: [orders.status, complaints] }
  optionalSecrets: [ORDERS_DB]
response-writer:
  description: Writes the reply from the facts that it is given
  serves: [reply.write@1]
  data: { read: [customers.name, orders] }
compliance:
  description: Checks each reply before anyone sees it
  serves: [reply.check@1]
  calls: [knowledge.get@1]
  knowledge: { read: [/policy/, /gold/] }
  data: { read: [customers.name, orders] }
mailer:
  description: Sends e-mail
  serves: [email.send@1]
  data: { read: [customers.email] }
  optionalSecrets: [SMTP_URL, MAIL_FROM]
  network: any
policy-editor:
  description: Turns a policy's text into a file
  serves: [policy.stage@1]
  knowledge: { write: [/policy/, /gold/] }
