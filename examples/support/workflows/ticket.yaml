description: Routes a customer's written message to one of the five intents
input:
  userId: string
  message: string
steps:
  route: { skill: ticket.route@1, input: { message: "${input.message}" } }
  inquiry:
    if: steps.route.intent == "order-inquiry"
    workflow: order-inquiry
    input: &about-order { userId: "${input.userId}", orderId: "${steps.route.orderId}", message: "${input.message}" }
  # Nobody is there to say yes, as in chat, and "do not cancel" reads much like "cancel".
  confirm:
    if: steps.route.intent == "cancel-order"
    review: { message: Does the customer ask to cancel this order?, reviewers: [reviewer] }
    input: *about-order
  cancel:
    if: steps.confirm != null
    workflow: cancel-order
    # The reviewer may have corrected it to another of the customer's orders.
    input: { userId: "${input.userId}", orderId: "${steps.confirm.value.orderId}", message: "${input.message}" }
  refund: { if: steps.route.intent == "refund", workflow: refund, input: *about-order }
  complaint: { if: steps.route.intent == "complaint", workflow: complaint, input: *about-order }
  policy:
    if: steps.route.intent == "policy-question"
    workflow: policy-question
    input: { userId: "${input.userId}", question: "${input.message}" }
output:
  intent: "${steps.route.intent}"
  reply: >-
    ${steps.route.intent == null ? steps.route.question
      : [steps.inquiry, steps.cancel, steps.refund, steps.complaint, steps.policy].filter(step, step != null)[0].reply}
