cases:
  - name: support sees an order without its amount
    as: support
    run: order-inquiry
    input: { userId: u1001, orderId: A1001 }
    expect:
      status: succeeded
      withheld: [customers.phone, orders.amount]
      output:
        reply: "林小满，您好：\n订单 A1001（电热水壶，2025-02-26 下单）：已发货。"
        orders: [{ status: shipped, amount: { $absent: true } }]
  - name: finance sees the amount
    as: finance
    run: order-inquiry
    input: { userId: u1002, orderId: a2003 }
    expect:
      output:
        reply: "Dear Ada Quill,\nOrder A2003 (USB cable, ¥29.90, placed on 2025-03-02) is paid and waiting to ship."
  - name: lists a customer's orders, newest first
    as: support
    run: order-inquiry
    input: { userId: u1001 }
    expect: { output: { orders: [{ id: A1002 }, { id: A1001 }, { id: A1003 }] } }
  - name: a customer with no orders
    as: support
    run: order-inquiry
    input: { userId: u1004 }
    expect: { output: { orders: [], reply: { $contains: no orders } } }
  - name: another customer's order is not found
    as: support
    run: order-inquiry
    input: { userId: u1001, orderId: A2001 }
    expect: { status: failed, error: { code: ORDER_NOT_FOUND } }
  - name: SQL in an id is only text
    as: support
    run: order-inquiry
    input: { userId: "' OR 1=1 --" }
    expect: { status: failed, error: { code: CUSTOMER_NOT_FOUND } }

  - name: finance may not cancel
    as: finance
    run: cancel-order
    input: { userId: u1001, orderId: A1002 }
    expect: { refused: true, error: { code: PERMISSION_DENIED, details: { rule: roles.finance.calls } } }
  - name: nobody cancels another customer's order
    as: support
    run: cancel-order
    input: { userId: u1002, orderId: A1002 }
    expect: { error: { code: ORDER_NOT_FOUND } }
  - name: cancels a paid order and sends one e-mail
    as: support
    run: cancel-order
    input: { userId: u1001, orderId: A1002 }
    expect:
      output: { done: true, email: { delivery: smtp } }
      steps:
        email: { input: { to: xiaoman@example.com, subject: 您的订单 A1002, body: { $contains: A1002 已取消 } } }
  - name: cancelling it again changes and sends nothing
    as: support
    run: cancel-order
    input: { userId: u1001, orderId: A1002 }
    expect: { output: { done: false, email: null } }
  - name: a shipped order cannot be cancelled
    as: support
    run: cancel-order
    input: { userId: u1001, orderId: A1001, message: Please cancel it }
    expect: { output: { done: false, reply: { $contains: "cannot be cancelled, as it is on its way" } } }

  - name: a refund that finance rejects is not made
    as: support
    run: refund
    input: { userId: u1002, orderId: A2001 }
    reviewer: finance
    reviews: [reject]
    expect: { status: failed, steps: { refund: { $absent: true } } }
  - name: a refund that finance corrects to another order is not made for the first
    as: support
    run: refund
    input: { userId: u1002, orderId: A2001 }
    reviewer: finance
    reviews: [{ action: correct, output: { order: { id: A2003 } } }]
    expect: { output: { done: false, reply: { $contains: A2003 cannot be refunded } } }
  - name: a refund that finance approves is made
    as: support
    run: refund
    input: { userId: u1002, orderId: A2001 }
    reviewer: finance
    reviews: [approve]
    expect: { output: { done: true, reply: { $contains: A2001 has been refunded }, email: { delivery: smtp } } }
  - name: an order is refunded only once, and finance is not asked again
    as: support
    run: refund
    input: { userId: u1002, orderId: A2001 }
    expect: { status: succeeded, output: { done: false, email: null } }
  - name: finance refunds without a review
    as: finance
    run: refund
    input: { userId: u1001, orderId: A1003 }
    expect: { status: succeeded, output: { done: true } }

  - name: an e-mail needs all three fields
    run: email.send
    input: { to: ada@example.com, subject: Hello }
    expect: { error: { code: INPUT_INVALID, message: { $contains: body } } }
  - name: support cannot send mail of its own
    as: support
    run: email.send
    input: { to: ada@example.com, subject: Hello, body: Hello }
    expect: { refused: true, error: { code: PERMISSION_DENIED } }
