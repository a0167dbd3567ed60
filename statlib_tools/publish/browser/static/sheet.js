// A page of exercises: running answers, giving hints, keeping count and downloading the work.

import { makeEditor } from "./editor.js";
import * as python from "./python.js";
import { load, save, watch } from "./saved.js";
import { typeset } from "./typeset.js";

const sheet = document.querySelector(".exercise-sheet");
const editors = [...document.querySelectorAll(".exercise-editor")];
const words = JSON.parse(sheet.dataset.words);
const warning = sheet.querySelector("[role=alert]");

const say = (name, values = {}) => words[name].replace(/{(\w+)}/g, (_, key) => values[key]);
const keyOf = (element) => `${sheet.dataset.name}:${element.dataset.id}`;
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
let data;
let busy = false;

async function fetchJson(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.status} for ${url}`);
  return response.json();
}

function keep(element, changes) {
  if (!save(keyOf(element), changes)) warning.textContent = say("unsaved");
}

// Run code as the answer to an editor's exercise, showing progress and a way to stop.
async function attempt(editor, code, draw) {
  const [loading, stop, run] = ["loading", "stop", "run"].map((name) =>
    editor.querySelector(`.exercise-${name}`),
  );
  const [bar, stage] = loading.children;
  const show = (progress) => {
    if (progress.total) bar.value = progress.loaded / progress.total;
    else bar.removeAttribute("value");
    const sizes = { loaded: megabytes(progress.loaded), total: megabytes(progress.total) };
    stage.textContent = say(progress.stage, sizes);
  };
  const setBusy = (now) => {
    busy = now;
    loading.hidden = !now;
    // Not `disabled`, which would throw a keyboard user's place away.
    for (const button of document.querySelectorAll(".exercise-run, .exercise-fresh")) {
      button.setAttribute("aria-disabled", now);
    }
  };
  setBusy(true);
  show({ stage: "starting" });
  try {
    data ??= await fetchJson(sheet.dataset.jobs);
    const { sealed, wantsSympy } = data.jobs[editor.dataset.id];
    const job = { setup: data.setup, sealed, code, draw, language: data.language };
    stop.hidden = false;
    const sympy = wantsSympy || /\b(sympy|proof)\b/.test(code.replace(/#.*/g, ""));
    return await python.run({ ...job, wantsSympy: sympy }, show);
  } catch (error) {
    return { failure: "load", detail: error.message };
  } finally {
    if (document.activeElement === stop) run.focus();
    stop.hidden = true;
    setBusy(false);
  }
}

function connectEditor(editor) {
  const part = (name) => editor.querySelector(`.exercise-${name}`);
  const codeEditor = makeEditor(editor.querySelector("textarea"), () => check());
  const box = codeEditor.textarea;
  const starter = box.defaultValue;
  const firstNumbers = part("output").textContent;
  const saved = () => load(keyOf(editor));
  const numbers = () => saved().numbers ?? firstNumbers;
  let discarded; // what "start over" replaced, until the reader types again

  function show({ output, error = "", html = "", message = "" }) {
    part("output").textContent = output || numbers();
    part("error").textContent = error;
    part("verdicts").innerHTML = html; // escaped by statlib.course
    part("message").textContent = message;
    typeset(part("verdicts"));
  }

  function refresh() {
    const { code = starter, solved } = saved();
    if (box.value !== code) codeEditor.setOptions({ value: code });
    part("solved").hidden = !solved;
    part("reset").hidden = code === starter && discarded === undefined;
    part("reset").textContent = say(discarded === undefined ? "reset" : "undo");
  }

  function setCode(code, replaced) {
    discarded = replaced;
    keep(editor, { code: code === starter ? undefined : code });
    refresh();
  }

  async function run(code, draw, succeeded) {
    if (busy) {
      document.querySelector(".exercise-stop:not([hidden])")?.focus(); // show what is in the way
      return;
    }
    editor.classList.add("exercise-waiting");
    const { result, failure, detail } = await attempt(editor, code, draw);
    editor.classList.remove("exercise-waiting");
    if (result) succeeded(result);
    else show({ message: say(failure), error: detail });
  }

  const check = () =>
    run(box.value, saved().draw ?? 0, (result) => {
      if (result.solved) keep(editor, { solved: true });
      show({ ...result, message: result.error?.includes("ModuleNotFound") ? say("library") : "" });
      refresh();
      showProgress();
    });

  // The blank starter is what prints the numbers; the reader's own code may be half written.
  function drawAgain() {
    const draw = (saved().draw ?? 0) + 1;
    run(starter, draw, ({ output }) => {
      keep(editor, { draw, numbers: output });
      show({ message: say("fresh") });
    });
  }

  codeEditor.on("update", (code) => code !== (saved().code ?? starter) && setCode(code));
  part("run").addEventListener("click", check);
  part("stop").addEventListener("click", python.stop);
  part("fresh")?.addEventListener("click", drawAgain);
  part("reset").addEventListener("click", () =>
    discarded === undefined ? setCode(starter, box.value) : setCode(discarded),
  );
  watch(keyOf(editor), () => {
    refresh();
    show({});
    showProgress();
  });
  if (box.value !== starter && !saved().code) setCode(box.value); // typed before this script came
  refresh();
  show({});
}

// Each hint is offered once the one before it has been opened, and the solution last.
function connectHelp(help) {
  const folds = [...help.querySelectorAll(":scope > details")];
  const offer = () => {
    const { hints = 0, solved } = load(keyOf(help));
    folds.forEach((fold, i) => (fold.hidden = i > hints && !(solved && fold === folds.at(-1))));
  };
  folds.forEach((fold, i) =>
    fold.addEventListener("toggle", () => {
      if (fold.open) keep(help, { hints: Math.max(i + 1, load(keyOf(help)).hints ?? 0) });
      offer();
    }),
  );
  sheet.addEventListener("counted", offer);
  offer();
}

function showProgress() {
  const marked = editors.filter((editor) => editor.dataset.auto === "true");
  const count = { solved: marked.filter((e) => load(keyOf(e)).solved).length, total: marked.length };
  sheet.querySelector(".exercise-progress").hidden = count.total === 0;
  sheet.querySelector("progress").value = count.solved / Math.max(count.total, 1);
  sheet.querySelector("#exercise-count").textContent = say("progress", count);
  sheet.dispatchEvent(new Event("counted"));

  const key = `chapters:${document.documentElement.lang}`;
  const here = { title: sheet.dataset.title, path: location.pathname, ...count };
  if (count.solved) save(key, { [sheet.dataset.name]: here });
  const chapters = Object.entries(load(key)).sort(([a], [b]) => a.localeCompare(b));
  const list = sheet.querySelector(".exercise-chapters");
  list.hidden = chapters.length === 0;
  list.lastElementChild.replaceChildren(...chapters.map(([, chapter]) => chapterLine(chapter)));
}

function chapterLine(chapter) {
  const line = document.createElement("li");
  const link = document.createElement("a");
  link.href = chapter.path;
  link.textContent = chapter.title;
  line.append(link, ` · ${say("progress", chapter)}`);
  return line;
}

// An answer worked out by hand is right only for the numbers it was worked from, so pin them.
function answerCell(editor) {
  const { value, defaultValue: starter } = editor.querySelector("textarea");
  if (value === starter || !editor.querySelector(".exercise-fresh")) return value;
  const [, assignment] = starter.match(/(\w+)\.question\(/);
  return `${assignment}.fresh(${load(keyOf(editor)).draw ?? 0})  # ${say("pinned")}\n${value}`;
}

// The student's notebook, with the reader's code in its answer cells.
async function downloadWork(event) {
  event.preventDefault();
  const { href, download } = event.currentTarget;
  let notebook;
  try {
    notebook = await fetchJson(href);
  } catch {
    warning.textContent = say("offline");
    return;
  }
  for (const editor of editors) {
    const cell = notebook.cells.find(({ id }) => id === `answer-${editor.dataset.id}`);
    cell.source = answerCell(editor);
  }
  const file = new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
}

editors.forEach(connectEditor);
document.querySelectorAll(".exercise-help").forEach(connectHelp);
sheet.querySelector(".exercise-download").addEventListener("click", downloadWork);
showProgress();
sheet.classList.add("exercise-ready");
