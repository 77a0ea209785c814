import { expect, test } from "vitest";
import { EMBEDDED_TEXTS_MAX, packed } from "../../../../contracts/knowledge/embed-skill.js";
import { examplesOf, fitSimilarity, toEmbed } from "../../../../gateway/features/chat/similarity.js";

// Stand-ins for a model's vectors. `shared` is what some models put into every one.
test.each([0, 3])("an intent scores high near its phrases and low far off, with %d in common", (shared) => {
  const vectorOf = (values) => packed(Float32Array.from([shared, ...values]));
  const examples = ["pay", "pay", "fly", "fly"].map((intent) => ({ intent, text: "" }));
  const phrases = [
    [1, 0.2, 0, 0],
    [1, -0.2, 0, 0],
    [0, 0.2, 1, 0],
    [0, -0.2, 1, 0],
  ];
  const scoresOf = fitSimilarity(examples, phrases.map(vectorOf));
  const [near, far] = [
    [1, 0, 0.1, 0],
    [0, 0, 0, 1],
  ].map((values) => scoresOf(vectorOf(values)));
  expect(near.pay).toBeGreaterThan(0.8);
  expect(Math.max(near.fly, far.pay, far.fly)).toBeLessThan(0.15);
});

test("a large team's phrases are thinned from first to last, so that each language keeps some", () => {
  const phrases = [...Array(100).fill("pay"), ...Array(100).fill("付款")];
  const examples = examplesOf([..."abcdefghij"].map((name) => ({ name, phrases })));
  expect(examples).toHaveLength(EMBEDDED_TEXTS_MAX);
  expect(examples.filter(({ intent, text }) => intent === "j" && text === "付款")).toHaveLength(30);
});

test("ids are not embedded", () => expect(toEmbed("u1001 的订单Ａ１００１到哪了")).toBe("的订单 到哪了"));
