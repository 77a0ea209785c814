// Times the policy team's rules, which turn a question into regions and years, on every province and city.
// Usage: node bench/regions.mjs
import { fileURLToPath } from "node:url";
import { divisions, namesOf, shortName } from "../dist/language/gazetteer/names.js";
import { importTeamModule } from "../dist/team/source/modules.js";

const TARGET_MS = 10;
const rules = fileURLToPath(new URL("../examples/policy/question/question.ts", import.meta.url));
const { prepareRules, readQuestion } = await importTeamModule(rules);

const loadingFrom = performance.now();
prepareRules();
console.log(`Tables built in ${Math.round(performance.now() - loadingFrom)} ms, once a worker.`);

const PLACES = divisions()
  .filter(([code]) => code.endsWith("00"))
  .map(([code, name]) => ({ short: shortName(name), english: namesOf(code).en }));
const KINDS = {
  Chinese: ({ short }) => `对比2023和2024年${short}新能源车补贴政策变化，并给中小经销商落地建议`,
  English: ({ english }) => `How did EV subsidies change in ${english} from 2022 to 2024?`,
  "unknown region": ({ short }) => `请问${short.slice(0, -1)}魑省的新能源车补贴是多少`,
  "1,000 characters": ({ short }) =>
    `${short}和江苏省去年的新能源车补贴标准是多少，需要哪些材料？`.repeat(40).slice(0, 1000),
};

/** Processor time is given too, since on a busy machine the clock mostly measures waiting. */
function timeOf(question) {
  const [from, used] = [performance.now(), process.cpuUsage()];
  try {
    readQuestion({ question }, "2024-11-15");
  } catch (error) {
    if (!error.code?.startsWith("REGION_")) throw error;
  }
  const { user, system } = process.cpuUsage(used);
  return { wall: performance.now() - from, cpu: (user + system) / 1000 };
}

console.log(`First question: ${timeOf(KINDS.Chinese(PLACES[0])).wall.toFixed(1)} ms.`);
const rows = Object.entries(KINDS).map(([kind, ask]) => {
  const times = PLACES.map((entry) => timeOf(ask(entry)));
  const at = (share, clock) => {
    const sorted = times.map((time) => time[clock]).sort((a, b) => a - b);
    return Number(sorted[Math.ceil(share * sorted.length) - 1].toFixed(2));
  };
  return { kind, questions: times.length, p50Ms: at(0.5, "wall"), p95Ms: at(0.95, "wall"), p95CpuMs: at(0.95, "cpu") };
});
console.table(rows);
process.exitCode = rows.every(({ p95Ms }) => p95Ms < TARGET_MS) ? 0 : 1;
