// Model-written. Every value is invented, or is a published test value. «KIND value» marks what must be masked.
const lines = (text) => text.trim().split("\n");

export const PERSONAL = lines(`
Name: «NAME Will Power»
Name: «NAME Rose Flowers»
Name: «NAME Summer Rain», Gender: F
Name: «NAME Jane Doe», Version: 2
Prepared by: «NAME Jane Doe» Approved by: «NAME Raj Patel»
Prepared by «NAME Kwame Mensah», Finance
Prepared by: «NAME Tom Price» HR Manager
Checked by: «NAME Anna Weber» March 2026
Reported by: «NAME Chen, Michael»
It was approved by «NAME Jane Doe» on 3 March.
Signed off by: «NAME Niamh Byrne» (CFO)
面試官：«NAME 鄭雅文»
部門主管：«NAME 許志明»
Line manager: «NAME Sofia Lindqvist»
Attendees: «NAME Anna Berg», «NAME Tom Hill», «NAME Oluwaseun Adeyemi» and «NAME Li Na»
From: «NAME Rajesh Iyer» <«EMAIL ri@example.com»>
Dear «NAME Sarah»,
Please ask Mrs «NAME Castle» at the desk.
编制：«NAME 孙晓东»　审核：«NAME 周敏»　批准：«NAME 郑国强»
審核人：«NAME 張雅婷»　製表：«NAME 陳冠宇»
立契約書人：«NAME 林志豪»
被保險人：«NAME 吳佩珊»
客户«NAME 张伟»先生来电。
负责人为«NAME K. Radhakrishnan»。
微信号：«ID_NUMBER liuyang_1990»
She gave «ID_NUMBER 536-22-8741» when asked.
Doe,Jane,«ID_NUMBER 536-22-8741»,Sales
Please update my W-2 form, «ID_NUMBER 912-70-1234» is the right one.
Name of employee: «NAME Colin Street»
Name: «NAME Sarah Bank»
Full name: «NAME 김민수»
姓名：«NAME 山田 太郎»
姓名：«NAME 佐藤さくら»
姓名：«NAME 王芳» 财务部
Surname: «NAME Street»
Full name: «NAME Ahmed al-Rashid»
Full name: «NAME Jean-Pierre d'Arcy»
Full name: «NAME Leila ben Youssef»
Name of spouse: «NAME Anna Weber»
Claimant name: «NAME Olga Sidorova»
Doctor's name: «NAME Ravi Shah»
Name: «NAME Max Müller»
Name: «NAME Tom Sawyer»
Mobile «PHONE 91234567» works best
Tel: «PHONE 23456789» members only
電話«PHONE 23456789»台北分公司
通訊地址：«ADDRESS 九龍彌敦道100號12樓A室»
通讯地址：«ADDRESS 杭州市西湖区文三路100号3幢201室»
Bank account: HSBC «BANK_ACCOUNT 12345674»
Bank account: Bank of Scotland, «BANK_ACCOUNT 12345674»
銀行帳號：台新銀行 «BANK_ACCOUNT 2888-10-0123456-7»
开户行及账号：工商银行 «BANK_ACCOUNT 1202021219900012345»
Passport: British, «PASSPORT 925076473»
Mobile: «PHONE 07700 900456».
Mobile (personal): «PHONE 07700900456»
**Phone:** «PHONE 020 7946 0123»
Phone number (daytime) - «PHONE (0161) 496 0123»
Her mobile number is «PHONE 9123 4567».
You can reach me on «PHONE 0412 345 678» after six.
Tel. No.: «PHONE 2123 4567» / «PHONE 2123 4568»
Cell # «PHONE 415 555 0134»
Emergency contact number: «PHONE 98765 43210»
Phone 2: «PHONE 01632 960123»
The phone number for the night porter is «PHONE 6123 4567».
Ring «PHONE 07700 900456» or «PHONE 020 7946 0123».
Ask Sam, «PHONE 07700 900456», for the key.
Tel: «PHONE +44 (0)20 7946 0123»
M: «PHONE 0912 345 678»
電話：«PHONE 2123 4567»
聯絡電話（日間）：«PHONE 91234567»
手機號碼為«PHONE 0912-345-678»。
行動電話　«PHONE 0912345678»
手提電話 Mobile：«PHONE 6123 4567»
傳真：«PHONE (02) 2345-6789»
有事找小陳«PHONE 0912-345-678»或«PHONE 02-2345-6789»。
有事找小陳 «PHONE 9123 4567»。
联系电话【必填】：«PHONE 82345678»
Social Security Number (US): «ID_NUMBER 219-09-9999».
His SSN is «ID_NUMBER 219099999».
Social security no. «ID_NUMBER 219 09 9999»
National Insurance number: «ID_NUMBER QQ 12 34 56 C»
NI No: «ID_NUMBER QQ123456C» (checked)
NHS number: «ID_NUMBER 943 476 5919»
HKID: «ID_NUMBER A123456(3)»
ID card number (Hong Kong): «ID_NUMBER Z683365(A)»
Driver's license: «ID_NUMBER D1234567»
NRIC: «ID_NUMBER S1234567D»
身份證號：«ID_NUMBER A123456789»
身分證字號：«ID_NUMBER F223456780»
身分證統一編號：«ID_NUMBER A123456780»
香港身份證號碼：«ID_NUMBER A123456（3）»
身份證號碼是«ID_NUMBER 110105194912310021»。
证件号码：«ID_NUMBER 110105194912310021»
港澳通行证：«ID_NUMBER C12345678»
持有人«ID_NUMBER A123456789»已到场
Passport number: «PASSPORT 123456789»
Passport No. «PASSPORT E12345678», issued in 2020
Her passport (UK) is «PASSPORT 925076473».
passport: «PASSPORT C01X00T47»
护照号码：«PASSPORT EA1234567»
護照號碼（如適用）：«PASSPORT K12345678»
Her credit card account is «BANK_CARD 9876-5432-9876-5432».
Card number (Visa): «BANK_CARD 4000 1234 5678 9011»
Debit card ending soon: «BANK_CARD 4111 1111 1111 1111»
The order was paid with «BANK_CARD 4111111111111111».
For order 5521 use «BANK_CARD 4111 1111 1111 1111».
信用卡號：«BANK_CARD 9876 5432 9876 5432»
銀行卡號為«BANK_CARD 6222021234567890123»
订单退款至«BANK_CARD 4111111111111111»
IBAN: «BANK_ACCOUNT GB82 WEST 1234 5698 7654 32»
Pay «BANK_ACCOUNT DE89370400440532013000» by Friday.
IBAN «BANK_ACCOUNT GB00 WEST 1234 5698 7654 32» BIC WESTGB2L
Pay to «BANK_ACCOUNT BE68 5390 0754 7034» EUR 20
Sort code: «BANK_ACCOUNT 12-34-56», account number: «BANK_ACCOUNT 12345678»
Sort code and account: «BANK_ACCOUNT 12-34-56 12345678»
Bank details: «BANK_ACCOUNT 12-34-56» / «BANK_ACCOUNT 12345678»
Bank account no. «BANK_ACCOUNT 004-123456-001»
Routing number «BANK_ACCOUNT 021000021», checking account «BANK_ACCOUNT 1234567»
A/C No: «BANK_ACCOUNT 00123456789»
銀行帳號：«BANK_ACCOUNT 012-345678901234»
戶口號碼：«BANK_ACCOUNT 123-456789-001»
收款账户（工商银行）：«BANK_ACCOUNT 0200 0012 0920 0012 345»
Name: «NAME Jane Doe»
Name: «NAME Oluwaseun Adeyemi», Phone: «PHONE 07700 900456»
Name: «NAME Mark Brown» Date of birth: 1 May 1980
**Full name**: «NAME María José de la Cruz»
Full name (as in passport): «NAME CHAN Tai Man»
Customer name: «NAME O'Neill, Siobhan»
Surname: «NAME Baker»
First name: «NAME Grace»
Name of applicant: Dr. «NAME Priya K. Nair»
My name is «NAME Tom Hill» and I need help.
Account holder: Mrs «NAME Green»
Contact person: «NAME Wei Zhang» (Finance)
Emergency contact: «NAME Anne-Marie Dupont», «PHONE 07700 900456»
姓名：«NAME 张三»
姓名：«NAME 欧阳娜娜»，性别：女
姓名：«NAME 王小明»性别：男
姓　名：«NAME 李 雷»
姓名 «NAME 陳大文» 電話 «PHONE 9123 4567»
客戶姓名（中文）：«NAME 黃志強»
姓名：«NAME 买买提·艾力»
英文姓名：«NAME Chan Tai Man»
联系人：«NAME 刘芳»、«NAME 赵敏»
聯絡人：«NAME 林»小姐
收件人：«NAME 周杰»«PHONE 13812345678»
申请人姓名为«NAME 孙丽华»。
戶名：«NAME 蔡淑芬»
Home address: «ADDRESS 12 Acacia Avenue, Leeds LS1 4AB»
Home address (current): «ADDRESS Flat 3, 45 St. John's Rd., London N1 9GU». Please write first.
Her home address is «ADDRESS 742 Evergreen Terrace, Springfield, IL 62704», and she works nights.
Residential address: «ADDRESS Rose Cottage, Mill Lane, Ambridge» Phone: «PHONE 01632 960123»
He lives at «ADDRESS 9 Elm Street» with his sister.
Shipping address: «ADDRESS 88 Maple Drive, Austin, TX 78701»
Address: «ADDRESS Apt 4B, 200 Pine St, Seattle»
Name: «NAME Jane Doe»; Address: «ADDRESS 5 Mill Road, Derby»
住址：«ADDRESS 北京市朝阳区幸福路12号3单元502室»
家庭住址：«ADDRESS 浙江省义乌市佛堂镇王宅村»，邮编322000
住址：«ADDRESS 香港九龍彌敦道100號8樓B室»　電話：«PHONE 2123 4567»
戶籍地址：«ADDRESS 台北市大安區和平東路二段106號5樓»。
现居住地址为«ADDRESS 上海市徐汇区漕溪北路88弄6号»。
收货地址：«ADDRESS 广东省 深圳市 南山区 科苑路15号»
地址：«ADDRESS 成都市武侯区锦绣小区3栋2单元401»
住址 Address: «ADDRESS 18 Nathan Road, Kowloon»
Telephone (home): «PHONE 0113 496 0000»
Mobile no.: «PHONE 07911 123456»
My phone's «PHONE 07911 123 456», thanks
Mobile phone number (UK) is «PHONE 07911-123456».
Daytime telephone — «PHONE 029 2018 0123»
WhatsApp: «PHONE 5123 4567»
Phone/Fax: «PHONE 2345 6789»
Contact No: «PHONE 8123 4567»
Phone: «PHONE 030 12345678»
Phone: «PHONE 06 12 34 56 78»
Mobile: «PHONE 090-1234-5678»
Phone: «PHONE 555-0147»
Tel: (H) «PHONE 2345 6789» (M) «PHONE 9876 5400»
Social Security #: «ID_NUMBER 219-09-9999»
The employee's social security number, for payroll, is «ID_NUMBER 219099999».
Taxpayer identification number: «ID_NUMBER 912-70-1234»
ID No.: «ID_NUMBER K1234567»
ID: «ID_NUMBER 110105194912310021»
Passport #«PASSPORT X1234567»
Passport number is: «PASSPORT 5334 01234»
Passport/ID: «PASSPORT 533401234»
She holds British passport «PASSPORT 533401234».
Travel document no.: «PASSPORT H12345678»
Credit card: «BANK_CARD 1234 5678 9012 3456», exp 12/27
CC#: «BANK_CARD 1234567890123456»
My Visa is «BANK_CARD 4000-1111-2222-3333».
Card ending is fine, but the full card number was «BANK_CARD 6011 0000 0000 0001».
Acct #: «BANK_ACCOUNT 000123456789»
Sort code «BANK_ACCOUNT 20 00 00» Account «BANK_ACCOUNT 55779911»
Account No. «BANK_ACCOUNT 1234567»
iban: «BANK_ACCOUNT gb82west12345698765432»
IBAN (EUR account): «BANK_ACCOUNT FR14 2004 1010 0505 0001 3M02 606»
Name: «NAME John Smith»
Name: «NAME JOHN SMITH»
Name: «NAME Li Ming»
Name: «NAME Nguyen Van An»
Name: «NAME Tariq Hussain» (Manager)
Name: «NAME Alice»
Employee: «NAME Sarah Connor»
Employee Name: «NAME Dmitri Volkov» Employee ID: 4471
Patient's full name: «NAME Hope Winters»
Last name: «NAME Sparrow»
Full name: «NAME Summer Fields»
Name - «NAME Peter Jones»
Your name: «NAME Peter Jones»
Applicant 1 name: «NAME Peter Jones»
Name and surname: «NAME Jan Kowalski»
Emergency contact name: «NAME Li Na»
Home Address: «ADDRESS 221B Baker Street, London NW1 6XE, United Kingdom»
Home address: «ADDRESS 1600 Pennsylvania Ave NW, Washington, DC 20500».
Home address: «ADDRESS Room 1203, Block C, Taikoo Shing, Hong Kong»
Home address: «ADDRESS 12/F, 8 Tai Koo Wan Rd, Quarry Bay»
Home address: «ADDRESS Hauptstraße 5, 10115 Berlin»
Home address: «ADDRESS 14 rue de Rivoli, 75004 Paris»
Home address: «ADDRESS 7 The Willows»
Address (home): «ADDRESS 3 Oak Close, Bath»
Home: «ADDRESS 3 Oak Close, Bath BA1 2AB»
Customer address: «ADDRESS 3 Oak Close, Bath»
Current address: «ADDRESS 3 Oak Close, Bath»
手機：«PHONE 0912 345 678»
電話號碼：«PHONE (852) 2345 6789»
電話：«PHONE 852-23456789»
住宅電話：«PHONE (04)2234-5678»
聯繫電話是 «PHONE 6234 5678»。
電話：«PHONE 02-23456789»#123
电话号码就是«PHONE 82345678»
手机号（本人）：«PHONE 138 1234 5678»
身份證：«ID_NUMBER A1234563»
身分證號：«ID_NUMBER a123456789»
身份证号码：«ID_NUMBER 1101 0519 4912 3100 21»
澳門身份證：«ID_NUMBER 1234567(8)»
護照：«PASSPORT 312345678»
护照号是«PASSPORT G12345678»，请核对。
銀行賬戶：«BANK_ACCOUNT 004-567-123456-833»
郵局帳號：«BANK_ACCOUNT 0001234-0567890»
卡號：«BANK_CARD 1234-5678-9012-3456»
姓名：«NAME 张伟»　身份证号：«ID_NUMBER 11010519491231002X»
姓名：«NAME 司徒美堂»
姓名：«NAME 康健»
姓名：«NAME 安然»（女）
姓名：«NAME 陳方安生»
姓名：«NAME 金鑫» 年龄：30
姓名：«NAME 阿依古丽»
姓名：«NAME 王不凡»
姓名：«NAME 李小明»男
學生姓名：«NAME 許家豪»，班級：三年二班
我叫«NAME 赵磊»，住在«ADDRESS 南京市鼓楼区中山路18号»。
緊急聯絡人：«NAME 張美玲»（母親）
法定代表人：«NAME 马国强»
住址：«ADDRESS 新界沙田第一城12座8樓C室»
住址：«ADDRESS 106台北市大安區復興南路一段390號2樓之1»
通訊地址：«ADDRESS 新北市板橋區文化路一段188巷5弄3號4樓»
家庭地址：«ADDRESS 朝阳区望京西园四区410楼1门302»，电话«PHONE 13812345678»
住址：«ADDRESS 天津市河西区友谊路（近银河广场）5号201»
居住地址：«ADDRESS 幸福小区3-2-501»
住所：«ADDRESS 南京市玄武区锁金村12栋2单元301室»
Mobile number: «PHONE 07123 456789»
Home phone (evenings only): «PHONE 01865 496000»
Her phone is «PHONE 07700900999».
Telephone – «PHONE 0207 946 0999»
Tel «PHONE 6789 0123»
Cellular: «PHONE 4155550134»
Phone #: «PHONE (02) 9876 5432»
Best number to reach me: «PHONE 6789 0120»
Handphone: «PHONE 012-345 6789»
Social Security No (USA) «ID_NUMBER 321-54-9876»
SSN# «ID_NUMBER 321-54-9876»
His social security number is listed as «ID_NUMBER 321-54-9876».
National Insurance No.: «ID_NUMBER AB123456C»
Identity card no.: «ID_NUMBER Y123456(9)»
Driving licence number: «ID_NUMBER MORGA753116SM9IJ»
Passport no: «PASSPORT PA0941262»
The passport number, «PASSPORT 488839667», expires soon.
Passport Number (Canada): «PASSPORT AB123456»
Credit card number is «BANK_CARD 1111 2222 3333 4445».
Corporate card: «BANK_CARD 1111-2222-3333-4445»
Bank account: «BANK_ACCOUNT 31926819»
Bank account number (IBAN): «BANK_ACCOUNT NL91 ABNA 0417 1643 00»
Sort code: «BANK_ACCOUNT 601613»; Account no: «BANK_ACCOUNT 31926819»
Account number is «BANK_ACCOUNT 0123456789».
Name: «NAME Emily Carter»
Name: «NAME Chloé Lefèvre»
Name: Mr «NAME Wong Ka Ming»
Name: «NAME Hiroshi Tanaka»
Name: «NAME Chidi Okafor-Smith»
Name: «NAME Derek Castle»
Name: «NAME Ashok Kumar», aged 41
Full Name: «NAME Winston Churchyard»
Cardholder name: «NAME J. R. Hartley»
Next of kin: «NAME Margaret Price» (mother)
Home address: «ADDRESS 27 Station Road, Little Whinging, Surrey, GU1 1AA»
Home address: «ADDRESS Flat A, 15/F, Tower 2, Ocean Shores, Tseung Kwan O»
Home address is «ADDRESS 4 Privet Drive».
Home address: «ADDRESS 350 5th Ave #21, New York, NY 10118»
Residential address (UK): «ADDRESS 10 Downing Close, Newcastle upon Tyne NE1 7RU»
Home addr: «ADDRESS 4 Privet Drive»
電話：«PHONE 3456 7890»
流動電話：«PHONE 5432 1098»
手機　«PHONE 0987-654-321»
連絡電話：«PHONE 07-3456789»
電話（公司）：«PHONE 03-5712121»
身份證號：«ID_NUMBER 44030119900307123X»
身份證字號為«ID_NUMBER B120863514»
身份证 «ID_NUMBER 440301900307123»
護照號：«PASSPORT 300123456»
护照编号：«PASSPORT E 12345678»
銀行戶口：«BANK_ACCOUNT 012-875-0-123456-7»
开户行：工商银行，账号：«BANK_ACCOUNT 1001234509006700123»
信用卡號碼：«BANK_CARD 5432 1098 7654 3210»
姓名：«NAME 林志玲»
姓名：«NAME 吴昊»，男，35岁
姓名:«NAME 郭靖» 住址:«ADDRESS 湖北省襄阳市樊城区长虹路9号»
姓名（正楷）：«NAME 鄭秀文»
中文姓名：«NAME 梁朝偉»　英文姓名：«NAME LEUNG Chiu Wai»
患者姓名：«NAME 苗青»
申請人：«NAME 蘇文傑»
姓名：«NAME 田中太郎»
住址：«ADDRESS 高雄市苓雅區四維三路2號»
住址：«ADDRESS 九龍觀塘翠屏邨翠柳樓1203室»
家庭住址是«ADDRESS 西安市雁塔区小寨西路26号院»。
常住地址：«ADDRESS 云南省大理市喜洲镇周城村三组»
`);

export const ORDINARY = lines(`
Name: Apache Kafka
Name: Grafana Loki, Version: 3.0
Name: Bill Payment
Name: June Budget
Prepared by: Human Resources
Approved by: Chief Financial Officer
Approved by: Thomas Jefferson University
Completed by: April
Claims must be submitted by May Day, and approved by Finance.
From: London Heathrow To: Abu Dhabi
Dear Hiring Manager,
Mr President, I rise to speak.
Title: Mr Mrs Ms Other
编制：人力资源部　审核：财务部　批准：董事长
承辦人：總務處
经理：高铁
主管：高档房
GL account 610-20-4000 is for hotels.
官方微信：shop_2024
Part 412-55-7810 replaces 412-55-7809.
Charge it to account code 410-20-3000.
料號：300-12-4567
Use 000-12-3456, 412-00-7810, AB-412-55-7810 or 412-55-7810-02.
Name: Salesforce CRM
Name: Max Retries
Name: Max Connections
Name: Nginx Ingress
Name: Baker Street
Name of payee: Lloyds Bank
Mobile 12345678 subscribers
We sold mobile phones 25000000 units
手机 12000000 台
通讯地址：杭州市滨江区科技园3幢201室
Bank account: Balance 12345678
Ledger account 40100020 holds travel.
Policy number: 07123456789
Name: Travel policy
Name: Travel Policy
Name: Annual Leave Request Form
Name: Acme Holdings Ltd
Name: Bluetooth Speaker
Name: Kubernetes
Product name: Aurora Borealis
File name: Jane.docx
Company name: Morgan Stanley
Name of the scheme: Erasmus Mundus
Full name: as shown on your passport
Full name: Required
Full name: General Data Protection Regulation
Contact: Human Resources
Contact person: Line Manager
The name is printed on the card.
Name, address and phone number are required.
姓名须与证件一致
姓名：须与证件一致
姓名：必填
姓名、住址、电话等信息应当保密。
姓名和住址
姓名 性别 单位 金额
申请人为单位的，应当加盖公章。
联系人：办公室
负责人：项目经理
收件人：财务部
申请人：高新技术企业
戶名：台灣電力公司
经办人：（签字）
住址变更的，应当在30日内申报。
住址：以户口簿为准
家庭住址：须填写至门牌号
住址为本市行政区域的居民可以申请。
办公地址：北京市海淀区中关村大街1号
公司地址：台北市信義區松仁路100號12樓
地址：广州市天河区天府路1号2号楼
退货地址：杭州市余杭区文一西路969号3栋2单元
邮寄地址：深圳市福田区福中三路市民中心C区
Office address: 1 Canada Square, London E14 5AB
Address: 100 Main Street, Suite 400, Boston
Our mailing address is 10 Market Street, Leeds.
Home address: must match your ID within 30 days
Home address changes take 5 working days.
IP address: 192.168.100.200
Your parcel 4111111111111111 is on its way.
Your package (4111111111111111) has left the depot.
The tracking number for your delivery is 4111111111111111.
Invoice number (VAT): 4111 1111 1111 1111
Order reference: 5500000000000004
Waybills 4111111111111111, 5500000000000004 and 4012888888881881 are late.
4111111111111111 is your tracking number.
您的包裹4111111111111111已发出。
運單號碼：4111111111111111
訂單編號為4111111111111111
快递单号（顺丰）：4111111111111111
Order number: 07700900456
Part no. 219-09-9999
Order ID number: 12345678
订单号：A123456789
Phone allowance: 1200 a year, from 2024-03-01
Mobile: 2024-03-01
Phone: 1000-2000 yuan
手机：1000000元
电话费每月不超过200元
Call 0800 123 4567 or 0300 123 4567.
客服電話：0800-123-456
A passport is valid for 10 years, and costs 12000.
Passport: 2024-03-01
护照有效期为10年
Account: 10000000 USD
账户余额为12345678元
The account is 1,250,000 in credit.
Bank account: 2023-2024
The card is 85.60 mm wide.
Budget 5000 8000, in 2023 2024, range 6500-7500
营业执照号码：440301123456789，许可证号：12345678
The fee is $4,501,234² and 10³ units cost 1381234567⁸.
Name: Expense Claims
Name: Remote Working Guidelines
Name: Q3 Budget
Name: Microsoft Teams
Name: Google Drive
Name: Adobe Photoshop
Name: Hong Kong
Name: San Francisco
Name: Grace Period
Name: Covid Guidance
Name: Wi-Fi Access
Name: iPhone 15 Pro
Name: GDPR
Name: [your name]
Name: ____________
First name: string
Last name: Optional
Recipient: All Staff
Recipient: Finance Director
Payee: HMRC
Payee: Thames Water
Beneficiary: Oxfam International
Customer: Northwind Traders
Contact: IT Helpdesk
Contact: Payroll
Signed: Chief Executive
Signature: Date:
Account name: Petty Cash
Bank name: Wells Fargo
Domain name: Example.com
The applicant's name is checked against the register.
Please write your full name in BLOCK CAPITALS.
Full name - Required for all bookings
Call 999 in an emergency; call 0808 157 0192 otherwise.
Text: 12345678 characters
Cell A1234567
Work: 0900-1700
Phone hours: 0900-1730
Phone: 09.00-17.30
Mobile: 1 200 000 users
Employee ID number: 100234
Policy ID number: 20240001
Account 4010-2000 is for travel.
Account code: 60010001
The card was 20240301.
Gift card: 5000 10000 20000
Passport fee: 120000
Passports 1234567 were issued
Residence: 183 days in the UK
Residence in New York, NY 10001 is required
Delivery address: Goods In, Unit 4, Riverside Industrial Estate, Leeds
Billing address: Accounts Payable, Acme Ltd, 1 High Street, Leeds
Address: 1 Infinite Loop, Cupertino, CA 95014
Tracking no: 4111 1111 1111 1111
Shipment ID 4111111111111111 was delivered.
Invoice INV 4111111111111111 is overdue.
Purchase order #4111111111111111
Your parcel, number 4111111111111111, is here.
Your parcel from our Leeds warehouse, sent on 3 May, is 4111111111111111.
DHL: 4111111111111111
Serial number (device): 4111111111111111
取件码4111111111111111
交易单号：4111111111111111
發票號碼：4111111111111111
姓名：张贴于门口
姓名：请用正楷
姓名：本人
姓名：同上
姓名：中文
姓名：XXX
姓名为空时不得提交
负责人：王牌项目组
负责人：各部门
申请人：个人
收款人：供应商
客户：华为
客户：李宁公司
员工：全职
学生：半价
学生：周一
患者：高血压
客户：黄浦区
配偶：无
户籍所在地：本市
户籍地为北京市朝阳区的，可以申请
居住地：城市或乡镇
住址：省市区街道门牌号
住所：深圳市南山区科技园南路8号A座
联系地址：广州市越秀区府前路1号
账号：admin123456
手机2000-3000元补贴
卡号为16位数字
身份证18位，护照9位
电话：12345
Service Bulletin 737-31-1860 applies.
Signed: May 29, 1979
向户籍所在地街道办事处（镇政府）递交申请
Name: Data Retention Schedule
Name: Parental leave
Name: Onboarding Checklist
Name: Cybersecurity Handbook
Name: Zoom Webinar
Name: Manchester Branch
Name: Project Phoenix
Policy name: Bring Your Own Device
Hotel name: Holiday Inn
Full name: see section 4
Surname: Use capitals
Contact: Customer Services
Contact: Reception
Employee: Full Time
Applicant: Sole Trader
Head office address: 25 Bank Street, London E14 5JP
Registered address: 2 Castle Lane, Bristol BS1 3AD
Returns address: Unit 7, Meadow Way, Luton LU1 1AA
Send it to our address: 3 Mill Lane, York
Home address: Not required for contractors
Employees who live at Crown House pay 40 a week.
Your parcel number is 4929123456789015.
Order 5105105105105100 has shipped.
Invoice no. 4012888888881881, dated 2024-05-01
Consignment: 4012 8888 8888 1881
Mobile phones up to 1500 are refunded.
Phone bills over 2,500,000 need approval.
The account was opened on 01.03.2024.
Passport photos must be 35x45 mm.
ID card fee: 150.00
Card limit: 10000000
姓名应与护照一致
姓名：与身份证一致
姓名：限20个字符
姓名或名称：某某有限公司
名称：差旅管理办法
联系人：人力资源部
负责人：总经理
申请人：符合条件的居民
住址：详见附件1
住址证明须为3个月内
辦公地址：香港中環皇后大道中99號20樓
門市地址：台中市西屯區台灣大道三段99號
您的快递4012888888881881已签收
訂單4012888888881881已出貨
电话补贴：300元/月
手机号码须为11位
银行账户余额不得低于1000000元
护照工本费120元
`);

export const asWritten = (line) => line.replace(/«[A-Z_]+ ([^»]*)»/g, "$1");
export const asMasked = (line) => line.replace(/«([A-Z_]+) [^»]*»/g, "[$1]");
