const forms = [...document.forms];
const alarm = document.getElementById("alarm");
const failed = new Set();
const bank = new Map(); // it only grows, so that no button moves from under a click
let saving = Promise.resolve(); // one at a time, so that the last change is the one kept
let trouble = "";

// A field's default value is what the server holds.
const fieldsOf = (form) => [form.elements.points, form.elements.comment];
const isEdited = (form) => fieldsOf(form).some((field) => field.value !== field.defaultValue);

function button(label, onclick) {
  return Object.assign(document.createElement("button"), { type: "button", textContent: label, onclick });
}

function showBank(entries) {
  const keyOf = (entry) => (entry.comment ? `comment ${entry.comment}` : entry.points);
  for (const entry of entries) {
    const key = keyOf(entry);
    if (entry !== entries.find((other) => keyOf(other) === key)) continue; // with rarer points
    if (!bank.has(key)) {
      const places = [...document.querySelectorAll(".bank")];
      bank.set(key, { buttons: places.map((place) => place.appendChild(button(""))) });
    }
    const shown = bank.get(key);
    if (shown.label === entry.label) continue;
    shown.label = entry.label;
    for (const reuse of shown.buttons) {
      reuse.innerHTML = entry.label;
      reuse.onclick = () => give(reuse.form, entry.points, entry.comment);
    }
  }
}

function give(form, points, comment) {
  if (points) form.elements.points.value = points;
  if (comment) form.elements.comment.value = comment;
  form.requestSubmit();
}

function tell(form, message, isError) {
  const status = form.querySelector("output");
  status.textContent = message;
  status.className = isError ? "error" : "small muted";
  failed[isError ? "add" : "delete"](form);
  alarm.textContent = failed.size ? words.unsaved + failed.size + words.show : trouble;
  alarm.hidden = !alarm.textContent;
  return status;
}

// Take over the server's mark. What was typed since `basis` stays.
function adopt(form, card, basis) {
  for (const field of fieldsOf(form)) {
    const typed = field.value === basis[field.name] ? card[field.name] : field.value;
    field.defaultValue = card[field.name];
    if (field.value !== typed) field.value = typed;
  }
  form.dataset.version = card.version;
  form.className = `card ${card.verdict}`;
  form.querySelector(".score").outerHTML = card.score;
}

function show(form, card, sent) {
  if (card.outcome === "new-answer") return tell(form, words[card.outcome], true);
  if (card.outcome === "saved") {
    adopt(form, card, sent);
    delete form.dataset.confirm;
    form.querySelector(".changed")?.remove();
    return tell(form, words.saved, false);
  }
  const theirs = [card.points || "–", card.comment, card.signature].filter(Boolean).join(" · ");
  const choose = (property) => {
    const { points, comment } = form.elements;
    adopt(form, card, { points: points[property], comment: comment[property] });
    tell(form, card.signature, false);
    save([form]);
  };
  tell(form, `${words[card.outcome]}${theirs} `, true).append(
    button(words.keep, () => choose("value")),
    button(words.replace, () => choose("defaultValue")),
  );
}

function isValid(form) {
  const { points } = form.elements;
  // A Chinese input method types full-width digits, and 。 for the point.
  const text = points.value.normalize("NFKC").replace(/[。,]/, ".").trim();
  const valid = !text || (/^(\d+\.?\d*|\.\d+)$/.test(text) && Number(text) <= points.dataset.most);
  if (valid && text !== points.value) points.value = text;
  if (!valid) tell(form, points.title, true);
  else if (failed.has(form) && !isEdited(form)) tell(form, "", false);
  return valid;
}

async function send(chosen, confirm) {
  const due = chosen.filter((f) => isValid(f) && (isEdited(f) || (confirm && f.dataset.confirm)));
  if (!due.length) return;
  const marks = due.map(({ dataset: { student, question, answer, version }, elements }) => (
    { student, question, answer, version, points: elements.points.value, comment: elements.comment.value }
  ));
  let reply;
  try {
    reply = await (await fetch("mark", { method: "POST", body: JSON.stringify(marks) })).json();
  } catch {
    reply = { error: words.lost };
  }
  if (reply.error) {
    for (const form of due) tell(form, reply.error, true);
    setTimeout(save, 3000, due, confirm);
    return;
  }
  trouble = reply.trouble;
  due.forEach((form, index) => show(form, reply.cards[index], marks[index]));
  for (const count of document.querySelectorAll("[data-waiting]")) {
    count.textContent = reply.waiting[count.dataset.waiting] || "";
  }
  showBank(reply.bank);
}

function save(chosen, confirm = false) {
  saving = saving.then(() => send(chosen, confirm)).then(() => dispatchEvent(new Event("saved")));
  return saving;
}

function goTo(form) {
  if (!form) return;
  form.elements.points.focus({ preventScroll: true });
  form.elements.points.select();
  const fits = form.offsetHeight < innerHeight;
  form.scrollIntoView({ block: fits ? "nearest" : "end" });
}

forms.forEach((form, index) => {
  const step = (by) => {
    if (!isValid(form)) return form.elements.points.select();
    save([form], by > 0);
    if (index + by < forms.length) goTo(forms[index + by]);
    else document.getElementById("next")?.focus();
  };
  form.onchange = () => save([form]);
  form.onsubmit = (event) => {
    event.preventDefault();
    step(1);
  };
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || event.target.type === "button") return;
    if (event.shiftKey && event.target === form.elements.comment) return; // a new line
    event.preventDefault();
    step(event.shiftKey ? -1 : 1);
  };
  form.querySelector(".suggestion")?.addEventListener("click", (event) => give(form, event.target.value));
});

// A click on a button leaves the focus where it is: a save on leaving a field could move the button.
addEventListener("mousedown", (event) => event.target.closest("form button") && event.preventDefault());
alarm.onclick = () => goTo(forms.find((form) => failed.has(form)));
for (const link of document.querySelectorAll("nav a, header a")) {
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    saving.then(() => location.assign(link.href));
  };
}
addEventListener("beforeunload", (event) => forms.some(isEdited) && event.preventDefault());
