import { says } from "../../support/scripted-endpoint.js";

/** A line of a script that plans these questions. Each is its text, or its fields. */
export const plans = (...questions) =>
  says({ questions: questions.map((each) => ({ words: "", ...(each.question ? each : { question: each }) })) });

/** A line that gets the control questions right, and for each real one picks the passages that hold some words. */
export const picks =
  (...wanted) =>
  (response, body) => {
    const { questions } = JSON.parse(body.messages[1].content);
    const words = ["caretaker", ...wanted.slice(0, questions.length - 3), null, "dusk"];
    const answers = questions.map(({ id, passages }, at) => {
      const holding = passages.filter(({ text }) => words[at] && text.includes(words[at]));
      return [id, { why: `It says ${words[at]}.`, passages: holding.map((passage) => passage.id) }];
    });
    says(Object.fromEntries(answers))(response);
  };
