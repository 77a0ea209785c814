import { posix } from "node:path";
import type { Blobs } from "../../../../bus/blobs/blobs.js";
import type { Output } from "../../../../contracts/api/operations.js";
import type {
  PINNED_ANSWER_OPERATIONS,
  PinnedAnswerView,
  PinnedContent,
} from "../../../../contracts/api/pinned-answers.js";
import { BureauError, codedError } from "../../../../contracts/errors/errors.js";
import { knowledgeDelete, knowledgeIndex } from "../../../../contracts/knowledge/index-skills.js";
import {
  type Basis,
  PINNED_LIMITS,
  type PinnedTerms,
  pickedBasisOf,
} from "../../../../contracts/knowledge/pinned-answer.js";
import { isWithin, isWithinAny } from "../../../../contracts/values/paths.js";
import type { BlobRef } from "../../../../contracts/values/primitives.js";
import { questionKey } from "../../../../contracts/values/text.js";
import { propertiesOf } from "../../../../engine/schemas.js";
import { pinnedFile, pinnedPath } from "../../../../knowledge/pinned/file.js";
import type { Call, Handlers } from "../../../operations/call.js";
import type { Admission } from "../../../runtime/admission.js";
import { demandScope, grantedOf } from "../grants.js";
import type { PatrolParts } from "../patrol/patrol-parts.js";
import { screenNames } from "../screen-names.js";
import type { PinnedAnswers } from "./pinned-answers.js";
import type { PinnedDocument, Shelf } from "./shelf.js";

interface HandlerParts extends Pick<PatrolParts, "catalog" | "control" | "systemRuns"> {
  blobs: Blobs;
  admission: Admission;
  pinnedAnswers: PinnedAnswers;
}

const WAIT_MS = 240_000;

function invalid(message: string): BureauError {
  return codedError("INVALID_INPUT", message);
}

function distinct(questions: string[]): string[] {
  const keys = questions.map(questionKey);
  const kept = questions.filter((_, at) => keys.indexOf(keys[at] as string) === at);
  if (kept.length > PINNED_LIMITS.wordings + 1) throw invalid(`wordings: give at most ${PINNED_LIMITS.wordings}.`);
  return kept;
}

/** What the content leaves unsaid stays as it was, with any flag on it. */
async function basesOf(
  call: Call,
  shelf: Shelf,
  { answer, passage, restsOn }: PinnedContent,
  held: Basis[],
): Promise<Basis[]> {
  if (answer && passage) throw invalid("Give either an answer or a passage.");
  for (const path of [...(restsOn ?? []), ...(passage ? [passage.path] : [])]) demandScope(call, "read", path);
  const picked = passage ? [await shelf.pick(passage)] : held.filter((basis) => basis.passage && !answer);
  const named = held.filter((basis) => !basis.passage);
  if (!restsOn) return [...picked, ...named];
  const unseen = named.filter(({ path }) => !isWithinAny(path, call.caller.grants.knowledge.read));
  const given = [...new Set(restsOn)].map((path) => named.find((basis) => basis.path === path) ?? shelf.basisAt(path));
  return [...picked, ...unseen, ...given];
}

/** Each write is a run of `ingest` by the caller, so its grants, the policies and the record are those of any document. */
export function pinnedAnswerHandlers(parts: HandlerParts): Handlers<typeof PINNED_ANSWER_OPERATIONS> {
  const { control, systemRuns, blobs, admission, pinnedAnswers } = parts;

  async function keptAt(call: Call, path: string): Promise<[Shelf, PinnedDocument]> {
    demandScope(call, "write", path);
    const shelf = await pinnedAnswers.shelf();
    const document = shelf.find(path);
    if (document) return [shelf, document];
    throw codedError("DOCUMENT_NOT_FOUND", `There is no pinned answer at ${path}.`);
  }

  async function save(
    call: Call,
    path: string,
    content: string | BlobRef,
    pinnedAnswer: PinnedTerms,
    replaced?: PinnedDocument,
  ): Promise<Output<"answers.pin">> {
    const { caller, signal } = call;
    const { firstDay, lastDay } = pinnedAnswer;
    grantedOf(control, call, "ingest");
    if (!propertiesOf(control.team.manifest.workflows.ingest?.input).pinnedAnswer)
      throw invalid("This team's own `ingest` must take `pinnedAnswer`, and pass it to knowledge.index.");
    if (firstDay && lastDay && lastDay < firstDay)
      throw invalid(`The last day (${lastDay}) is before the first (${firstDay}).`);
    const { refusal } = await screenNames(parts, caller.name, { workflow: "ingest", input: { path }, labels: {} });
    if (refusal) throw BureauError.from(refusal);
    admission.check(caller.name, "ingest");
    const file = typeof content === "string" ? await blobs.put(Buffer.from(content)) : content;
    const input = { path, file, pinnedAnswer, replaces: replaced?.entry.original.$blob };
    const owner = { client: caller.name, address: caller.address };
    const output = await systemRuns.perform(
      "ingest",
      JSON.parse(JSON.stringify(input)),
      { signal, waitMs: WAIT_MS },
      owner,
    );
    const [shelf, saved] = await keptAt(call, path);
    const warnings = knowledgeIndex.output.safeParse(output).data?.warnings ?? [];
    return { ...(await shelf.viewOf(saved, caller.grants.knowledge.read)), warnings };
  }

  return {
    async "answers.pin"({ question, to, ...content }, call) {
      demandScope(call, "write", pinnedPath(to, question));
      if (!content.answer && !content.passage) throw invalid("Give an answer or a passage.");
      const shelf = await pinnedAnswers.shelf();
      const asksIt = ({ entry }: PinnedDocument): boolean =>
        posix.dirname(entry.path) === to &&
        entry.pinnedAnswer.questions.map(questionKey).includes(questionKey(question));
      const held = (shelf.find(pinnedPath(to, question)) ?? shelf.all().find(asksIt))?.entry;
      const questions = distinct([...(held?.pinnedAnswer.questions ?? [question]), ...(content.wordings ?? [])]);
      const { answer = "", firstDay, lastDay } = content;
      const terms = {
        firstDay: firstDay ?? undefined,
        lastDay: lastDay ?? undefined,
        restsOn: await basesOf(call, shelf, content, []),
      };
      return save(call, held?.path ?? pinnedPath(to, question), pinnedFile({ questions, answer }), terms);
    },
    async "answers.edit"({ path, ...content }, call) {
      const [shelf, document] = await keptAt(call, path);
      const held = document.entry.pinnedAnswer;
      const { wordings = held.questions.slice(1), firstDay = held.firstDay, lastDay = held.lastDay } = content;
      const restsOn = await basesOf(call, shelf, content, held.restsOn);
      const answer = content.passage ? "" : (content.answer ?? (await shelf.answerOf(document)));
      const [before, after] = [
        pinnedFile({ questions: held.questions, answer: await shelf.answerOf(document) }),
        pinnedFile({ questions: distinct([...held.questions.slice(0, 1), ...wordings]), answer }),
      ];
      const terms = { firstDay: firstDay ?? undefined, lastDay: lastDay ?? undefined, restsOn };
      return save(call, path, after === before ? document.entry.original : after, terms, document);
    },
    async "answers.confirm"({ path }, call) {
      const [shelf, document] = await keptAt(call, path);
      const { firstDay, lastDay, restsOn: held } = document.entry.pinnedAnswer;
      if (!held.every((basis) => isWithinAny(basis.path, call.caller.grants.knowledge.read)))
        throw codedError("PERMISSION_DENIED", `${path} rests on a document that you may not read.`);
      const picked = pickedBasisOf(document.entry.pinnedAnswer);
      if (picked && !(await shelf.passageOf(picked)))
        throw codedError(
          "PASSAGE_NOT_FOUND",
          `${picked.path} no longer has the passage. Pick another, or write the answer.`,
        );
      const restsOn = held.flatMap((basis) =>
        shelf.lapseAt(basis.path) ? [] : shelf.basisAt(basis.path, basis.passage),
      );
      return save(call, path, document.entry.original, { firstDay, lastDay, restsOn }, document);
    },
    async "answers.unpin"({ path }, call) {
      const { caller, signal } = call;
      await keptAt(call, path);
      admission.check(caller.name, knowledgeDelete.name);
      await systemRuns.call(
        knowledgeDelete,
        { path },
        { signal, waitMs: WAIT_MS },
        { client: caller.name, address: caller.address },
      );
      return { path };
    },
    async "answers.pinned"({ folder }, { caller }) {
      const { read, write } = caller.grants.knowledge;
      const shelf = await pinnedAnswers.shelf();
      const views: PinnedAnswerView[] = [];
      for (const document of shelf
        .all()
        .filter(({ entry }) => isWithin(entry.path, folder) && isWithinAny(entry.path, write)))
        views.push(await shelf.viewOf(document, read));
      const rankOf = ({ flags, confirmedOn }: PinnedAnswerView): string => `${Number(flags.length > 0)} ${confirmedOn}`;
      return {
        pinnedAnswers: views.sort(
          (left, right) => rankOf(right).localeCompare(rankOf(left)) || left.question.localeCompare(right.question),
        ),
      };
    },
    async "answers.golden"({ path }, call) {
      const [shelf, document] = await keptAt(call, path);
      const { goldenFileOf } = await import("./golden-file.js");
      return goldenFileOf(await shelf.viewOf(document, call.caller.grants.knowledge.read), shelf.today);
    },
  };
}
