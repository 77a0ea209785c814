# Model-written and model-labelled. Each pinned question has rewordings that must get its answer, and near misses that must not.
# Rules, thresholds and word lists are fitted on it.
- question: "What is the guest wifi password?"
  rewordings: ["what's the password for the guest wifi", "guest Wi-Fi password please", "Hi, could you tell me the wifi password for visitors?", "访客wifi密码是多少", "Which password do guests use for the wireless network?"]
  nearMisses: ["What is the staff wifi password?", "How do I change the guest wifi password?", "What is the guest wifi name?", "What is the guest door code?", "Why does the guest wifi password not work?"]
- question: "Where can I park my bike?"
  rewordings: ["where do I park a bicycle", "Where is the bike parking?", "Where should I leave my bike?", "自行车停在哪里？", "where can i park my bicylce"]
  nearMisses: ["Where can I park my car?", "Where can I not park my bike?", "Where can I repair my bike?", "When can I park my bike?", "Where can visitors park their bikes?"]
- question: "How much does the gym cost?"
  rewordings: ["What's the price of the gym?", "gym fee?", "How much is the gym", "健身房多少钱？", "What do I have to pay for the gym?"]
  nearMisses: ["How much does the pool cost?", "Where is the gym?", "How much does the gym cost for contractors?", "How much did the gym cost in 2019?", "When does the gym open?"]
- question: "Can I bring my dog to the office?"
  rewordings: ["Are dogs allowed in the office?", "may I bring a dog to work", "Is it ok to take my dog into the office?", "可以带狗来办公室吗？", "Am I allowed to bring my dog to the office"]
  nearMisses: ["Can I bring my cat to the office?", "Can I bring my child to the office?", "Why can't I bring my dog to the office?", "Can I bring my dog to the warehouse?", "Must I bring my dog to the office?"]
- question: "What is the hotel limit in Shanghai?"
  rewordings: ["Shanghai hotel limit?", "What's the maximum for a hotel in Shanghai", "How much is the hotel cap for Shanghai?", "上海的酒店上限是多少？", "What's the most I can spend on a hotel in Shanghai?"]
  nearMisses: ["What is the hotel limit in Beijing?", "What is the hotel limit?", "What is the meal limit in Shanghai?", "What is the hotel limit outside Shanghai?", "Who sets the hotel limit in Shanghai?"]
- question: "When is the 2026 year-end party?"
  rewordings: ["What date is the year-end party in 2026?", "when's the 2026 year end party", "2026 year-end party date", "When will the 2026 year-end party be held?", "When does the year-end party for 2026 take place?"]
  nearMisses: ["When is the 2025 year-end party?", "Where is the 2026 year-end party?", "When is the 2026 summer party?", "Who organises the 2026 year-end party?", "When is the 2026 year-end review?"]
- question: "How do I reset my VPN password?"
  rewordings: ["VPN password reset steps", "how can i reset the password for the VPN", "What's the procedure to reset a VPN password?", "VPN密码怎么重置？", "I need to reset my VPN password, how?"]
  nearMisses: ["How do I reset my email password?", "How do I reset my VPN token?", "How often must I reset my VPN password?", "How do I share my VPN password?", "Who can reset my VPN password?"]
- question: "Do interns get a meal allowance?"
  rewordings: ["Is there a meal allowance for interns?", "Are interns entitled to a meal allowance?", "do interns receive meal allowance", "实习生有餐补吗？", "Can an intern get a food allowance?"]
  nearMisses: ["Do contractors get a meal allowance?", "Do interns get a travel allowance?", "Why don't interns get a meal allowance?", "When do interns get the meal allowance?", "Do I get a meal allowance?"]
- question: "Who approves expenses over 5000 yuan?"
  rewordings: ["Who has to approve expenses above 5,000 yuan?", "who signs off on expenses of more than 5000 yuan", "Expenses over RMB 5000: who approves them?", "超过5000元的报销谁审批？", "Whose approval do I need for expenses over 5000 yuan?"]
  nearMisses: ["Who approves expenses under 5000 yuan?", "Who approves expenses over 500 yuan?", "Who approves expenses over 5000 dollars?", "Who audits expenses over 5000 yuan?", "Who approves purchases over 5000 yuan?"]
- question: "What time does the canteen open?"
  rewordings: ["When does the cafeteria open?", "canteen opening time", "At what time is the canteen opened?", "食堂几点开门？", "When does the canteen start serving?"]
  nearMisses: ["What time does the canteen close?", "What time does the canteen open on Saturday?", "What time does the library open?", "Is the canteen open?", "Where is the canteen?"]
- question: "How long is the warranty on the X200?"
  rewordings: ["X200 warranty length", "What is the warranty period for the X200?", "How many months is the X200 warranty?", "X200保修多久？", "How long does the X200's warranty last?"]
  nearMisses: ["How long is the warranty on the X300?", "How long is the warranty on the X200S?", "How long is the warranty on the X200 battery?", "How much is the warranty on the X200?", "What voids the warranty on the X200?"]
- question: "Can I convert sick leave to annual leave?"
  rewordings: ["Is it possible to convert sick leave into annual leave?", "may i turn my sick leave into annual leave", "Can sick leave be converted to annual leave?", "病假可以转成年假吗？", "Am I allowed to change sick leave to annual leave?"]
  nearMisses: ["Can I convert annual leave to sick leave?", "Can I convert sick leave to cash?", "Can I convert overtime to annual leave?", "Can I combine sick leave and annual leave?", "Can managers convert sick leave to annual leave?"]
- question: "How do I get a parking permit?"
  rewordings: ["How can I apply for a parking permit?", "What's the process for requesting a parking permit", "how to obtain parking permit", "停车证怎么申请？", "I'd like a parking permit. How do I get one?"]
  nearMisses: ["How do I cancel a parking permit?", "How do I renew a parking permit?", "How much is a parking permit?", "How do I get a work permit?", "How do I use a parking permit?"]
- question: "Can my manager see my medical records?"
  rewordings: ["Is my manager allowed to see my medical records?", "can my boss view my medical records", "Does my manager have access to my medical records?", "经理能看我的病历吗？", "May my supervisor look at my medical records?"]
  nearMisses: ["Can I see my manager's medical records?", "Can HR see my medical records?", "Can my manager change my medical records?", "Can my manager see my salary records?", "Can I see my medical records?"]
- question: "What do I do if I lose my badge?"
  rewordings: ["I lost my badge, what should I do?", "lost badge, what now?", "What should I do about a lost badge", "工牌丢了怎么办？", "My badge is lost. What do I do?"]
  nearMisses: ["What do I do if I find a badge?", "What do I do if I lose my laptop?", "What do I do if my badge is broken?", "What does it cost if I lose my badge?", "What do I do if a visitor loses a badge?"]
- question: "Is there a shuttle bus from the airport to the office?"
  rewordings: ["Does a shuttle bus run from the airport to the office?", "any shuttle from the airport to the office?", "Do we have a shuttle bus to the office from the airport?", "有从机场到办公室的班车吗？", "Can I take a shuttle bus from the airport to the office?"]
  nearMisses: ["Is there a shuttle bus from the office to the airport?", "Is there a shuttle bus from the station to the office?", "Is there a train from the airport to the office?", "How long is the shuttle bus from the airport to the office?", "Is there a shuttle bus from the airport to the office at night?"]
- question: "How many days of paternity leave do I get?"
  rewordings: ["How long is paternity leave?", "how much paternity leave am I entitled to", "Paternity leave: how many days?", "陪产假有多少天？", "What's the length of paternity leave?"]
  nearMisses: ["How many days of maternity leave do I get?", "How many days of unpaid paternity leave do I get?", "How do I apply for paternity leave?", "How many days of paternity leave do I get in Germany?", "How many days before paternity leave do I give notice?"]
- question: "Who do I contact about payroll errors?"
  rewordings: ["Who should I talk to about a payroll mistake?", "payroll error - who to contact?", "Whom can I ask about errors in payroll?", "Who handles payroll errors?", "Who is the contact for payroll errors"]
  nearMisses: ["Who do I contact about printer errors?", "Who do I contact about payroll dates?", "Who caused the payroll errors?", "How are payroll errors corrected?", "Who do suppliers contact about payroll errors?"]
- question: "Do I need a receipt for taxi fares?"
  rewordings: ["Is a receipt required for taxi fares?", "must I have a receipt for a cab fare", "Are receipts necessary for taxi fares?", "打车费需要收据吗？", "Do taxi fares require receipts?"]
  nearMisses: ["Do I need a receipt for train fares?", "Do I need approval for taxi fares?", "Can I claim taxi fares without a receipt?", "Do I need a receipt for taxi fares under 50 yuan?", "Where do I send a receipt for taxi fares?"]
- question: "Where is the first aid kit on floor 3?"
  rewordings: ["where's the first-aid kit on the 3rd floor", "Where can I find the first aid kit on the third floor?", "floor 3 first aid kit location", "3楼的急救箱在哪？", "Where is the first aid kit kept on floor 3?"]
  nearMisses: ["Where is the first aid kit on floor 4?", "Where is the fire extinguisher on floor 3?", "Where is the first aid kit?", "Who refills the first aid kit on floor 3?", "Where is the first aid room on floor 3?"]
- question: "How do I install Photoshop on a Mac?"
  rewordings: ["How can I set up Photoshop on my Mac?", "steps to install photoshop on mac", "Installing Photoshop on a Mac: how?", "Mac上怎么安装Photoshop？", "What's the way to get Photoshop installed on a Mac?"]
  nearMisses: ["How do I install Illustrator on a Mac?", "How do I install Photoshop on Windows?", "How do I uninstall Photoshop on a Mac?", "How do I update Photoshop on a Mac?", "Can I install Photoshop on a Mac at home?"]
- question: "Can I work from home during probation?"
  rewordings: ["Is remote work allowed during probation?", "can i wfh while on probation", "May I work remotely in my probation period?", "试用期可以居家办公吗？", "Is working from home possible on probation?"]
  nearMisses: ["Can I work from home after probation?", "Can I work from abroad during probation?", "Can I resign during probation?", "Must I work from home during probation?", "Can I work from home?"]
- question: "When are salaries paid?"
  rewordings: ["What day do we get our salary paid?", "when is salary paid", "On which date are wages paid?", "工资什么时候发？", "When is payday?"]
  nearMisses: ["When are bonuses paid?", "How are salaries paid?", "When are salaries reviewed?", "When are salaries paid in December?", "Why are salaries not paid?"]
- question: "Is the car park free for visitors?"
  rewordings: ["Can visitors use the car park for free?", "is the parking lot free for guests", "Is the car park free of charge for visitors?", "访客停车场免费吗？", "For visitors, is the car park free?"]
  nearMisses: ["Is the car park free for staff?", "Is the car park open for visitors?", "Is the canteen free for visitors?", "Is the car park free for visitors on Sunday?", "Where is the car park for visitors?"]
- question: "What is the minimum notice for booking a meeting room?"
  rewordings: ["minimum notice to book a meeting room", "What's the least notice for reserving a conference room?", "What is the minimum notice needed to book meeting rooms?", "How much notice at least for booking a meeting room?", "Meeting room booking: what's the minimum notice?"]
  nearMisses: ["What is the maximum notice for booking a meeting room?", "What is the minimum notice for cancelling a meeting room?", "What is the minimum notice for booking a desk?", "What is the minimum size for booking a meeting room?", "What is the minimum notice for resigning?"]
- question: "Does the insurance cover my spouse?"
  rewordings: ["Is my spouse covered by the insurance?", "does insurance cover spouses", "Will the company insurance cover my spouse?", "保险包括配偶吗？", "Is my spouse included in the insurance?"]
  nearMisses: ["Does the insurance cover my parents?", "Does the insurance cover my ex-spouse?", "Does the insurance cover my spouse abroad?", "Does the pension cover my spouse?", "What does the insurance not cover for my spouse?"]
- question: "How do I print in colour?"
  rewordings: ["How can I print in color?", "colour printing how to", "What are the steps for printing in colour?", "怎么彩色打印？", "How do you make a colour print?"]
  nearMisses: ["How do I print in black and white?", "How do I scan in colour?", "How much is printing in colour?", "How do I stop printing in colour?", "Who may print in colour?"]
- question: "Where is the mail room in building A?"
  rewordings: ["Where's building A's mail room?", "building A mail room location", "Where do I find the mailroom in building A?", "In building A, where is the post room?", "Where is the mail room located in Building A"]
  nearMisses: ["Where is the mail room in building B?", "Where is the mail room?", "Where is the server room in building A?", "When is the mail room in building A open?", "Who runs the mail room in building A?"]
- question: "食堂几点开门？"
  rewordings: ["请问食堂什么时候开门", "食堂开门时间", "餐厅几点开始营业？", "食堂幾點開門", "What time does the canteen open?"]
  nearMisses: ["食堂几点关门？", "食堂周六几点开门？", "健身房几点开门？", "食堂在哪里？", "食堂为什么不开门？"]
- question: "年假怎么申请？"
  rewordings: ["如何申请年假", "申请年休假的流程是什么？", "我想请年假，怎么申请？", "年假要咋申请啊", "How do I apply for annual leave?"]
  nearMisses: ["病假怎么申请？", "年假怎么取消？", "年假怎么计算？", "实习生年假怎么申请？", "年假由谁审批？"]
- question: "深圳的住宿标准是多少？"
  rewordings: ["深圳住宿标准", "在深圳住酒店的标准是多少", "请问深圳市的住宿标准是什么？", "深圳住宿的标准是多少钱", "去深圳出差住宿标准多少"]
  nearMisses: ["广州的住宿标准是多少？", "深圳的餐费标准是多少？", "住宿标准是多少？", "2020年深圳的住宿标准是多少？", "总监在深圳的住宿标准是多少？"]
- question: "公司可以带宠物吗？"
  rewordings: ["能带宠物来公司吗", "公司允许带宠物吗？", "可不可以把宠物带到公司", "宠物能不能带进公司？", "Can I bring pets to the company?"]
  nearMisses: ["公司可以带小孩吗？", "宿舍可以带宠物吗？", "公司为什么不可以带宠物？", "公司可以卖宠物吗？", "访客可以带宠物吗？"]
- question: "工牌丢了怎么补办？"
  rewordings: ["工牌丢失如何补办", "工卡不见了，怎么补办？", "补办丢失的工牌的流程", "我的工牌弄丢了，要怎么补办呢", "工牌遗失后怎样补办"]
  nearMisses: ["工牌坏了怎么补办？", "工牌丢了补办多少钱？", "饭卡丢了怎么补办？", "工牌丢了怎么挂失？", "工牌丢了补办要多久？"]
- question: "停车费一个月多少钱？"
  rewordings: ["一个月停车费是多少", "停车一个月收费多少？", "每月停车费多少钱", "停车费每个月要多少钱？", "How much is parking per month?"]
  nearMisses: ["停车费一天多少钱？", "停车费一年多少钱？", "电费一个月多少钱？", "停车费怎么交？", "摩托车停车费一个月多少钱？"]
- question: "试用期员工有年终奖吗？"
  rewordings: ["试用期有没有年终奖", "试用期的员工能拿年终奖吗？", "还在试用期，有年终奖吗", "试用期员工是否有年终奖金？", "年终奖试用期员工有吗"]
  nearMisses: ["正式员工有年终奖吗？", "试用期员工有加班费吗？", "试用期员工的年终奖是多少钱？", "试用期员工为什么没有年终奖？", "离职员工有年终奖吗？"]
- question: "发票抬头写什么？"
  rewordings: ["发票的抬头是什么", "开发票抬头怎么写？", "发票抬头应该写啥", "请问发票抬头填什么", "公司的发票抬头是啥"]
  nearMisses: ["发票税号写什么？", "发票抬头写错了怎么办？", "合同抬头写什么？", "发票备注写什么？", "发票抬头可以不写吗？"]
- question: "超过3天的病假需要医院证明吗？"
  rewordings: ["病假超过三天要医院证明吗", "3天以上的病假是否需要医院证明？", "病假超过3天，要不要医院的证明", "请病假超过3天必须提供医院证明吗？", "多于3天的病假得有医院证明吗"]
  nearMisses: ["不超过3天的病假需要医院证明吗？", "超过5天的病假需要医院证明吗？", "超过3天的事假需要医院证明吗？", "超过3天的病假需要经理审批吗？", "3天以内的病假需要医院证明吗？"]
- question: "打印机卡纸找谁？"
  rewordings: ["打印机卡纸了联系谁", "打印机卡纸该找哪位？", "谁负责打印机卡纸", "打印机卡纸了，我应该找谁呀", "打印機卡紙找誰"]
  nearMisses: ["打印机没墨找谁？", "扫描仪卡纸找谁？", "打印机为什么卡纸？", "打印机卡纸怎么避免？", "买打印机找谁？"]
- question: "2026年体检什么时候开始？"
  rewordings: ["2026年的体检几号开始", "2026体检开始时间", "2026年度体检何时开始？", "请问2026年体检是从哪天开始", "When does the 2026 medical examination start?"]
  nearMisses: ["2025年体检什么时候开始？", "2026年体检什么时候结束？", "2026年培训什么时候开始？", "2026年体检在哪里？", "2026年家属体检什么时候开始？"]
- question: "公积金怎么从北京转到上海？"
  rewordings: ["如何把公积金从北京转到上海", "北京的公积金怎么转到上海？", "公积金从北京转移到上海的流程", "怎样将住房公积金由北京转至上海", "公积金北京转上海怎么办理"]
  nearMisses: ["公积金怎么从上海转到北京？", "社保怎么从北京转到上海？", "公积金怎么从北京转到杭州？", "公积金从北京转到上海要多久？", "公积金怎么在北京提取？"]
- question: "加班可以调休吗？"
  rewordings: ["加班能调休吗", "加班能不能换调休？", "加班是否可以调休", "加了班可以调休不", "请问加班之后允许调休吗"]
  nearMisses: ["加班必须调休吗？", "加班不可以调休吗？", "周末加班可以调休吗？", "出差可以调休吗？", "加班可以打车吗？"]
- question: "KQ-4410怎么恢复出厂设置？"
  rewordings: ["如何将KQ-4410恢复出厂设置", "KQ4410恢复出厂设置的步骤", "kq-4410咋恢复出厂设置", "KQ-4410要怎样才能恢复出厂设置？", "KQ-4410恢复出厂设置的方法是什么"]
  nearMisses: ["KQ-4471怎么恢复出厂设置？", "KQ-4410怎么升级固件？", "KQ-4410恢复出厂设置要多久？", "KQ-4410为什么恢复出厂设置？", "KQ-4410怎么恢复网络设置？"]
- question: "产假有多少天？"
  rewordings: ["产假多久", "产假可以休几天？", "产假有多长时间", "请问产假的天数是多少", "How long is maternity leave?"]
  nearMisses: ["陪产假有多少天？", "婚假有多少天？", "产假工资有多少？", "产假要提前多少天申请？", "江苏产假有多少天？"]
- question: "会议室怎么预订？"
  rewordings: ["如何预约会议室", "订会议室的流程是什么", "我想预定会议室，怎么弄？", "会议室要怎样预订呢", "How do I book a meeting room?"]
  nearMisses: ["会议室怎么取消预订？", "工位怎么预订？", "会议室怎么投屏？", "会议室最多预订多久？", "客户怎么预订会议室？"]
- question: "离职要提前多久通知？"
  rewordings: ["辞职需要提前多少天通知", "离职得提前几天告知？", "提前多长时间通知离职", "想离职的话要提前多久通知公司", "辞职应该提前多久说"]
  nearMisses: ["辞退要提前多久通知？", "试用期离职要提前多久通知？", "离职要提前通知谁？", "请假要提前多久通知？", "离职后多久发工资？"]
- question: "快递寄到哪里？"
  rewordings: ["快递应该寄到哪儿", "快递寄到什么地方？", "快递要寄到哪个地址", "请问包裹寄到哪里", "我的快递往哪寄"]
  nearMisses: ["快递从哪里寄？", "发票寄到哪里？", "快递什么时候寄到？", "快递寄丢了怎么办？", "私人快递寄到哪里？"]
- question: "IT服务台的电话是多少？"
  rewordings: ["IT服务台电话", "IT服务台的电话号码是什么", "请问it服务台联系电话多少", "怎么打电话给IT服务台？", "IT服務台的電話是多少"]
  nearMisses: ["HR服务台的电话是多少？", "IT服务台的邮箱是多少？", "IT服务台在哪里？", "IT服务台的电话为什么打不通？", "IT经理的电话是多少？"]
- question: "外包人员能用健身房吗？"
  rewordings: ["外包可以使用健身房吗", "健身房外包人员能不能用？", "外包员工允许用健身房吗", "健身房对外包人员开放吗", "Can contractors use the gym?"]
  nearMisses: ["实习生能用健身房吗？", "外包人员能用停车场吗？", "外包人员不能用健身房吗？", "外包人员用健身房多少钱？", "非外包人员能用健身房吗？"]
- question: "报销多久能到账？"
  rewordings: ["报销几天到账", "报销款多长时间到账？", "报销一般要多久才能到账", "报销到账需要多少天", "报销的钱多久可以收到"]
  nearMisses: ["工资多久能到账？", "报销为什么没到账？", "报销多久能审批？", "退款多久能到账？", "海外报销多久能到账？"]
- question: "怎么开在职证明？"
  rewordings: ["在职证明如何开具", "开在职证明的流程", "我要开一份在职证明，怎么办理？", "在职证明咋开", "在職證明怎麼開"]
  nearMisses: ["怎么开离职证明？", "怎么开收入证明？", "开在职证明要多久？", "怎么开英文在职证明？", "谁能开在职证明？"]
- question: "班车早上几点发车？"
  rewordings: ["早上班车什么时候发车", "班车早晨的发车时间", "早上的班车几点出发？", "请问班车早上几点开", "早班车几点发车"]
  nearMisses: ["班车晚上几点发车？", "班车早上在哪发车？", "班车早上几点到达？", "班车周日早上几点发车？", "地铁早上几点发车？"]
- question: "笔记本电脑几年换一次？"
  rewordings: ["笔记本多久换一次", "笔记本电脑多久可以更换一次？", "笔记本电脑的更换周期是多久", "几年能换一次笔记本电脑", "How often are laptops replaced?"]
  nearMisses: ["手机几年换一次？", "台式电脑几年换一次？", "笔记本电脑怎么换？", "笔记本电脑几年检查一次？", "笔记本电脑电池几年换一次？"]
- question: "经理可以查看员工的工资吗？"
  rewordings: ["经理能看员工工资吗", "经理是否可以查看员工的薪资？", "经理能不能看到员工的工资", "主管可以查员工工资吗", "员工的工资经理可以查看吗"]
  nearMisses: ["员工可以查看经理的工资吗？", "经理可以修改员工的工资吗？", "经理可以查看员工的邮件吗？", "财务可以查看员工的工资吗？", "经理不可以查看员工的工资吗？"]
- question: "夜班补贴是多少？"
  rewordings: ["夜班补贴多少钱", "上夜班有多少补贴？", "夜班津贴是多少", "晚班的补助是多少钱", "How much is the night shift allowance?"]
  nearMisses: ["白班补贴是多少？", "夜班补贴什么时候发？", "高温补贴是多少？", "护士夜班补贴是多少？", "夜班补贴怎么申请？"]
- question: "门禁密码忘了怎么办？"
  rewordings: ["忘记门禁密码怎么办", "门禁密码忘记了该咋办？", "我不记得门禁密码了，怎么办", "忘了门禁的密码如何处理", "門禁密碼忘了怎麼辦"]
  nearMisses: ["邮箱密码忘了怎么办？", "门禁卡忘了怎么办？", "门禁密码泄露了怎么办？", "门禁密码是多少？", "门禁密码过期了怎么办？"]
