import type { Fate, Finding } from "../../../contracts/knowledge/why.js";
import { type AnswerLanguage, nameOf } from "../notices.js";

/** A finding's facts, as a sentence has them. */
interface Facts extends Pick<Finding, "source" | "day" | "asked" | "rank" | "limit"> {
  name: string;
  rival: string;
  chance: string;
  rivalChance: string;
  needed: string;
  /** A clause that names the question's words which the passage lacks, or nothing. */
  lacking: string;
  /** What helps a passage that matched too weakly. */
  strengthen: string;
}

type Sentences = (facts: Facts) => [says: string, advice: string];

const SENTENCES: Record<Fate, Record<AnswerLanguage, Sentences>> = {
  quoted: {
    en: ({ name }) => [`The answer quotes ${name}.`, "There is nothing to do."],
    zh: ({ name }) => [`回答已引用${name}。`, "无需处理。"],
  },
  amended: {
    en: ({ name, rival }) => [
      `That passage of ${name} was amended or repealed by ${rival}, so it is quoted only as the old wording.`,
      "If that is wrong, correct the amendment.",
    ],
    zh: ({ name, rival }) => [
      `${name}的这一段已被${rival}修改或废止，因此只作为原文附上。`,
      "如有误，请更正该修改关系。",
    ],
  },
  not_ingested: {
    en: ({ source }) => [
      `There is no document at ${source} among those that may be read here.`,
      "Check the path, or ingest the file.",
    ],
    zh: ({ source }) => [`可读的文档中没有 ${source}。`, "请核对路径，或导入该文件。"],
  },
  words_not_found: {
    en: ({ name }) => [
      `No passage of ${name || "the documents that may be read here"} has those words.`,
      "Give fewer words, as the document has them, or ingest the file that has them.",
    ],
    zh: ({ name }) => [
      `${name || "可读的文档"}中没有含这些字句的段落。`,
      "请照原文少给几个词，或导入含有这些字句的文件。",
    ],
  },
  awaiting_confirmation: {
    en: ({ name }) => [`${name} is an upload that nobody has confirmed, so it is not searched.`, "Confirm it."],
    zh: ({ name }) => [`${name}是尚未确认的上传文件，不参与检索。`, "请确认该文档。"],
  },
  deprecated: {
    en: ({ name }) => [`${name} is deprecated, so it is not searched.`, "Restore it if it still holds."],
    zh: ({ name }) => [`${name}已停用，不参与检索。`, "如仍然有效，请恢复它。"],
  },
  quarantined: {
    en: ({ name }) => [`${name} is quarantined, so it is not searched.`, "Ingest it again, and run the patrol."],
    zh: ({ name }) => [`${name}已被隔离，不参与检索。`, "请重新导入，再运行巡检。"],
  },
  deleted: {
    en: ({ name }) => [`${name} was deleted.`, "Ingest the file again to bring it back."],
    zh: ({ name }) => [`${name}已被删除。`, "重新导入该文件即可恢复。"],
  },
  damaged: {
    en: ({ name }) => [`Chunks of ${name} are missing from the index.`, "Run the patrol, which indexes it again."],
    zh: ({ name }) => [`索引中缺少${name}的部分内容。`, "请运行巡检，以重建其索引。"],
  },
  expired: {
    en: ({ name, day }) => [
      `That passage of ${name} is no longer in force${day ? ` (last valid day ${day})` : ""}.`,
      "Correct its dates if they are wrong, or ingest its successor.",
    ],
    zh: ({ name, day }) => [
      `${name}的这一段已失效${day ? `（有效至${day}）` : ""}。`,
      "日期有误请更正，否则请导入新版文件。",
    ],
  },
  not_yet_effective: {
    en: ({ name, day }) => [
      `That passage of ${name} is not in force until ${day}.`,
      "Correct the day if it is wrong, or ask as of that day.",
    ],
    zh: ({ name, day }) => [`${name}的这一段自${day}起才生效。`, "日期有误请更正，或按该日期提问。"],
  },
  draft: {
    en: ({ name }) => [`${name} is a draft, which is never an answer.`, "Ingest its final version."],
    zh: ({ name }) => [`${name}只是草案，不能作为答案。`, "请导入正式版本。"],
  },
  changed: {
    en: ({ name }) => [
      `That passage of ${name} was changed by a document that cannot be shown here.`,
      "Whoever keeps that document can put it where these askers may read it.",
    ],
    zh: ({ name }) => [`${name}的这一段已被一份无法出示的文件修改。`, "可请该文件的管理者将其放到提问者可读的目录。"],
  },
  other_subject: {
    en: ({ name, asked }) => [
      `The question names "${asked}", and that passage of ${name} is about another place, year, model or subject.`,
      "If it does apply, correct its region or dates, add a synonym, or pin an answer.",
    ],
    zh: ({ name, asked }) => [
      `问题问的是“${asked}”，而${name}的这一段讲的是别的地区、年份、型号或事项。`,
      "如确实适用，请更正其地区或日期、添加同义词，或指定答案。",
    ],
  },
  not_retrieved: {
    en: ({ name, lacking, strengthen }) => [`The search did not find that passage of ${name}${lacking}.`, strengthen],
    zh: ({ name, lacking, strengthen }) => [`检索没有找到${name}的这一段${lacking}。`, strengthen],
  },
  cut_at_retrieval: {
    en: ({ name, rank, limit, lacking, strengthen }) => [
      `That passage of ${name} was number ${rank} in the search, of which only the first ${limit} are judged${lacking}.`,
      strengthen,
    ],
    zh: ({ name, rank, limit, lacking, strengthen }) => [
      `${name}的这一段在检索中排第${rank}，而只有前${limit}个会被评判${lacking}。`,
      strengthen,
    ],
  },
  cut_at_reranker: {
    en: ({ name, rank, limit, lacking, strengthen }) => [
      `That passage of ${name} was number ${rank} before reranking, and not among the ${limit} that the reranker read${lacking}.`,
      strengthen,
    ],
    zh: ({ name, rank, limit, lacking, strengthen }) => [
      `${name}的这一段在重排前排第${rank}，不在重排模型读过的${limit}段之列${lacking}。`,
      strengthen,
    ],
  },
  cut_at_candidates: {
    en: ({ name, rank, limit, chance, lacking, strengthen }) => [
      `That passage of ${name} was number ${rank} with a chance of ${chance}, and only ${limit} candidates were kept${lacking}.`,
      strengthen,
    ],
    zh: ({ name, rank, limit, chance, lacking, strengthen }) => [
      `${name}的这一段概率为${chance}，排第${rank}，而候选只保留了${limit}个${lacking}。`,
      strengthen,
    ],
  },
  under_threshold: {
    en: ({ name, chance, needed, lacking, strengthen }) => [
      `That passage of ${name} had a chance of ${chance}, and an answer needs ${needed}${lacking}.`,
      strengthen,
    ],
    zh: ({ name, chance, needed, lacking, strengthen }) => [
      `${name}的这一段概率为${chance}，而作答需要${needed}${lacking}。`,
      strengthen,
    ],
  },
  outranked: {
    en: ({ name, chance, rival, rivalChance, lacking, strengthen }) => [
      `That passage of ${name}, with a chance of ${chance}, lost to one of ${rival} with ${rivalChance}${lacking}.`,
      `${strengthen} If the winner is out of date, deprecate it.`,
    ],
    zh: ({ name, chance, rival, rivalChance, lacking, strengthen }) => [
      `${name}的这一段概率为${chance}，输给了${rival}中概率为${rivalChance}的一段${lacking}。`,
      `${strengthen}如胜出的文档已过时，请停用它。`,
    ],
  },
  less_trusted: {
    en: ({ name, rival }) => [
      `${name} matches as well, but ${rival} is more trusted and so comes first.`,
      "Raise its trust, or pin an answer.",
    ],
    zh: ({ name, rival }) => [
      `${name}同样贴合，但${rival}的可信级别更高，因此优先。`,
      "请提高其可信级别，或指定答案。",
    ],
  },
  pinned_answer: {
    en: ({ name, rival }) => [
      `The pinned answer ${rival} wins over ${name} for this question.`,
      "Change or remove the pinned answer if it is wrong.",
    ],
    zh: ({ name, rival }) => [`对这个问题，指定答案${rival}优先于${name}。`, "如指定答案有误，请修改或删除它。"],
  },
  model_choice: {
    en: ({ name, chance }) => [
      `That passage of ${name} had a chance of ${chance}, and the language model did not pick it.`,
      "Its reasons are in this run's steps. Pin an answer to settle it.",
    ],
    zh: ({ name, chance }) => [
      `${name}的这一段概率为${chance}，语言模型没有选它。`,
      "理由见本次运行的步骤。可指定答案。",
    ],
  },
};

const WEAK: Record<AnswerLanguage, (lacks: string[]) => Pick<Facts, "lacking" | "strengthen">> = {
  en: (lacks) =>
    lacks.length > 0
      ? {
          lacking: `: it lacks the question's ${lacks.map((word) => `"${word}"`).join(", ")}`,
          strengthen: "Add a synonym if the document has another word for that, or pin an answer.",
        }
      : { lacking: "", strengthen: "Pin an answer, or give the passage a heading that says what it answers." },
  zh: (lacks) =>
    lacks.length > 0
      ? {
          lacking: `：它没有问题中的${lacks.map((word) => `“${word}”`).join("、")}`,
          strengthen: "如文档另有说法，请添加同义词，或指定答案。",
        }
      : { lacking: "", strengthen: "请指定答案，或给这一段加上点明主题的标题。" },
};

function percent(chance = 0): string {
  return `${Number((chance * 100).toFixed(1))}%`;
}

/** What happened, in one sentence, and what to do about it. */
export function sentencesFor(finding: Finding, language: AnswerLanguage): { says: string; advice: string } {
  const { fate, rival = {}, chance, needed, lacks = [] } = finding;
  const [says, advice] = SENTENCES[fate][language]({
    ...finding,
    ...WEAK[language](lacks),
    name: nameOf(finding, language),
    rival: nameOf(rival, language),
    chance: percent(chance),
    rivalChance: percent(finding.rival?.chance),
    needed: percent(needed),
  });
  return { says, advice };
}
