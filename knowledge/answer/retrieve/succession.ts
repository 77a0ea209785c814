import { standingOf } from "../../catalog/standing.js";
import type { Library } from "../expand/expand.js";
import { coverageOf, keywordsOf, vocabularyOf } from "../match/coverage.js";
import type { Match } from "../match/features.js";
import type { Scored } from "../match/scorer.js";

/**
 * People ask in the words of the rule that they know. When the best match has been superseded, the successor's passage
 * that is most like it is told so, as the feature `succeeds`.
 */
export function withSuccession(matches: readonly Scored[], { links, asOf }: Library): Match[] {
  const ended = matches.find(({ clash }) => !clash);
  const document = ended?.passage.hit.document;
  const successor = document && standingOf(document, asOf) === "expired" && links.successorOf(document);
  const heirs = matches.filter(({ passage, clash }) => passage.hit.document === successor && !clash);
  if (!ended || heirs.length === 0) return [...matches];
  const vocabularies = heirs.map(({ passage: { headings, lead, body } }) =>
    vocabularyOf([...headings, lead, body].join(" ")),
  );
  const old = keywordsOf([...ended.passage.headings, ended.passage.body].join(" "), vocabularies);
  const likeness = heirs.map(({ passage, features }, at) => {
    const speaksOfDocuments = features.frontMatter || passage.body.includes(ended.passage.title);
    return speaksOfDocuments
      ? 0
      : coverageOf([...old, ...ended.keywords], vocabularies[at] as (typeof vocabularies)[number]);
  });
  const best = Math.max(...likeness);
  const heir = best > 0 ? heirs[likeness.indexOf(best)] : undefined;
  return matches.map((match) =>
    match === heir ? { ...match, features: { ...match.features, succeeds: ended.score } } : match,
  );
}
