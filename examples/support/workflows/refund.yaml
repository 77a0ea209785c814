description: Refunds a delivered order once finance agrees, and tells the customer by e-mail
input:
  userId: string
  orderId: string
  message?: string
steps:
  customer: { skill: customers.get@1, input: { userId: "${input.userId}" } }
  order:
    skill: orders.history@1
    needs: [customer]
    input: { userId: "${input.userId}", orderId: "${input.orderId}" }
  approval:
    if: steps.order.orders[0].status == "delivered" && client.role != "finance"
    review: { message: Refund this order?, reviewers: [finance] }
    input: { userId: "${input.userId}", order: "${steps.order.orders[0]}", message: "${input.message}" }
  # Not run for any other status, or an order delivered just now would be refunded unapproved.
  refund:
    if: steps.order.orders[0].status == "delivered"
    skill: orders.refund@1
    input:
      userId: "${input.userId}"
      # The reviewer may have corrected it to another of the customer's orders.
      orderId: "${steps.approval == null ? input.orderId : steps.approval.value.order.id}"
  respond:
    workflow: respond
    input:
      message: "${input.message}"
      facts:
        name: "${steps.customer.name}"
        refund: >-
          ${steps.refund != null ? steps.refund
            : {"orderId": steps.order.orders[0].id, "status": steps.order.orders[0].status, "done": false}}
  email:
    if: steps.refund != null && steps.refund.done
    skill: email.send@1
    input: { to: "${steps.customer.email}", subject: "${steps.respond.subject}", body: "${steps.respond.body}" }
output: { reply: "${steps.respond.body}", done: "${steps.refund != null && steps.refund.done}", email: "${steps.email}" }

chat:
  title: { en: refund an order, zh: 申请退款 }
  message: message
  confirm:
    en: Ask for a refund of order ${input.orderId}? Customer ${input.userId} will be told by e-mail.
    zh: 确定为订单 ${input.orderId} 申请退款吗？将发邮件通知客户 ${input.userId}。
  inputs:
    userId: { pattern: '\bu\d{4,}\b', remember: true, ask: { en: "What is the customer number? It looks like u1001.", zh: 请问客户编号是多少？形如 u1001。 } }
    orderId: { pattern: '\bA\d{4,}\b', remember: true, ask: { en: "Which order? Its number looks like A1001.", zh: 请问是哪一个订单？订单号形如 A1001。 } }
  phrases:
    - I want a refund
    - refund my order
    - refund it
    - give me my money back
    - I would like to return this item
    - I want to send it back
    - it does not fit, I am returning it
    - start a return for my order
    - I received it but do not like it, take it back
    - reimburse me for this purchase
    - process a refund to my card
    - I need to return what I bought
    - 我要退款
    - 申请退款
    - 我要退货
    - 把钱退给我
    - 收到了不满意，想退掉
    - 帮我办理退货退款
    - 尺寸不合适，我想退了
    - 给我退钱
    - 这个订单申请售后退款
    - 东西到了但不喜欢，要退回去
    - 帮我退了这个商品
    - 货已经寄回，请退款
    - please arrange a return
    - pay me back
    - 申请无理由退货
    - 货款原路退回给我
