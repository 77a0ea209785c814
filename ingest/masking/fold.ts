// Only the characters that labels, addresses and surnames use. Each pair is a Traditional form and its Simplified one.
const PAIRS =
  "電电話话機机傳传聯联繫系係系絡络號号碼码證证護护銀银帳账賬账帐账戶户儲储記记會会駕驾駛驶鄉乡軍军統统編编訂订單单運运遞递發发貨货額额" +
  "幣币條条為为爲为請请撥拨動动來来線线辦办經经負负責责簽签當当擔担監监員员緊紧屬属親亲長长學学開开現现遷迁訊讯郵邮區区縣县鎮镇樓楼棟栋" +
  "層层廈厦園园廣广場场業业廠厂倉仓庫库門门務务處处廳厅組组隊队團团項项級级別别齡龄稱称職职須须應应寫写與与準准詳详無无關关時时間间約约" +
  "繳缴轉转匯汇對对據据購购產产檔档標标題题網网財财採采計计劃划們们註注冊册營营總总館馆醫医臺台灣湾韓韩鄰邻邨村閣阁況况費费類类狀状態态" +
  "陳陈張张劉刘黃黄楊杨趙赵吳吴孫孙馬马羅罗鄭郑謝谢許许鄧邓馮冯蕭萧蔣蒋葉叶蘇苏呂吕盧卢鍾钟鐘钟譚谭陸陆賈贾韋韦鄒邹閆闫龍龙賀贺顧顾龔龚" +
  "萬万錢钱嚴严湯汤賴赖莊庄溫温顏颜歐欧陽阳諸诸華华魯鲁齊齐喬乔聶聂龐庞藍蓝簡简連连紀纪畢毕麥麦鄺邝紅红塗涂遊游闕阙饒饶駱骆鮑鲍寧宁範范" +
  "審审試试鐵铁擬拟製制復复覆复書书託托報报見见錄录創创訴诉險险銷销後后國国歲岁價价規规圖图認认貫贯紹绍薦荐詢询驗验領领筆笔講讲師师眾众";
const SIMPLIFIED = new Map((PAIRS.match(/../g) ?? []).map((pair) => [pair.charAt(0), pair.charAt(1)]));
const TRADITIONAL = new RegExp(`[${[...SIMPLIFIED.keys()].join("")}]`, "g");

/** Folds widths, dashes and scripts one for one, so that positions hold in the original. A raised mark stays raised. */
export function fold(text: string): string {
  return text
    .replace(/[\uff01-\uff5e]/g, (character) => String.fromCharCode(character.charCodeAt(0) - 0xfee0))
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u3000\u00a0]/g, " ")
    .replace(TRADITIONAL, (character) => SIMPLIFIED.get(character) ?? character)
    .replaceAll("﹕", ":")
    .replaceAll("︰", ":")
    .replaceAll("’", "'")
    .replaceAll("￥", "¥");
}
