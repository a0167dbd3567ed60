// What a plain text box needs to be fit for Python: colour, indenting, and running by key.

import { highlighted } from "./highlight.js";

const INDENT = "    ";

// Through execCommand, because nothing else keeps the browser's undo history.
function type(box, text) {
  if (!document.execCommand(text ? "insertText" : "delete", false, text)) {
    box.setRangeText(text, box.selectionStart, box.selectionEnd, "end");
    box.dispatchEvent(new Event("input"));
  }
}

const lineStart = (box) => box.value.slice(0, box.selectionStart).lastIndexOf("\n") + 1;
const beforeCaret = (box) => box.value.slice(lineStart(box), box.selectionStart);

function shiftLines(box, outwards) {
  const start = lineStart(box);
  const newline = box.value.indexOf("\n", Math.max(box.selectionStart, box.selectionEnd - 1));
  const end = newline < 0 ? box.value.length : newline;
  const lines = box.value.slice(start, end);
  const shifted = outwards ? lines.replace(/^ {1,4}/gm, "") : lines.replace(/^/gm, INDENT);
  if (shifted === lines) return;
  const several = box.selectionStart < box.selectionEnd;
  box.setSelectionRange(start, end);
  type(box, shifted);
  if (several) box.setSelectionRange(start, start + shifted.length);
}

// The box's own text is transparent. A coloured copy lies under it, and sets its height.
export function paint(box) {
  box.previousElementSibling.replaceChildren(highlighted(box.value));
}

export function makeEditor(box, run) {
  // Tab indents only once the reader has typed or clicked here, so it never traps a passer-by.
  let editing = false;
  box.addEventListener("pointerdown", () => (editing = true));
  box.addEventListener("blur", () => (editing = false));
  box.addEventListener("input", () => (editing = true));

  // A click on a blank selects it, so that typing replaces it.
  box.addEventListener("click", () => {
    const caret = box.selectionStart;
    const blank = box.value.indexOf("...", caret - 3);
    if (caret === box.selectionEnd && blank >= 0 && blank <= caret) box.setSelectionRange(blank, blank + 3);
  });

  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") editing = false;
    if (event.key === "Enter" && (event.shiftKey || event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      run();
    } else if (event.key === "Tab" && editing) {
      event.preventDefault();
      if (event.shiftKey || box.selectionStart < box.selectionEnd) shiftLines(box, event.shiftKey);
      else type(box, INDENT);
    }
  });

  // A phone's keyboard sends no usable key events, but it does send this one.
  let rewriting = false;
  box.addEventListener("beforeinput", (event) => {
    if (event.inputType !== "insertLineBreak" || rewriting) return;
    const line = beforeCaret(box);
    const indent = line.match(/^ */)[0] + (/^[^#]*:\s*$/.test(line) ? INDENT : "");
    if (!indent) return;
    event.preventDefault();
    rewriting = true;
    type(box, `\n${indent}`);
    rewriting = false;
  });
}
