const forms = [...document.forms];
const unsaved = new Set();
let saving = Promise.resolve(); // one at a time, so that the last change is the one kept
let bankShown = "";

function showBank(bank) {
  if (bankShown === (bankShown = JSON.stringify(bank))) return;
  for (const form of forms) {
    form.querySelector(".bank").replaceChildren(...bank.map(([points, comment]) => {
      const button = document.createElement("button");
      button.type = "button";
      button.textContent = comment ? `${points ?? "–"} · ${comment}` : points;
      button.onclick = () => {
        form.elements.points.value = points ?? "";
        form.elements.comment.value = comment || form.elements.comment.value;
        form.requestSubmit();
      };
      return button;
    }));
  }
}

async function send(form) {
  const { points, comment } = form.elements;
  const sent = [points.value, comment.value];
  const status = form.querySelector("output");
  let reply;
  try {
    const mark = { ...form.dataset, question, points: sent[0], comment: sent[1] };
    reply = await (await fetch("mark", { method: "POST", body: JSON.stringify(mark) })).json();
  } catch {
    reply = { error: words.lost };
  }
  status.textContent = reply.error ?? words.saved;
  status.className = reply.error ? "error" : "small muted";
  if (reply.error) return;
  if (points.value === sent[0] && comment.value === sent[1]) unsaved.delete(form);
  form.className = `card ${reply.verdict}`;
  form.querySelector(".score").outerHTML = reply.score;
  document.querySelector("nav [aria-current] b").textContent = reply.left || "";
  showBank(reply.bank);
}

function save(form) {
  unsaved.add(form);
  saving = saving.then(() => send(form));
}

forms.forEach((form, index) => {
  form.oninput = () => unsaved.add(form);
  form.onchange = () => form.reportValidity() && save(form);
  form.onsubmit = (event) => {
    event.preventDefault();
    save(form);
    forms[index + 1]?.elements.points.focus();
  };
});
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
