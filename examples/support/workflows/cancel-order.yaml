description: Cancels an order that has not shipped, and tells the customer by e-mail
input:
  userId: string
  orderId: string
  message?: string
steps:
  customer: { skill: customers.get@1, input: { userId: "${input.userId}" } }
  cancel:
    skill: orders.cancel@1
    needs: [customer]
    input: { userId: "${input.userId}", orderId: "${input.orderId}" }
  respond:
    workflow: respond
    input:
      message: "${input.message}"
      facts: { name: "${steps.customer.name}", cancellation: "${steps.cancel}" }
  email:
    if: steps.cancel.done
    skill: email.send@1
    input: { to: "${steps.customer.email}", subject: "${steps.respond.subject}", body: "${steps.respond.body}" }
output: { reply: "${steps.respond.body}", done: "${steps.cancel.done}", email: "${steps.email}" }

chat:
  title: { en: cancel an order, zh: 取消订单 }
  message: message
  confirm:
    en: Cancel order ${input.orderId}? Customer ${input.userId} will be told by e-mail.
    zh: 确定取消订单 ${input.orderId} 吗？将发邮件通知客户 ${input.userId}。
  inputs:
    userId: { pattern: '\bu\d{4,}\b', remember: true, ask: { en: "What is the customer number? It looks like u1001.", zh: 请问客户编号是多少？形如 u1001。 } }
    orderId: { pattern: '\bA\d{4,}\b', remember: true, ask: { en: "Which order? Its number looks like A1001.", zh: 请问是哪一个订单？订单号形如 A1001。 } }
  phrases:
    - cancel my order
    - cancel it
    - I want to cancel this purchase
    - I changed my mind, do not send it
    - stop the order before it ships
    - I ordered by mistake
    - I no longer need it
    - I do not want it anymore
    - call off the order
    - withdraw my order
    - I placed the same order twice, remove one
    - can you cancel that for me
    - I picked the wrong item, void the order
    - 取消订单
    - 帮我把订单取消
    - 这单我不要了
    - 我不想买了
    - 下错单了
    - 别发货了
    - 撤销这个订单
    - 拍错了，不用寄了
    - 重复下单了，去掉一个
    - 我改主意了
    - 把这单退掉，还没发货
    - 关闭订单
    - 买错了想取消
    - I accidentally bought two
    - scrap this order
    - 订单作废
    - 我不想要了
    - please do not ship it
    - undo my purchase
    - 如果还没发货就不要了
    - 删掉这一单
