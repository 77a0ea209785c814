import { expect, test } from "vitest";
import { linesRead, read } from "../fixtures.js";

const STRIKE = "text-decoration: line-through";
const styled = async (css, body) => (await read("a.html", `<style>${css}</style><p class="fee">${body}</p>`)).text;

test.each([
  ["a style", "", '<b style="TEXT-DECORATION-LINE: underline line-through">8</b>'],
  ["a class", `<!-- .x, .was { color: red; ${STRIKE} red } -->`, '<b class="a was"><i>8</i></b>'],
  ["its place", `@media screen { .fee > b:first-child { ${STRIKE} } }`, "<b>8</b>"],
  ["a rule that is important", `b { ${STRIKE} !important }`, '<b style="text-decoration: none">8</b>'],
  ["a rule beside one that is not understood", `b::after, b { ${STRIKE} } %% { x`, "<b>8</b>"],
  ["a class whose style sheet is not at hand", "", '<b class="line-through">8</b>'],
  ["a variable", ":root { --old: line-through } b { text-decoration: var(--old) red }", "<b>8</b>"],
  ["combining strokes", "", "8\u0336"],
])("text struck by %s is left out", async (_, css, struck) => {
  expect(await styled(css, `Pay $${struck}5.`)).toBe("Pay $5.");
});

test.each([
  `b#now { text-decoration: none } .fee b { ${STRIKE} }`,
  `b { ${STRIKE} } b { text-decoration: underline }`,
  "p { --old: line-through } b { --old: none; text-decoration: var(--old, line-through) }",
  `b:hover { ${STRIKE} } b::before { ${STRIKE} } .other b { ${STRIKE} }`,
  `@media print { b { ${STRIKE} } } /* b { ${STRIKE} } */`,
])("%s strikes nothing", async (css) => {
  expect(await styled(css, 'Pay $<b id="now">8</b>5.')).toBe("Pay $85.");
});

test("a phrase that a class hides is left out, unless some screens show it", async () => {
  const body = 'Pay $<span class="old">8</span>5.';
  expect(await styled(".old { display: none }", body)).toBe("Pay $5.");
  expect(await styled("@media (max-width: 30em) { .old { display: none } }", body)).toBe("Pay $85.");
});

test("a struck cell keeps its place, and a struck row goes, in Markdown too", async () => {
  const table = `<table><tr><th>Size<th>Was<th>Is<tr><td>S<td style="${STRIKE}">4<td>3<tr style="${STRIKE}"><td>M<td>6<td>5</table>`;
  for (const name of ["a.html", "a.md"]) expect(await linesRead(name, table)).toEqual(["Size | Was | Is", "S |  | 3"]);
});

test.each([
  ["10<sup>-6</sup>", "10⁻⁶"],
  ["70<sup>1,2</sup>", "70¹,²"],
  ["70<sup>3 </sup>5", "70³ 5"],
  ["70<sup>1 per cent</sup>", "70 1 per cent"],
  ["11<sub>2</sub>", "11₂"],
  ["2<sup>nd</sup>", "2nd"],
  ['70<a class="note" href="#n">4</a>', "70⁴"],
  ['70<span style="position: relative; top: -0.5em">4</span>', "70⁴"],
  ['70<span style="position: relative; top: -1px">4</span>', "704"],
])("%s reads %s", async (html, shown) => {
  expect(await styled(".note { vertical-align: super }", html)).toBe(shown);
});

test("tick boxes are read", async () => {
  const boxes = '<input type="checkbox">Day <input type="checkbox" checked>Night <font face="Wingdings">þ</font>Sunday';
  expect(await styled("", boxes)).toBe("☐Day ☑Night ☑Sunday");
});

test("a table in a cell keeps its rows and empty cells, and says which row and column held it", async () => {
  const inner = (price) => `<table><tr><td>Size<td>Day<td>Week<tr><td>Small<td><td>${price}</table>`;
  const html = `<table><tr><td>Item<td>North<td>South<tr><td>Van<td>${inner(200)}<td>${inner(220)}Fuel is extra.<tr><td>Bike<td>5<td>6</table>`;
  expect(await linesRead("a.html", html)).toEqual([
    "Item | North | South",
    "Van",
    "Van / North | Size | Day | Week",
    "Van / North | Small |  | 200",
    "Van / South | Size | Day | Week",
    "Van / South | Small |  | 220",
    "Fuel is extra.",
    "Item | North | South",
    "Bike | 5 | 6",
  ]);
});

test("frames and pictures are reported, and icons are not", async () => {
  const html = '<p>Rates:</p><iframe src="rates.html"></iframe><img src="rates.png"><img src="a.png" width="16">';
  expect((await read("a.html", html)).warnings).toEqual([
    { code: "PART_NOT_READ", message: "Text inside frames is not read, and the file has 1." },
    { code: "PICTURES_NOT_READ", message: "Text inside pictures is not read, and the file has 1." },
  ]);
});

test.each([
  [
    "a symbol font reaches into inner tags",
    '<font face="Wingdings"><b>þ</b><i style="font-family:Arial"> Paid</i></font>',
    "☑ Paid",
  ],
  [
    "a struck choice takes its tick box along",
    '<span class="struck"><input type="checkbox" checked>Day</span> Night',
    "Night",
  ],
  [
    "an escaped class strikes",
    '<style>p > .md\\:Gone { text-decoration: line-through }</style><p><b class="a md:Gone">5</b> 6</p>',
    "6",
  ],
  [
    "the later of two equal rules wins",
    '<style>.b { text-decoration: line-through } .a { text-decoration: none }</style><p><b class="a b">5</b> 6</p>',
    "5 6",
  ],
])("%s", async (_, html, text) => {
  expect((await read("a.html", html)).text).toBe(text);
});
