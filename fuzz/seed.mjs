// Fills fuzz/corpus with inputs to start from, made of the project's own tests and lessons.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";

function textsIn(folder, extension) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(extension));
  return names.map((name) => readFileSync(join(folder, name), "utf8"));
}

const modules = textsIn("core", ".ll");
const passesOf = (ir) => /^; passes: (.*)/m.exec(ir)?.[1] ?? "default";

const PASTES = [
  (ir) => `@@ -0,0 +1 @@\n${ir.replace(/^/gm, "+")}`,
  (ir) => `See:\n\`\`\`llvm\n${ir.replaceAll("  ", "\u00a0 ")}\`\`\`\n`,
  (ir) => ir.replace(/^(declare|attributes|[@!]).*\n/gm, ""),
  (ir) => `${ir.replace(/@(\w+)\(/, "@$1(int)(")}[truncated; too many lines]\n`,
  (ir) => `; *** IR Dump After A on f ***\n${ir}; *** IR Dump After B on f ***\n${ir}`,
  (ir) => `; RUN: opt < %s -basicaa -licm -S \\\n; RUN: | opt -passes='function(gvn)'\n${ir}`,
];

function log(ir, index) {
  const [definition = "", name = "f"] = /^define.*?@([\w.]+).*?^}\n/ms.exec(ir) ?? [];
  const renamed = (text) => text.replace(/%([a-z])\b/g, "%$1.1");
  const blocks = definition.split("\n").slice(1, -2).join("\n");
  const [first, second] = index % 2 ? ["At Start", "After"] : [`Before SROAPass on ${name}`, "Before"];
  return `*** IR Dump ${first} ***\n; ModuleID = 'a'\n${ir}
*** IR Dump ${second} GVNPass on ${name} ***\n${renamed(definition)}remark: a.c:1:2: hoisting
*** IR Dump ${second} LICMPass on loop %l in function ${name} ***\n\n; Preheader:\n${renamed(blocks)}
*** IR Pass LoopDeletionPass invalidated ***
*** IR Dump ${second} InlinerPass on (${name}) ***\n${definition}
*** IR Dump ${second} GlobalOptPass on [module] ***\n; ModuleID = 'a'\n${renamed(ir)}`;
}

const TABS = ["ir", "cfg", "alias-sets", "memoryssa", "dominators", "run", "assembly"];

function link(ir, index) {
  const name = /^define.*?@([\w.]+)/m.exec(ir)?.[1] ?? "f";
  const item = { inst: index % 9 };
  const view = {
    function: name,
    step: 1,
    decision: index % 2 ? 1 : null,
    tab: TABS[index % TABS.length],
    selection: item,
    compare: index % 5 ? null : { passes: "gvn", step: 1 },
    graphs: { overlay: index % 2 ? "frequency" : "must-execute", loop: { block: 1 }, members: [{ inst: item }] },
    run: { inputs: { [name]: "i32 [1, 2]\n3" } },
    assembly: { intel: index % 2 === 0, live_ranges: true },
  };
  const input = { passes: passesOf(ir), forced: [{ function: name, step: 1, ...item }], ir };
  return JSON.stringify({ view, document: { input } }, null, 1);
}

const assignments = textsIn("assignments", ".toml");
const inlineScripts = assignments.flatMap((text) => [...text.matchAll(/(?:starter|script) = '''(.*?)'''/gs)].map((found) => found[1]));
const scripts = [...inlineScripts, ...["assignments", "core/script/tests"].flatMap((folder) => textsIn(folder, ".py"))];
const handouts = JSON.parse(readFileSync("static/assignments.json", "utf8")).map(([, , json]) => json);

const SEEDS = {
  ir: modules,
  repair: modules.map((ir, index) => PASTES[index % PASTES.length](ir)),
  log: modules.map(log),
  pipeline: [...modules.map(passesOf), "function(require<aa>,loop-mssa(licm<allowspeculation>)),print<loops>"],
  link: [...modules.map(link), "v1.eJyrrgUAAXUA-Q"],
  lesson: textsIn("static/lessons", ".toml"),
  script: scripts,
  assignment: [...assignments, ...handouts.map((json) => JSON.parse(json).document.assignment)],
  submission: [
    ...scripts,
    ...assignments.flatMap((text) => text.match(/^define.*?^}/gms)),
    ...handouts.map((json) => `http://localhost/#v1.${deflateSync(json).toString("base64url")}`),
  ],
};

for (const [target, seeds] of Object.entries(SEEDS)) {
  const folder = join("fuzz/corpus", target);
  mkdirSync(folder, { recursive: true });
  seeds.forEach((seed, index) => writeFileSync(join(folder, `seed-${index}`), seed));
}
