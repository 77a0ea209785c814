# Model-written and model-labelled, before the matcher was read. The first half is the 1st, 3rd, 5th… question.
- question: "How do I reset my VPN password?"
  rewordings: ["vpn password reset", "Hi, I need to reset the password for the VPN, how can I do that? Thanks", "how do i reset my vpn pasword", "What are the steps to reset my VPN password?"]
  nearMisses: ["How do I reset my email password?", "How often must I reset my VPN password?", "How do I reset my VPN token?", "Who can reset my VPN password?"]
- question: "When is payday?"
  rewordings: ["what day do we get paid", "Could you tell me when payday is?", "when's pay day", "哪天发工资？"]
  nearMisses: ["When is payday in December?", "When is the bonus paid?", "When is payday for contractors?", "Why was payday moved?"]
- question: "Can I bring my dog to the office?"
  rewordings: ["are dogs allowed in the office", "Is it ok to bring my dog to work?", "can i bring my dog into the ofice", "May I take my dog to the office with me?"]
  nearMisses: ["Can I bring my cat to the office?", "Can I bring my child to the office?", "Can I bring my dog to the summer party?", "Can I leave my dog in the office?"]
- question: "How long does a refund take?"
  rewordings: ["how long do refunds take", "How long until I get my refund?", "refund how long", "退款要多久？"]
  nearMisses: ["How long does delivery take?", "How do I request a refund?", "How long does a refund to PayPal take?", "How long do I have to ask for a refund?"]
- question: "Where can I charge my electric car?"
  rewordings: ["where do i charge my electric vehicle", "Hello, where could I charge an electric car please?", "electric car charging where?", "Is there somewhere I can charge my electric car?"]
  nearMisses: ["Where can I park my electric car?", "Where can I charge my electric bike?", "How much does it cost to charge my electric car?", "Where can I rent an electric car?"]
- question: "Do you ship to Canada?"
  rewordings: ["can you deliver to Canada", "Is shipping to Canada available?", "do u ship to canada", "Hi there, I was wondering whether you ship to Canada"]
  nearMisses: ["Do you ship to Mexico?", "Do you ship from Canada?", "Do you ship batteries to Canada?", "How much is shipping to Canada?"]
- question: "Who approves my overtime?"
  rewordings: ["who signs off on my overtime", "Who has to approve overtime?", "overtime approval - who?", "加班由谁审批？"]
  nearMisses: ["Who approves my expenses?", "Who approved my overtime?", "Who pays my overtime?", "Who approves a manager's overtime?"]
- question: "How many sick days do I get per year?"
  rewordings: ["how many sick days a year", "How many days of sick leave am I entitled to each year?", "how many sick days do we have annually", "每年有几天病假？"]
  nearMisses: ["How many vacation days do I get per year?", "How many sick days do I get per month?", "How many sick days do interns get per year?", "How many sick hours do I get per year?"]
- question: "What should I do if I lose my badge?"
  rewordings: ["lost my badge, what do i do", "I've lost my badge. What now?", "What do I do if my badge is lost?", "what should i do if i misplace my badge"]
  nearMisses: ["What should I do if I find a badge?", "What should I do if I lose my laptop?", "What should I do if I forget my badge?", "What does it cost if I lose my badge?"]
- question: "How do I cancel my subscription?"
  rewordings: ["cancel subscription", "I want to cancel my subscription", "How can I end my subscription?", "how to cancle my subscription"]
  nearMisses: ["How do I renew my subscription?", "How do I pause my subscription?", "How do I cancel my order?", "Why was my subscription cancelled?"]
- question: "What time does the canteen open?"
  rewordings: ["when does the cafeteria open", "canteen opening time", "What time is the canteen open from?", "食堂几点开门？"]
  nearMisses: ["What time does the canteen close?", "What time does the gym open?", "What time does the canteen open on Saturday?", "Where is the canteen?"]
- question: "Can I work remotely from another country?"
  rewordings: ["can i work remotely from abroad", "Am I allowed to work remotely from a different country?", "Is remote work from another country permitted?", "may i work remotly from another country"]
  nearMisses: ["Can I work remotely from another city?", "Can I work remotely?", "How long can I work remotely from another country?", "Can I transfer to another country?"]
- question: "How do I get a new laptop?"
  rewordings: ["how can i request a new laptop", "I need a new laptop, how do I get one?", "how to obtain a new laptop", "What's the process for getting a new laptop?"]
  nearMisses: ["How do I get a new monitor?", "How do I return an old laptop?", "How do I set up a new laptop?", "When do I get a new laptop?"]
- question: "Is there a fee for changing my flight?"
  rewordings: ["do i have to pay to change my flight", "Is there a charge for changing a flight?", "flight change fee?", "Will I be charged if I change my flight?"]
  nearMisses: ["Is there a fee for cancelling my flight?", "Is there a fee for changing my seat?", "Is there a deadline for changing my flight?", "Is there a fee for changing my international flight?"]
- question: "Where do I find my payslip?"
  rewordings: ["where can i see my payslip", "Where are my pay slips?", "where do i view my pay stub", "工资单在哪里看？"]
  nearMisses: ["Where do I find my contract?", "Where do I find my 2023 payslip?", "When do I get my payslip?", "Where do I send my payslip?"]
- question: "What is the hotel limit in London?"
  rewordings: ["london hotel limit", "What's the maximum for a hotel in London?", "what is the hotel cap for London", "Please tell me the limit for hotels in London"]
  nearMisses: ["What is the hotel limit in Paris?", "What is the meal limit in London?", "What is the hotel limit outside London?", "What is the hotel limit?"]
- question: "How do I change my delivery address?"
  rewordings: ["how can i update my delivery address", "change shipping address", "I'd like to change the delivery address, how do I do it?", "怎么修改收货地址？"]
  nearMisses: ["How do I change my billing address?", "How do I change my delivery date?", "How do I delete my delivery address?", "How do I change my email address?"]
- question: "Does the health insurance cover dental?"
  rewordings: ["is dental covered by the health insurance", "Does our health insurance include dental?", "does medical insurance cover dental", "does the helth insurance cover dental"]
  nearMisses: ["Does the health insurance cover glasses?", "Does the travel insurance cover dental?", "Does the health insurance cover dental for my children?", "What dental does the health insurance not cover?"]
- question: "How long is the probation period?"
  rewordings: ["how long is probation", "What is the length of the probation period?", "How long does the probationary period last?", "试用期多长？"]
  nearMisses: ["How long is the notice period?", "Can the probation period be extended?", "How long is the probation period for managers?", "What is the pay in the probation period?"]
- question: "Can I pay by invoice?"
  rewordings: ["is paying by invoice possible", "Do you accept payment by invoice?", "can we pay via invoice", "Hello, would it be possible to pay by invoice?"]
  nearMisses: ["Can I pay by card?", "Must I pay by invoice?", "Can I get an invoice?", "Can I pay an invoice late?"]
- question: "How do I book a meeting room?"
  rewordings: ["how to reserve a meeting room", "How can I book a conference room?", "meeting room booking", "会议室怎么预订？"]
  nearMisses: ["How do I book a desk?", "How do I cancel a meeting room?", "How do I book a hotel room?", "How do I book a meeting?"]
- question: "What is the guest wifi password?"
  rewordings: ["guest wi-fi password", "what's the password for the guest wifi", "What is the wifi password for visitors?", "Could someone give me the guest wifi password?"]
  nearMisses: ["What is the staff wifi password?", "What is the wifi password?", "What is the guest wifi name?", "How do I change the guest wifi password?"]
- question: "Who do I contact about a broken printer?"
  rewordings: ["printer is broken, who do i contact", "Who should I call about a broken printer?", "who to contact for a faulty printer", "Whom can I talk to about a broken printer?"]
  nearMisses: ["Who do I contact about a broken chair?", "Who do I contact about a new printer?", "How do I fix a broken printer?", "Who broke the printer?"]
- question: "Do unused vacation days expire?"
  rewordings: ["do unused holiday days expire", "Will my unused vacation days lapse?", "does unused vacation expire", "Do vacation days expire if I don't use them?"]
  nearMisses: ["Do unused sick days expire?", "Are unused vacation days paid out?", "Do unused vouchers expire?", "Do unused vacation days from 2024 expire?"]
- question: "公积金怎么提取？"
  rewordings: ["如何提取公积金", "请问提取公积金的流程是什么？", "公积金咋取出来", "我想提取公积金，该怎么操作"]
  nearMisses: ["公积金怎么缴纳？", "公积金怎么转移？", "公积金能提取多少？", "离职后公积金怎么提取？"]
- question: "年终奖什么时候发？"
  rewordings: ["年终奖啥时候发", "请问年终奖何时发放？", "什么时候能拿到年终奖", "When is the year-end bonus paid?"]
  nearMisses: ["年终奖怎么算？", "季度奖什么时候发？", "2023年的年终奖什么时候发？", "实习生年终奖什么时候发？"]
- question: "忘记打卡怎么办？"
  rewordings: ["忘了打卡怎么办", "漏打卡了怎么处理", "你好，我忘打卡了，该咋办？", "打卡忘记了怎么办呀"]
  nearMisses: ["忘记密码怎么办？", "忘记打卡扣钱吗？", "无法打卡怎么办？", "忘记带卡怎么办？"]
- question: "退货运费谁承担？"
  rewordings: ["退货的运费由谁出", "退货邮费谁付", "请问退货的话运费是谁承担呢", "谁来承担退货运费"]
  nearMisses: ["换货运费谁承担？", "退货运费多少钱？", "退货税费谁承担？", "海外退货运费谁承担？"]
- question: "公司有班车吗？"
  rewordings: ["有没有班车", "公司提供班车吗", "请问咱们公司有通勤班车吗？", "Does the company have a shuttle bus?"]
  nearMisses: ["公司有食堂吗？", "公司班车几点发车？", "周末有班车吗？", "班车是公司的吗？"]
- question: "怎么开在职证明？"
  rewordings: ["在职证明怎么开", "如何办理在职证明", "我需要开一份在职证明，请问怎么弄", "在职证明怎么申请"]
  nearMisses: ["怎么开离职证明？", "怎么开收入证明？", "开在职证明要多久？", "怎么开英文在职证明？"]
- question: "婚假有几天？"
  rewordings: ["婚假多少天", "结婚可以休几天假", "请问婚假能休多久？", "How many days of marriage leave are there?"]
  nearMisses: ["产假有几天？", "再婚婚假有几天？", "婚假怎么申请？", "上海婚假有几天？"]
- question: "发票抬头可以修改吗？"
  rewordings: ["发票抬头能改吗", "能不能更改发票抬头", "请问可以修改发票的抬头吗", "发票台头可以修改吗"]
  nearMisses: ["发票金额可以修改吗？", "发票抬头是什么？", "发票可以作废吗？", "发票抬头必须修改吗？"]
- question: "电脑坏了找谁修？"
  rewordings: ["电脑坏了找谁", "电脑出故障了该找谁维修", "我的电脑坏了，请问应该联系谁修理？", "找谁修电脑"]
  nearMisses: ["空调坏了找谁修？", "电脑丢了找谁？", "电脑坏了要赔吗？", "私人电脑坏了找谁修？"]
- question: "会员积分会过期吗？"
  rewordings: ["会员积分会不会过期", "会员积分会失效吗", "请问会员的积分有有效期吗", "会员积分过期吗"]
  nearMisses: ["会员会过期吗？", "优惠券会过期吗？", "会员积分能转让吗？", "会员积分过期了能恢复吗？"]
- question: "去北京出差住宿标准是多少？"
  rewordings: ["北京出差住宿标准", "到北京出差酒店标准是多少", "请问出差去北京，住宿的标准是多少钱？", "北京出差住宿费标准多少"]
  nearMisses: ["去深圳出差住宿标准是多少？", "去北京出差餐补标准是多少？", "总监去北京出差住宿标准是多少？", "去北京培训住宿标准是多少？"]
- question: "体检在哪里做？"
  rewordings: ["在哪体检", "体检地点在哪儿", "请问去什么地方做体检？", "Where is the health check done?"]
  nearMisses: ["体检什么时候做？", "入职体检在哪里做？", "体检报告在哪里拿？", "核酸在哪里做？"]
- question: "加班可以调休吗？"
  rewordings: ["加班能调休吗", "加班能不能换调休", "请问加班之后可以调休么", "加班可不可以调休啊"]
  nearMisses: ["加班可以打车吗？", "节假日加班可以调休吗？", "加班必须调休吗？", "出差可以调休吗？"]
- question: "订单怎么取消？"
  rewordings: ["如何取消订单", "我想取消订单", "订单不想要了怎么取消", "怎样撤销订单"]
  nearMisses: ["订单怎么修改？", "订单为什么被取消？", "预售订单怎么取消？", "会员怎么取消？"]
- question: "报销多久能到账？"
  rewordings: ["报销款多长时间到账", "报销几天到账", "请问报销的钱一般多久能下来", "报消多久到账"]
  nearMisses: ["退款多久能到账？", "报销多久内要提交？", "报销为什么没到账？", "医保报销多久能到账？"]
- question: "停车位怎么申请？"
  rewordings: ["如何申请车位", "申请停车位的流程", "想申请个停车位，要怎么做？", "How do I apply for a parking space?"]
  nearMisses: ["停车位怎么退？", "工位怎么申请？", "访客停车位怎么申请？", "停车位多少钱？"]
- question: "离职需要提前多久说？"
  rewordings: ["辞职要提前多久说", "离职要提前几天通知", "请问辞职得提前多长时间提出？", "离职提前多久"]
  nearMisses: ["试用期离职需要提前多久说？", "请假需要提前多久说？", "离职需要什么材料？", "离职手续需要多久？"]
- question: "支持货到付款吗？"
  rewordings: ["可以货到付款吗", "能不能货到付款", "你们支不支持货到付款呀", "货到付款行吗"]
  nearMisses: ["支持分期付款吗？", "货到付款要手续费吗？", "新疆支持货到付款吗？", "为什么不支持货到付款？"]
- question: "邮箱容量满了怎么办？"
  rewordings: ["邮箱满了怎么办", "邮箱空间满了怎么处理", "我的邮箱容量已满，该怎么办呢", "邮箱容量不够了咋办"]
  nearMisses: ["网盘容量满了怎么办？", "邮箱容量是多少？", "邮箱被锁了怎么办？", "硬盘满了怎么办？"]
- question: "保修期是多久？"
  rewordings: ["保修多长时间", "质保期多久", "请问保修期有几年？", "How long is the warranty?"]
  nearMisses: ["电池保修期是多久？", "保质期是多久？", "保修期怎么延长？", "退货期是多久？"]
