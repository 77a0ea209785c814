# Model-written and model-labelled, after the matcher had been read.
- question: "How do I update my bank details?"
  rewordings: ["update bank details", "Hi, how can I change my bank details?", "I need to update my bank details", "怎么更新银行信息？"]
  nearMisses: ["How do I update my contact details?", "Who updated my bank details?", "How do I see my bank details?", "How long do I have to update my bank details?"]
- question: "When is the tax form due?"
  rewordings: ["what's the deadline for the tax form", "tax form due date", "By when must I hand in the tax form?", "when is the tax from due"]
  nearMisses: ["When is the tax refund due?", "When was the tax form due?", "Where is the tax form?", "When is the amended tax form due?"]
- question: "Can I return sale items?"
  rewordings: ["are sale items returnable", "Is it possible to return an item bought on sale?", "do you accept returns of sale items", "can i retrun sale items"]
  nearMisses: ["Can I exchange sale items?", "Can I return used items?", "Can I return items?", "Must I return sale items?"]
- question: "Where is the lost and found?"
  rewordings: ["lost and found location", "Could you tell me where the lost and found is?", "where can i find lost and found", "失物招领在哪里？"]
  nearMisses: ["When is the lost and found open?", "Who runs the lost and found?", "Where is the lost and found in Berlin?", "Where is the reception?"]
- question: "How long does delivery take?"
  rewordings: ["delivery takes how long", "How many days does delivery take?", "how long for delivery", "How long will shipping take?"]
  nearMisses: ["How long does express delivery take?", "How much does delivery cost?", "How long does delivery to Spain take?", "How long did delivery take?"]
- question: "Do I have to wear a uniform?"
  rewordings: ["is a uniform required", "Must I wear a uniform at work?", "do we need to wear uniforms", "必须穿制服吗？"]
  nearMisses: ["Can I wear a uniform?", "Do I have to pay for a uniform?", "Do I have to wear a helmet?", "Do I have to wash a uniform?"]
- question: "How do I report an accident at work?"
  rewordings: ["reporting an accident at work", "What's the procedure for reporting a workplace accident?", "how to report a work accident", "how do i report an acident at work"]
  nearMisses: ["How do I report harassment at work?", "How do I report a car accident?", "How do I prevent an accident at work?", "When do I report an accident at work?"]
- question: "Who pays for my training?"
  rewordings: ["who is paying for training", "Who covers the cost of my training?", "training is paid by whom?", "培训谁付钱？"]
  nearMisses: ["Who approves my training?", "Who paid for my training?", "Who pays for my travel?", "Who pays for external training?"]
- question: "门禁卡怎么办理？"
  rewordings: ["如何办门禁卡", "办理门禁卡的流程是什么", "我要办门禁卡", "门禁卡咋申请啊"]
  nearMisses: ["门禁卡怎么注销？", "临时门禁卡怎么办理？", "饭卡怎么办理？", "门禁卡怎么用？"]
- question: "支持微信支付吗？"
  rewordings: ["可以用微信支付吗", "微信支付行不行", "能微信付款吗", "Can I pay with WeChat?"]
  nearMisses: ["支持支付宝吗？", "微信支付有优惠吗？", "支持微信退款吗？", "门店支持微信支付吗？"]
- question: "培训在哪里报名？"
  rewordings: ["在哪报名培训", "请问培训要去哪儿报名", "培训报名的地方在哪", "培训在那里报名"]
  nearMisses: ["培训什么时候报名？", "考试在哪里报名？", "培训在哪里签到？", "培训在哪里上课？"]
- question: "工资卡可以换吗？"
  rewordings: ["能不能更换工资卡", "工资卡能换么", "你好，我想换工资卡可以吗", "工资卡可以改吗"]
  nearMisses: ["工资卡可以注销吗？", "社保卡可以换吗？", "工资卡必须换吗？", "工资可以换吗？"]
- question: "优惠券有效期多久？"
  rewordings: ["优惠券的有效期是多长时间", "优惠券有效期几天", "请问优惠券多久过期", "优惠卷有效期多久"]
  nearMisses: ["积分有效期多久？", "新人优惠券有效期多久？", "优惠券多久到账？", "优惠券有效期能延长吗？"]
- question: "怎么开电子发票？"
  rewordings: ["电子发票如何开具", "我想开电子发票", "电子发票怎么申请", "开电子发票的步骤"]
  nearMisses: ["怎么开纸质发票？", "怎么下载电子发票？", "怎么打开电子发票？", "怎么重开电子发票？"]
- question: "迟到会扣工资吗？"
  rewordings: ["迟到扣不扣工资", "迟到了要扣钱吗", "请问迟到是否会扣工资", "上班迟到会扣工资吗"]
  nearMisses: ["早退会扣工资吗？", "迟到会扣奖金吗？", "请假会扣工资吗？", "迟到扣多少工资？"]
- question: "宿舍有空调吗？"
  rewordings: ["宿舍有没有空调", "请问宿舍里有空调么", "宿舍装空调了吗", "宿舍带空调吗"]
  nearMisses: ["宿舍有暖气吗？", "食堂有空调吗？", "宿舍空调收费吗？", "宿舍能装空调吗？"]
