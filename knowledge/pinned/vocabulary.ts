/**
 * How much a word tells. A `telling` one has no stand-in but those of its own line. A `plain` one may also match its
 * translation, or what a model takes for the same. The others may be left out, but not exchanged for another of their kind.
 */
export type Weight = "telling" | "plain" | "verb" | "modal" | "setting";

/** Everyday words that mean the same, a line for each meaning, which is named by its first word. */
const MEANINGS: Record<Weight, string> = {
  telling: `
    who|whom|whose|谁|哪位|哪个人|什么人
    where|somewhere|anywhere|location|located|哪里|哪儿|哪|什么地方|何处|位置|地点
    when|what time|what day|which day|what date|which date|date|time|几点|几点钟|几号|什么时候|啥时候|什么时间|何时|哪天|哪一天|时间|日期
    why|how come|reason|为什么|为何|为啥|原因
    how|process|procedure|step|way|instruction|怎么|怎样|如何|咋|怎么样|怎么办|咋办|流程|步骤|方法|手续
    price|cost|fee|charge|how much|多少钱|费用|收费|价格|价钱|费
    duration|how long|length|多久|多长时间|多长|天数|时长
    how often|frequency|频率
    how many|几个|多少个|多少人|几次|多少次
    not|no|never|without|cannot|non|unable|except|不|没|没有|无|非|未|不能|不可以|不可|不用|不要|不许|不得|不是|不会|不了|无法|无需
    forbidden|prohibited|banned|禁止
    manager|boss|supervisor|line manager|经理|主管|上司|上级
    director|总监
    intern|实习生
    contractor|外包|外包人员|外包员工
    visitor|guest|访客|来宾|客人
    customer|client|客户|顾客
    supplier|vendor|供应商
    employer|雇主
    hr|human resources|人事|人力资源|人事部
    information technology
    spouse|配偶
    wife|妻子|老婆
    husband|丈夫|老公
    child|children|kid|孩子|小孩|子女
    parent|父母
    mother|mum|mom|母亲|妈妈
    father|dad|父亲|爸爸
    man|men|male|男|男性|男士
    woman|women|female|女|女性|女士
    internal|内部
    external|外部
    international|abroad|overseas|国外|海外|国际|境外
    domestic|国内|境内
    over|above|more than|exceed|greater than|超过|以上|多于|高于|大于|超出
    under|below|less than|fewer than|within|以下|以内|少于|低于|小于|不到|不足
    maximum|max|limit|cap|ceiling|at most|most|上限|最多|最高|限额
    minimum|min|at least|least|下限|最少|至少|最低
    before|prior to|in advance|ahead|之前|以前|前|提前
    after|之后|以后|后
    early|earlier|早退
    late|迟到
    open|开门|开始营业|营业|开放
    close|shut|关门|关闭|打烊
    start|begin|commence|开始
    end|finish|结束
    increase|raise|增加|提高|上调
    decrease|reduce|lower|减少|降低|下调
    add|添加
    remove|delete|删除|移除
    enable|turn on|switch on|activate|开启|启用|打开
    disable|turn off|switch off|deactivate|禁用|停用|关掉
    log in|login|log on|sign in|登录|登陆
    log out|logout|log off|sign out|登出|退出登录
    check in|checkin|入住
    check out|checkout|退房
    buy|purchase|买|购买|采购
    sell|卖|出售
    borrow|借用
    lend|借出
    upload|上传
    download|下载
    import|导入
    export|导出
    arrive|arrival|到达|抵达
    depart|departure|出发|发车
    approve|approval|sign off|sign off on|authorise|authorize|审批|批准
    reject|refuse|驳回|拒绝
    cancel|cancellation|取消|撤销
    resign|resignation|quit|辞职|离职
    dismiss|dismissal|辞退|解雇|开除
    free|free of charge|免费
    new|新
    old|旧
    first|第一
    formerly|曾经
    belong|属于
    deadline|due|cutoff|截止|最晚
    next|下个|下一个
    previous|上个|上一个
    today|今天
    tomorrow|明天
    yesterday|昨天
    morning|早上|早晨|上午
    afternoon|下午
    evening|night|晚上|夜间|夜里
    weekend|周末
    weekday|工作日
    monday|周一|星期一
    tuesday|周二|星期二
    wednesday|周三|星期三
    thursday|周四|星期四
    friday|周五|星期五
    saturday|周六|星期六
    sunday|周日|周天|星期日|星期天
    hour|hourly|小时
    day|daily|天|日|每天|一天|每日
    week|weekly|周|星期|每周|一周
    month|monthly|月|个月|每月|一个月|每个月
    year|yearly|annually|年|每年|一年
    yuan|rmb|cny|¥|元|块|人民币
    dollar|usd|$|美元|美金
    pound|gbp|£|英镑
    euro|eur|€|欧元
    percent|per cent|%
    breakfast|早餐|早饭
    lunch|午餐|午饭
    dinner|supper|晚餐|晚饭
    annual leave|vacation|年假|年休假
    sick leave|病假
    maternity leave|产假
    paternity leave|陪产假`,
  plain: `
    wifi|wi fi|wlan|wireless|wireless network|wifi network|无线网|无线网络|无线
    password|passcode|密码|口令
    email|e mail|email address|邮箱|邮件|电子邮件
    phone number|telephone number|contact number|电话|电话号码|联系电话
    mobile|mobile phone|cell phone|cellphone|手机
    laptop|notebook computer|笔记本|笔记本电脑
    helpdesk|help desk|service desk|服务台
    bicycle|bike|自行车|单车
    taxi|cab|出租车|打车|的士
    park|停车|停|停放
    shuttle|shuttle bus|班车
    canteen|cafeteria|食堂|餐厅|饭堂
    gym|fitness centre|fitness center|健身房
    toilet|restroom|washroom|bathroom|lavatory|厕所|洗手间|卫生间
    lift|elevator|电梯
    meeting room|conference room|会议室
    floor|楼|层
    badge|工牌|工卡
    parcel|package|快递|包裹
    hotel|accommodation|lodging|酒店|住宿|宾馆
    meal|food|餐
    salary|wage|工资|薪资|薪水|薪酬
    allowance|subsidy|stipend|补贴|补助|津贴
    reimburse|reimbursement|expense|报销
    probation|probation period|probationary period|试用期
    work from home|work at home|remote work|work remotely|working remotely|remote working|居家办公|远程办公|在家办公
    book|reserve|reservation|预订|预定|预约|订
    change|modify|alter|edit|修改|更改|改|变更
    replace|replacement|更换|换
    convert|conversion|转换|转|转成|转为|转移
    install|installation|set up|setup|安装
    reset|重置|重设
    repair|fix|mend|维修|修理|修
    broken|damaged|faulty|坏|损坏
    lose|lost|mislay|misplace|丢|丢失|遗失|弄丢|不见
    forget|forgot|forgotten|忘|忘记|不记得
    see|view|look at|查看|看|查|看到|查询
    notify|inform|通知|告知
    error|mistake|错误
    cover|include|包括|包含|涵盖
    pay|paid|payment|支付|发放|付|缴纳|交
    fill in|fill out|填|填写|写
    print|打印
    bonus|奖金
    colour|color|彩色
    licence|license
    centre|center
    programme|program
    dog|狗
    cat|猫`,
  verb: `
    get|got|obtain|receive|apply|request|entitled|entitlement|eligible|qualify|申请|办理|办|领取|领|获得|获取|拿|享受|开具
    use|使用|用
    bring|take|带|携带|休
    contact|talk to|speak to|ask|reach|handle|responsible|联系|找|负责
    submit|hand in|提交
    make|made|做`,
  modal: `
    can|could|may|allowed|permitted|possible|able|ok|okay|能|可以|能够|允许|可|能否|可否
    must|need|have to|has to|require|necessary|mandatory|compulsory|必须|需要|要|需|须|得`,
  setting: `
    employee|staff|worker|员工|职工|人员
    office|workplace|at work|to work|into work|办公室`,
};

/** They ask for one kind of thing, so two questions that differ in them ask for different things. */
export const ASKING = ["who", "where", "when", "why", "how", "price", "duration", "how often", "how many"];

/** They say nothing that would change an answer. */
export const FILLERS = new Set(
  `a an the and or but are is am was were be been being as at by do does did doing for from had has have having i me my mine
  we us our you your it its if in into of on s so such that their them then there these they this those to what which will
  would shall should with about any some anyone someone anything also ever d ll m re ve still want like now currently
  current exactly actually really usually normally generally typically here company policy rule tell know find go
  available offer offered offers provide provided provides during while per each every policies rules regarding held
  的 了 吗 呢 吧 啊 呀 嘛 哦 么 是 在 和 与 或 及 有 我 你 您 它 这 那 会 该 对 把 将 被 由 从 为 都 还 也 就 才 请 啥 个 我们 你们
  咱们 什么 哪些 哪个 多少 是否 应该 应当 时候 时 想 给 弄 一下 一个 一份 到底 现在 目前 一般 通常 具体 究竟 还有 这个 那个 的话 如果 要是
  才能 是啥 公司 规定 政策 到 至 去 来 往 成 上 里 提供 进行 处理 操作 关于 第 是从 我要 我想 期间 每 那么 另外 然后`.split(
    /\s+/,
  ),
);

export interface Meaning {
  key: string;
  weight: Weight;
}

/** With the endings that English gives its first word, or its last. One that is no word does no harm. */
function formsOf(phrase: string): string[] {
  if (!/^[a-z]{3}/.test(phrase)) return [];
  const inflected = (word: string): string[] => [
    ...["s", "ed", "ing"].flatMap((ending) => [word + ending, word + word.slice(-1) + ending]),
    ...["es", "ed", "ing"].map((ending) => word.replace(/e$/, "") + ending),
    ...["ies", "ied"].map((ending) => word.replace(/y$/, ending)),
  ];
  const words = phrase.split(" ");
  return [0, words.length - 1].flatMap((at) =>
    inflected(words[at] as string).map((form) => words.with(at, form).join(" ")),
  );
}

/** Words that only look like a form of a listed one. */
const NO_FORMS = "news canned cans manned notes noted noting nones capes feed seed".split(" ");

function listed(): Map<string, Meaning> {
  const entries = Object.entries(MEANINGS).flatMap(([weight, lines]) =>
    lines
      .trim()
      .split(/\n */)
      .flatMap((line) => {
        const phrases = line.split("|");
        return phrases.map((phrase): [string, Meaning] => [
          phrase,
          { key: phrases[0] as string, weight: weight as Weight },
        ]);
      }),
  );
  const forms = entries.flatMap(([phrase, meaning]) =>
    formsOf(phrase).map((form): [string, Meaning] => [form, meaning]),
  );
  return new Map([...forms.filter(([form]) => !NO_FORMS.includes(form)), ...entries]);
}

/** By phrase. English words are parted by one space. */
export const VOCABULARY: ReadonlyMap<string, Meaning> = listed();
