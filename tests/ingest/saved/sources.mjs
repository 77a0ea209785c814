// A text, a workbook and a deck in flat OpenDocument XML. No reader should give a word that starts with GONE.
const OASIS = {
  office: "office",
  style: "style",
  text: "text",
  table: "table",
  draw: "drawing",
  meta: "meta",
  number: "datastyle",
  presentation: "presentation",
  fo: "xsl-fo-compatible",
  svg: "svg-compatible",
};
const NAMESPACES = `${Object.entries(OASIS)
  .map(([prefix, name]) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
  .join(" ")} xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2"
  xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"`;

const flat = (kind, { styles = "", automatic = "", masters = "" }, body) => `<?xml version="1.0" encoding="UTF-8"?>
<office:document ${NAMESPACES} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.${kind}">
<office:meta><meta:initial-creator>行政部</meta:initial-creator><dc:date>2025-03-04T09:00:00</dc:date></office:meta>
<office:styles>${styles}</office:styles><office:automatic-styles>${SPANS}${automatic}</office:automatic-styles>
<office:master-styles>${masters}</office:master-styles>
<office:body><office:${kind}>${body}</office:${kind}></office:body></office:document>`;

const STRIKE = 'style:text-line-through-style="solid" style:text-line-through-type="single"';
const textStyle = (name, family, settings) =>
  `<style:style style:name="${name}" style:family="${family}"><style:text-properties ${settings}/></style:style>`;
const SPANS = Object.entries({
  struck: STRIKE,
  hidden: 'text:display="none"',
  raised: 'style:text-position="super 58%"',
  bold: 'fo:font-weight="bold"',
})
  .map(([name, settings]) => textStyle(name, "text", settings))
  .join("");
const span = (style, text) => `<text:span text:style-name="${style}">${text}</text:span>`;
const p = (text, style) => `<text:p${style ? ` text:style-name="${style}"` : ""}>${text}</text:p>`;
const list = (style, items) =>
  `<text:list text:style-name="${style}">${items.map((item) => `<text:list-item>${item}</text:list-item>`).join("")}</text:list>`;
const numbered = (level, format, prefix, suffix) =>
  `<text:list-level-style-number text:level="${level}" style:num-format="${format}" style:num-prefix="${prefix}" style:num-suffix="${suffix}"/>`;
const LISTS = `<text:list-style style:name="steps">${numbered(1, "1", "", ".")}${numbered(2, "a", "(", ")")}</text:list-style>
<text:list-style style:name="articles">${numbered(1, "一, 二, 三, ...", "第", "条")}</text:list-style>
<text:list-style style:name="bullets">${[1, 2].map((level) => `<text:list-level-style-bullet text:level="${level}" text:bullet-char="•"/>`).join("")}</text:list-style>`;
const COVERED = "<table:covered-table-cell/>";
const cell = (content, settings = "") =>
  `<table:table-cell ${settings}>${content.startsWith("<text:p") ? content : p(content)}</table:table-cell>`;
const row = (...cells) =>
  `<table:table-row>${cells.map((each) => (each.startsWith("<table:") ? each : cell(each))).join("")}</table:table-row>`;
const table = (columns, rows, settings = "") =>
  `<table:table ${settings}><table:table-column table:number-columns-repeated="${columns}"/>${rows.join("")}</table:table>`;
const down = (text) => cell(text, 'table:number-rows-spanned="2"');
const across = (text) => cell(text, 'table:number-columns-spanned="2"');
const HOTELS = [
  row(down("City"), across("Hotel"), COVERED),
  row(COVERED, "Staff", "经理"),
  row("北京", down("500"), "700"),
  row("上海", COVERED, "750"),
];
const PICTURE =
  "<draw:image><office:binary-data>iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==</office:binary-data></draw:image>";
const comment = `<office:annotation>${p("GONE comment")}</office:annotation>`;

const change = (id, kind, content = "") =>
  `<text:changed-region text:id="${id}"><text:${kind}><office:change-info><dc:creator>Editor</dc:creator><dc:date>2025-03-01T09:00:00</dc:date></office:change-info>${content}</text:${kind}></text:changed-region>`;
const heading = (level, text) =>
  `<text:h text:style-name="Heading_20_${level}" text:outline-level="${level}">${text}</text:h>`;

export const policy = flat(
  "text",
  {
    styles: `<style:style style:name="Title" style:family="paragraph"/>${textStyle("Void", "paragraph", STRIKE)}
${[1, 2].map((level) => `<style:style style:name="Heading_20_${level}" style:display-name="Heading ${level}" style:family="paragraph" style:default-outline-level="${level}"/>`).join("")}`,
    automatic: `${LISTS}<style:page-layout style:name="page"/>`,
    masters: `<style:master-page style:name="Standard" style:page-layout-name="page"><style:header>${p("Effective date: 2025-04-01")}</style:header></style:master-page>`,
  },
  [
    `<text:tracked-changes>${change("old", "deletion", p("GONE sixty"))}${change("new", "insertion")}</text:tracked-changes>`,
    p("Travel Policy 差旅办法", "Title"),
    heading(1, "Claims"),
    p(
      'Claim within <text:change text:change-id="old"/><text:change-start text:change-id="new"/>thirty<text:change-end text:change-id="new"/> days.',
    ),
    p(
      `Meals are paid up to ${span("struck", "GONE €30 ")}€45${span("hidden", " GONE secret")} at the café “Zoë”.${comment}`,
    ),
    p("GONE by its style.", "Void"),
    p(
      `A room has 20 m${span("raised", "2")} or more.<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation><text:note-body>${p("Suites need approval.")}</text:note-body></text:note>`,
    ),
    p(
      'Write to <text:a xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="https://example.com/GONE">the travel desk</text:a> at desk@corp.example.',
    ),
    heading(2, "Steps"),
    list("steps", [
      p("Book the trip.") + list("steps", [p("Take the train."), p("Fly if it is far.")]),
      p("Keep the receipts."),
    ]),
    p(span("bold", "What to pack")),
    list("bullets", [p("A passport"), p("A charger")]),
    heading(1, "住宿标准"),
    list("articles", [p("员工出差应当事先申请，姓氏含𠮷字的照写。"), p("住宿费按下表报销。")]),
    table(3, HOTELS),
    p("Allowances differ by grade."),
    table(2, [
      row("Grade", "Allowance"),
      row("Junior", cell(p("") + table(2, [row("Item", "Amount"), row("Taxi", "20")]) + p(""))),
      row("Senior", "At cost"),
    ]),
    p(`See the map.<draw:frame text:anchor-type="as-char" svg:width="3cm" svg:height="3cm">${PICTURE}</draw:frame>`),
    p(
      `Ask first.<draw:frame text:anchor-type="paragraph" svg:width="5cm" svg:height="2cm"><draw:text-box>${p("Night trains are paid too.")}</draw:text-box></draw:frame>`,
    ),
  ].join(""),
);

const number = (value, style = "Default") =>
  `<table:table-cell table:style-name="${style}" office:value-type="float" office:value="${value}"/>`;
const date = (value) =>
  `<table:table-cell table:style-name="day" office:value-type="date" office:date-value="${value}"/>`;
const digits = (places) =>
  `<number:number number:decimal-places="${places}" number:min-decimal-places="${places}" number:min-integer-digits="1" number:grouping="true"/>`;
const formatted = (name) =>
  `<style:style style:name="${name}" style:family="table-cell" style:data-style-name="${name}-format"/>`;

export const rates = flat(
  "spreadsheet",
  {
    styles: textStyle("Called_20_off", "table-cell", STRIKE).replace(
      "style:family",
      'style:display-name="Called off" style:family',
    ),
    automatic: `<number:number-style style:name="yuan-format">${digits(2)}<number:text>元</number:text></number:number-style>
<number:percentage-style style:name="share-format">${digits(1)}<number:text>%</number:text></number:percentage-style>
<number:date-style style:name="day-format"><number:day/><number:text>/</number:text><number:month/><number:text>/</number:text><number:year/></number:date-style>
${["yuan", "share", "day"].map(formatted).join("")}${textStyle("void", "table-cell", STRIKE)}
<style:style style:name="unseen" style:family="table"><style:table-properties table:display="false"/></style:style>`,
  },
  [
    table(
      4,
      [
        row("Item", "Price", "Discount", "From"),
        row(cell(p("Locker 储物柜") + comment), number(1250.5, "yuan"), number(0.125, "share"), date("2025-03-01")),
        row(
          `Desk ${span("struck", "GONE ")}2 m${span("raised", "2")}`,
          number(-40, "yuan"),
          cell("GONE", 'table:style-name="void"'),
          date("2025-12-31"),
        ),
        row(
          "Both",
          '<table:table-cell table:style-name="yuan" table:formula="of:=[.B2]+[.B3]"/>',
          number(7),
          number(7),
        ),
      ],
      'table:name="Fees"',
    ),
    table(2, [row("GONE", "GONE")], 'table:name="Draft" table:style-name="unseen"'),
    table(3, HOTELS, 'table:name="住宿"'),
    table(
      2,
      [
        row("Course", "State"),
        row("First aid", "Open"),
        row("GONE rowing", "Cancelled"),
        `<calcext:conditional-formats><calcext:conditional-format calcext:target-range-address="Courses.A2:Courses.A3">
<calcext:condition calcext:apply-style-name="Called off" calcext:value="formula-is([.$B2]=&quot;Cancelled&quot;)" calcext:base-cell-address="Courses.A2"/>
</calcext:conditional-format></calcext:conditional-formats>`,
      ],
      'table:name="Courses"',
    ),
    // More text than one record of Excel 97 holds, with a strike beyond the break.
    table(
      2,
      [
        row("Rule", "Text"),
        ...Array.from({ length: 60 }, (_, at) =>
          row(`R${at}`, `${`第${at}项规定 applies. `.repeat(8)}${span("struck", "GONE")}`),
        ),
      ],
      'table:name="Rules"',
    ),
  ].join(""),
);

const at = (x, y) => `svg:x="${x}cm" svg:y="${y}cm" svg:width="10cm" svg:height="2cm"`;
const box = (x, y, content, role) =>
  `<draw:frame ${role ? `presentation:class="${role}" presentation:style-name="placed"` : ""} ${at(x, y)}><draw:text-box>${content}</draw:text-box></draw:frame>`;
const slide = (title, shapes, style = "shown") =>
  `<draw:page draw:style-name="${style}" draw:master-page-name="Default">${shapes.join("")}${title ? box(1, 1, p(title), "title") : ""}</draw:page>`;

export const deck = flat(
  "presentation",
  {
    automatic: `${LISTS}<style:style style:name="placed" style:family="presentation"/>
<style:page-layout style:name="page"><style:page-layout-properties fo:page-width="28cm" fo:page-height="21cm"/></style:page-layout>
<style:style style:name="unseen" style:family="drawing-page"><style:drawing-page-properties presentation:visibility="hidden"/></style:style>`,
    masters: '<style:master-page style:name="Default" style:page-layout-name="page"/>',
  },
  [
    slide("Safety Briefing 安全须知", [box(1, 5, p("For new staff"), "subtitle")]),
    slide("Fire drills", [
      box(
        1,
        5,
        list("bullets", [
          p(`Drills are held ${span("struck", "GONE yearly ")}twice a year.`) + list("bullets", [p("Use the stairs.")]),
        ]),
        "outline",
      ),
      box(1, 9, list("steps", [p("Raise the alarm."), p("Leave the building.")])),
      box(40, 5, p("GONE beside the slide")),
      `<presentation:notes>${box(1, 12, p("Wardens call 13812345678 first."), "notes")}</presentation:notes>`,
    ]),
    slide("GONE draft", [box(1, 5, p("GONE"))], "unseen"),
    slide("Exits", [
      box(14, 8, p("Leads to the yard.")),
      box(1, 8, p("Leads to the street.")),
      box(14, 5, p("East door")),
      box(1, 5, p("West door")),
      `<draw:g>${box(1, 16, p("Then wait."))}${box(1, 13, p("Meet at the gate."))}</draw:g>`,
      `<draw:frame ${at(14, 13)}>${PICTURE}</draw:frame>`,
    ]),
    slide("住宿标准", [`<draw:frame ${at(1, 5)}>${table(3, HOTELS)}</draw:frame>`]),
    slide("", [box(1, 5, p("Questions go to the front desk."))]),
  ].join(""),
);
