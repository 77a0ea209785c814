# Model-written and model-labelled, to mislead the models: longer questions, and near misses that differ in one word.
- question: "How do I submit an expense claim for a business trip?"
  rewordings: ["how do I file an expense claim for a business trip", "How do I send in an expense claim for a work trip?"]
  nearMisses: ["How do I submit a late expense claim for a business trip?", "How do I submit a paper expense claim for a business trip?", "How do I resubmit an expense claim for a business trip?", "How do I withdraw an expense claim for a business trip?", "How do I submit an expense claim for a cancelled business trip?", "How do I submit an expense claim for a personal trip?", "How do I submit an expense claim for a trip?"]
- question: "What documents do I need to bring on my first day?"
  rewordings: ["which papers do I need to bring on my first day", "What documents do I need to bring along on my first day?"]
  nearMisses: ["What original documents do I need to bring on my first day?", "What documents do I need to sign on my first day?", "What documents do I need to bring on my last day?", "What equipment do I need to bring on my first day?", "What documents do I need to bring on my first day back?"]
- question: "Is there a shuttle bus to London?"
  rewordings: ["Does a shuttle bus run to London?"]
  nearMisses: ["Is there a shuttle bus in London?", "Was there a shuttle bus to London?", "Is there a direct shuttle bus to London?", "Is there a shuttle bus back to London?"]
- question: "How many days of study leave do I get?"
  rewordings: ["how much study leave do I get"]
  nearMisses: ["How many hours of study leave do I get?", "How many days of study leave did I get?", "How many days of extra study leave do I get?", "How many days of study leave do I have left?", "How many days of paid study leave do I get?"]
- question: "What is the staff discount?"
  rewordings: ["how big is the employee discount"]
  nearMisses: ["What is the discount?", "What is the student discount?", "What was the staff discount?", "What is the staff discount code?"]
- question: "Can I book a hotel for one night?"
  rewordings: ["may I reserve a hotel for 1 night"]
  nearMisses: ["Can I book a hotel for the night?", "Can I book a hostel for one night?", "Can I book a hotel for one more night?"]
- question: "Can I use a company car for private trips?"
  rewordings: ["may I use a company vehicle for personal trips"]
  nearMisses: ["Can I use a car for private trips?", "Can I use a company van for private trips?", "Can I use a company card for private trips?", "Can I use a company car for long private trips?"]
- question: "How do I return a damaged item that I bought online?"
  rewordings: ["How do I send back a damaged item that I bought online?", "how do I return a damaged product that I bought online"]
  nearMisses: ["How do I exchange a damaged item that I bought online?", "How do I return an item that I bought online?", "How do I return a damaged item that I bought?", "How do I return a damaged sale item that I bought online?", "How do I report a damaged item that I bought online?", "How do I return a damaged gift that I bought online?"]
- question: "What is the baggage allowance in economy class?"
  rewordings: ["what is the luggage allowance in economy class", "baggage allowance in economy"]
  nearMisses: ["What is the baggage allowance in business class?", "What is the baggage allowance in premium economy class?", "What is the cabin baggage allowance in economy class?", "What is the checked baggage allowance in economy class?", "What is the baggage allowance?"]
- question: "Do part-time employees get a pension contribution?"
  rewordings: ["do part-time staff receive pension contributions"]
  nearMisses: ["Do full-time employees get a pension contribution?", "Do part-time employees make a pension contribution?", "Do former part-time employees get a pension contribution?", "Do part-time employees get a pension statement?", "Do employees get a pension contribution?"]
- question: "How do I connect my phone to the projector?"
  rewordings: ["how do I hook up my phone to the projector"]
  nearMisses: ["How do I connect my tablet to the projector?", "How do I disconnect my phone from the projector?", "How do I connect my phone to the projector wirelessly?", "How do I connect my iPhone to the projector?", "How do I reconnect my phone to the projector?"]
- question: "When is the deadline for the performance review?"
  rewordings: ["when is the performance review due", "what is the deadline for the performance appraisal"]
  nearMisses: ["When is the deadline for the salary review?", "When is the performance review?", "When is the deadline for the quarterly performance review?", "When is the deadline for the performance review appeal?"]
- question: "公司有健身房吗？"
  rewordings: ["咱们公司有没有健身房"]
  nearMisses: ["健身房是公司的吗？", "公司附近有健身房吗？", "分公司有健身房吗？", "公司有健身课吗？", "公司有健身卡吗？"]
- question: "出差期间的市内交通费怎么报销？"
  rewordings: ["出差时市内交通费用如何报销", "出差的市内车费怎么报"]
  nearMisses: ["出差期间的长途交通费怎么报销？", "培训期间的市内交通费怎么报销？", "出差期间的交通费怎么报销？", "出差期间的市内交通费怎么计算？", "出差期间超标的市内交通费怎么报销？", "市内交通费怎么报销？"]
- question: "社保卡丢了去哪里补办？"
  rewordings: ["社保卡丢了去哪儿补", "社保卡掉了到哪里补办"]
  nearMisses: ["医保卡丢了去哪里补办？", "社保卡丢了去哪里挂失？", "社保卡坏了去哪里补办？", "异地社保卡丢了去哪里补办？", "电子社保卡丢了去哪里补办？", "银行卡丢了去哪里补办？"]
- question: "夜班补贴每天多少钱？"
  rewordings: ["上夜班每天补贴多少", "晚班补贴一天多少钱"]
  nearMisses: ["大夜班补贴每天多少钱？", "小夜班补贴每天多少钱？", "白班补贴每天多少钱？", "中班补贴每天多少钱？", "夜班餐补每天多少钱？", "加班补贴每天多少钱？"]
- question: "申请调岗需要哪些材料？"
  rewordings: ["申请转岗需要什么资料", "调岗要准备哪些材料"]
  nearMisses: ["申请调薪需要哪些材料？", "申请调岗需要哪些条件？", "申请跨部门调岗需要哪些材料？", "申请调休需要哪些材料？", "再次申请调岗需要哪些材料？", "申请转正需要哪些材料？"]
- question: "商品签收后几天内可以退货？"
  rewordings: ["商品签收后几天内能退", "东西签收后几天内可以退货"]
  nearMisses: ["商品签收后几天内可以换货？", "商品签收后几小时内可以退货？", "特价商品签收后几天内可以退货？", "商品发货后几天内可以退货？", "商品签收后几天内可以退款？", "生鲜签收后几天内可以退货？"]
- question: "年假可以分几次休吗？"
  rewordings: ["年假能分几次休完吗"]
  nearMisses: ["年假可以一次休吗？", "婚假可以分几次休吗？", "剩余年假可以分几次休吗？"]
- question: "请假需要谁批？"
  rewordings: ["请假要谁审批", "请假找谁批"]
  nearMisses: ["请长假需要谁批？", "请事假需要谁批？", "销假需要谁批？", "请半天假需要谁批？", "续假需要谁批？"]
