import type { MaskKind } from "../../contracts/knowledge/document.js";

export interface MaskSpan {
  start: number;
  end: number;
  kind: MaskKind;
}

/** Those whose name a form asks for. */
const ROLES =
  "applicant|employee|staff(?: member)?|customer|client|patient|tenant|landlord|guest|visitor|passenger|travell?er|student|pupil|member|" +
  "child|parent|spouse|father|mother|guardian|dependa?e?nt|next of kin|recipient|(?:account |card ?|policy ?)?holder|payee|beneficiary|" +
  "manager|supervisor|candidate|driver|owner|claimant|complainant|witness|doctor|referee|guarantor|borrower|insured|participant|" +
  "attendee|volunteer|signatory|resident|person";

/** What a document or a ticket says that someone did to it. */
const DEEDS =
  "prepared|written|authored|drafted|compiled|edited|revised|updated|modified|created|reviewed|checked|verified|approved|authori[sz]ed|" +
  "taken|countersigned|witnessed|submitted|requested|reported|raised|opened|logged|filed|completed|received|collected|" +
  "handled|processed|resolved|closed|referred|interviewed|assessed|inspected|presented|recorded|chaired|sent";

/** For each topic, its Chinese and its English labels, in folded text. Where two start together, the earlier wins. */
const WORDS = {
  reference: [
    "订单|运单|包裹|取件码|单号|编号|文号|索引号|流水号|序列号|代码|条码|条形码|发票|金额|人民币|[¥$€£]",
    "(?:order|invoice|tracking|serial|sku|isbn|imei|ean|part|docket|amount|rmb|cny|usd|parcel|shipment|waybill|consignment)(?: id| ref(?:erence)?)?|" +
      "(?:ref(?:erence)?|policy|claim|case|ticket|contract)(?= ?(?:no|number|#))|(?:ledger|gl|nominal) account",
  ],
  passport: ["护照|旅行证件?", "passport|travel document"],
  id: [
    "身[份分]证(?:统一编号|件)?|身份号码|证件(?=号|编号)|社保卡?(?=号)|社会保障卡?|医保卡|驾驶证|驾照|居留证|居住证|通行证|回乡证|台胞证|军官证",
    "ssn|ss(?=#)|itin|nino|nric|hkid|aadhaar|social (?:security|insurance)(?: card)?|national (?:insurance|id|identity|identification)(?: card)?|" +
      "(?:ni|nhs|sin|identity|(?<![a-z] )id|(?:my|his|her|your|taxpayer) id|identification)(?= (?:no|number))|(?:id|identity) card|(?:personal|resident|citizen|tax) id|driv(?:er'?s?|ing) licen[cs]e",
  ],
  card: [
    "(?:银行|信用|借记|储蓄|金融|签账)卡(?:账号|账户|卡号)?|卡(?=号)",
    "(?:bank|credit|debit|payment)[ -]card(?: account)?|card(?= ?(?:no|number|#))|visa card|(?<=my )visa|mastercard|amex|cc(?= ?(?:no|number|#))",
  ],
  holder: [
    "联系人|联络人|经办人|负责人|代表人|申请人|当事人|担保人|监护人|代理人|签发人|审批人|报销人|投诉人|被保险人|签名|签字|客户|顾客|员工|患者|学生|配偶|收款人|" +
      "(?:审核|审查|审定|复核|核准|批准|承办|编制|制表|填表|填报|起草|拟稿|撰稿|校对|记录|主持|报告|提交|创建|受理|处理|责任|验收|领用|签收|" +
      "见证|证明|推荐|介绍|委托|受托|受益|投保|承租|出租|借款|立[契合]?约书?|立书|请假|出差|参会|出席)人|" +
      "(?:审核|审批|复核|核准|批准|编制|制表|起草|校对|作者|面试官|主管|经理|上级|家长|父亲|母亲|[甲乙丙]方)(?= ?[:(]|$)",
    "(?:emergency )?contact(?: person)?(?! (?:no|number|me|him|her|us|name|address|details))|next of kin|signed(?: off)?(?: by)?|signature|attn|" +
      `(?:${DEEDS})[ _]by|assigned to|reports to|dear|` +
      "(?:applicant|employee|customer|patient|tenant|guest|passenger|spouse|payee|beneficiary|author|owner|manager|supervisor|" +
      "reviewer|approver|request[eo]r|reporter|assignee|caller|candidate|interviewer|trainer|claimant|witness|landlord|guarantor|guardian|" +
      "father|mother|student|attendees?)(?= ?:|$)|(?<![a-z] )(?:from|to|cc)(?=: (?!\\d))",
  ],
  person: [
    "姓 {0,3}名|名字|[中英]文名|全名|户名|开户人|持卡人|[收寄发]件[人者]|收货人|我叫",
    "(?:full|first|last|given|family|middle|maiden|legal|preferred|my|your|his|her|print|printed|contact|" +
      `(?:${ROLES})(?:'s)?)[ _-]?names?|surname|forenames?|name (?:of (?:the |your )?(?:${ROLES})|on (?:the )?(?:card|account))|` +
      "(?:account |card ?|policy ?)holder(?!(?:'s)? name)|recipient",
  ],
  name: ["", "names?"],
  bank: [
    "(?:银行|收款|汇款|转账|工资|个人|存款|邮局)(?:账号|账户|户口)|户口(?=号)",
    "iban|sort[ -]?code(?: (?:and|&|/) account)?|routing|bsb|bank (?:details|a/c)|(?:bank|checking|savings|current) (?:account|acct)",
  ],
  account: ["账号|账户|卡", "account|acct|a/c|card"],
  phone: [
    "电话|手机|手提|传真|座机|固话|市话|联系方式|联络方式|微信|致电|拨打|电联",
    "[vw]x|wechat|whatsapp|tel|telephones?|(?:cell|mobile)?phones?|mobiles?|mob|cell(?:ular)?|landline|fax|(?:call|ring|text(?= )|dial)(?: (?:me|him|her|us|them))?|" +
      "(?:reach|contact) (?:me|him|her|us|them)|(?:reached|contacted)(?= (?:on|at))|contact(?= (?:no|number|details))|(?:ph|[tmf]|home|work)(?= ?:)",
  ],
  home: [
    "住 {0,3}址|(?:家庭|现?居住|户籍|户口|住宅|住家|常住|现住)地址?|户籍所在地|现居(?!住)地?|现住(?!址)|家住|住在",
    "(?:home|residential|residence|permanent|private|personal|my|his|her)[ _-]addr(?:ess)?|(?:place of )?residence|(?:lives?|living|resides?|residing)(?= at)",
  ],
  delivery: [
    "(?:收货|收件|送货|配送|账单)地址",
    "(?:shipping|delivery|billing|current|previous|(?:customer|employee|patient|applicant|tenant)(?:'s)?) address|(?:ship|deliver) to",
  ],
  address: ["地 {0,3}址|住所地?", "address"],
} as const;

export type LabelTopic = keyof typeof WORDS;

export interface ValueLabel {
  topic: LabelTopic;
  /** The few words before it, such as "Office" in "Office address". */
  lead: string;
  word: string;
  /** What stands between the word and its value, such as " number (US): ". */
  link: string;
  start: number;
  /** Where its value would start. */
  end: number;
  /** It heads a column whose other cells show that it holds names. */
  isProven?: boolean;
}

const TOPICS = Object.keys(WORDS) as LabelTopic[];
const WORD = new RegExp(
  TOPICS.map((topic) => {
    const [chinese, english] = WORDS[topic];
    return `(${chinese && `${chinese}|`}(?<![a-z])(?:${english})(?![a-z]))`;
  }).join("|"),
  "gi",
);
const PLACEHOLDER = /\[[A-Z_]+\]/y;
const LINKS = [
  "号码?|字号|编号|为|就?是|如下",
  String.raw`(?<= )(?:of|for|on|in|with) [^\d.:;]{1,40}?(?=:| is )`,
  String.raw`, [^\d.:;,]{1,40},(?= is )|/ ?[a-z\u4e00-\u9fff]{1,12}(?= ?:)`,
  "(?:listed|recorded|given|shown|registered) as|as follows|(?<=number),|(?<=is )(?:now|still)|(?:has )?changed to|[改更]为",
  "(?:no|nr|num|numbers?|details|is|was|are|at|on)(?![a-z])",
  // A remark in brackets, which an area code or the value itself is not.
  String.raw`[(\[【](?!(?:[^\d()\[\]【】]{0,40}\d){3})[^()\[\]【】]{1,40}[)\]】]`,
  String.raw`\d(?= ?:|$)`,
  `[ :#.=*_"“「()|>-]`,
];
const LINK = new RegExp(`(?:${LINKS.join("|")}){0,12}`, "iy");
/** For a vague label, those that may stand just before it and say more: "住址 Address:" is a home. */
const SAYS_MORE: Partial<Record<LabelTopic, LabelTopic[]>> = {
  address: ["home", "delivery"],
  name: ["person", "holder"],
  account: ["card", "bank", "id"],
};

/** Each label in folded text, in order. */
export function findLabels(text: string): ValueLabel[] {
  const labels: ValueLabel[] = [];
  WORD.lastIndex = 0;
  for (let match = WORD.exec(text); match; match = WORD.exec(text)) {
    const { 0: word, index: start } = match;
    PLACEHOLDER.lastIndex = Math.max(0, start - 1);
    if (PLACEHOLDER.test(text)) continue;
    LINK.lastIndex = start + word.length;
    const link = LINK.exec(text)?.[0] ?? "";
    const end = start + word.length + link.length;
    const topic = TOPICS[match.indexOf(word, 1) - 1] as LabelTopic;
    // "Order on 020…" gives a phone number.
    if (topic === "reference" && /\b(?:on|at) $/i.test(link)) continue;
    const last = labels.at(-1);
    const goesOn = last && start - last.end < 3 && /^\/? ?$/.test(text.slice(last.end, start));
    if (goesOn && last.link.length < 80 && !last.link.includes(":") && SAYS_MORE[topic]?.includes(last.topic)) {
      Object.assign(last, { link: text.slice(last.start + last.word.length, end), end });
    } else labels.push({ topic, lead: text.slice(Math.max(0, start - 24), start), word, link, start, end });
    // In "Customer (phone):" the remark is the label. In "Name (as in passport):" it is not.
    if (topic !== "reference" && topic !== "holder") WORD.lastIndex = end;
  }
  return labels;
}

/** The label that a line or a cell ends with, whose value is then in another. */
export function closingLabel(text: string, labels: ValueLabel[]): ValueLabel | undefined {
  const last = labels.at(-1);
  if (last?.end !== text.length) return undefined;
  // A sentence that ends in "phone." labels nothing.
  const isField = /(?::|\bis|为|是)[ *_]*$/i.test(last.link) || (text.length <= 60 && !/[a-z]{4}\.$/i.test(text));
  return isField ? { ...last, link: `${last.link}:`, start: 0, end: 0 } : undefined;
}

/** Whether a label opens a field of its own, and is not a word such as "Card" or 卡 within a name. */
export function isLabelOfValue(label: ValueLabel, text: string): boolean {
  return isField(label) || (label.word.length > 1 && /[\d+]/.test(text.charAt(label.end)));
}

/** Whether the label is set before a value, and is not just a word in a sentence. */
export function isField({ link }: ValueLabel): boolean {
  return /[:=|]| - /.test(link);
}
