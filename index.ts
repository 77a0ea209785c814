export { z } from "zod";
export { BureauError } from "./contracts/errors/errors.js";
export { defineFormat, type Format, type FormatContext, type FormatResult } from "./contracts/knowledge/format.js";
export {
  defineMaskingRule,
  type MaskingContext,
  type MaskingRule,
  type MaskingSpan,
} from "./contracts/knowledge/masking.js";
export {
  type ChunkStore,
  defineStore,
  type Hit,
  type IndexedChunk,
  type SparseVector,
  type StoreContext,
  type StoreDefinition,
  type StoredChunk,
  type StoreFilter,
  type StoreQuery,
} from "./contracts/knowledge/store.js";
export type { PolicyContext } from "./contracts/team/policy.js";
export { defineSkill, type Skill, type SkillContext } from "./contracts/team/skill.js";
export { defineSource, type SourceContext, type SourceItem } from "./contracts/team/source.js";
export { defineTeam, type SetupContext, type TeamDefinition } from "./contracts/team/team.js";
export { foldForms } from "./contracts/values/text.js";
export { type Classification, createClassifier } from "./gateway/features/chat/classifier.js";
export { clausesOf, declines, type Mood, moodOf } from "./gateway/features/chat/mood.js";
export { unsupportedFigures } from "./knowledge/answer/claims/support.js";
export { cellsOf, sentencesOf } from "./knowledge/answer/match/passages.js";
export { compareTrees, type NodePair } from "./knowledge/tree/compare.js";
export { ancestorsOf, subtreeOf, type Tree, type TreeNode, treeOf } from "./knowledge/tree/tree.js";
export { covers, membersOf } from "./language/gazetteer/codes.js";
export { namesOf } from "./language/gazetteer/names.js";
export { type PlaceMention, placesIn } from "./language/gazetteer/places.js";
export { placesLike } from "./language/gazetteer/suggestions.js";
export { CHINESE_NUMBER, chineseNumber, englishNumber } from "./language/numerals.js";
export { isChinese, simplified } from "./language/script.js";
export { defineAgent } from "./workers/agent/define.js";
export type { Agent } from "./workers/agent/perform.js";
export { mcpSkills } from "./workers/mcp/skills.js";
