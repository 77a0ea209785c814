description: Files a complaint and answers it by e-mail. A serious one on an urgent order goes to legal first
input:
  userId: string
  orderId?: string
  message: string
steps:
  customer: { skill: customers.get@1, input: { userId: "${input.userId}" } }
  assess: { skill: complaint.assess@1, input: { message: "${input.message}" } }
  # With no order named, any urgent order of the customer counts.
  orders:
    skill: orders.history@1
    needs: [customer]
    input: { userId: "${input.userId}", orderId: "${input.orderId}" }
  record:
    skill: complaints.record@1
    needs: [orders]
    input:
      userId: "${input.userId}"
      orderId: "${input.orderId}"
      serious: "${steps.assess.serious}"
      message: "${input.message}"
  legal:
    if: steps.assess.serious && steps.orders.anyUrgent
    review: { message: A serious complaint on an urgent order. May we send the usual reply?, reviewers: [legal] }
    input:
      complaint: "${steps.record.id}"
      grounds: "${steps.assess.grounds}"
      message: "${input.message}"
      orders: "${steps.orders.orders}"
  respond:
    workflow: respond
    input:
      message: "${input.message}"
      facts:
        name: "${steps.customer.name}"
        complaint: { id: "${steps.record.id}", reviewedByLegal: "${steps.legal != null}" }
  email:
    skill: email.send@1
    input: { to: "${steps.customer.email}", subject: "${steps.respond.subject}", body: "${steps.respond.body}" }
output:
  reply: "${steps.respond.body}"
  complaintId: "${steps.record.id}"
  serious: "${steps.assess.serious}"
  email: "${steps.email}"

chat:
  title: { en: make a complaint, zh: 投诉 }
  message: message
  confirm:
    en: >-
      File this complaint for customer ${input.userId}${has(input.orderId) ? " about order " + input.orderId : ""},
      and answer them by e-mail? "${input.message}"
    zh: >-
      确定为客户 ${input.userId} 登记${has(input.orderId) ? "关于订单 " + input.orderId + " 的" : ""}投诉，并发邮件答复吗？“${input.message}”
  inputs:
    userId: { pattern: '\bu\d{4,}\b', remember: true, ask: { en: "What is the customer number? It looks like u1001.", zh: 请问客户编号是多少？形如 u1001。 } }
    orderId: { pattern: '\bA\d{4,}\b', ask: { en: "Which order? Its number looks like A1001.", zh: 请问是哪一个订单？订单号形如 A1001。 } }
    message: { ask: { en: "What happened?", zh: 请说明发生了什么。 } }
  phrases:
    - I want to make a complaint
    - I am complaining about your service
    - this is unacceptable, terrible quality
    - the item arrived broken and damaged
    - the courier was rude
    - your staff ignored me, awful attitude
    - it stopped working after one day, very disappointed
    - you sent the wrong item and parts are missing
    - the product is defective and faulty
    - it caught fire and burned my hand
    - it started smoking and gave me an electric shock, dangerous
    - I was injured, I will call my lawyer and sue you
    - this is a fake, you are a scam
    - I am angry, let me speak to a manager
    - worst experience ever, nobody answers
    - you charged me twice
    - 我要投诉
    - 投诉你们的服务
    - 质量太差了
    - 收到的东西是坏的，破损严重
    - 快递员态度恶劣
    - 客服不理人，太过分了
    - 用了一天就坏了，非常失望
    - 发错货了，还少了配件
    - 产品有故障，根本不能用
    - 起火了，把手烫伤了
    - 冒烟漏电，差点爆炸，太危险
    - 我要找律师起诉你们
    - 卖假货，这是欺诈，我要举报
    - 我很生气，叫你们经理来
    - 体验极差，给差评
    - 多扣了我的钱
    - it came cracked, in pieces
    - it is different from the description
    - I am unhappy and will take legal action
    - 东西碎了
    - 少发漏发没人管
    - 电池鼓包了
    - your agent hung up and swore at me
    - it is junk, it broke, I am furious
    - I was billed two times for one order
    - 做工太烂，跟描述不符
    - 客服挂电话还骂人，气死我了
    - 一个订单扣了两次款
    - my order exploded
    - 订单里的东西爆炸烧坏了
