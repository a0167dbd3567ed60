// A decision types its points into each answer that has none, and they are saved like any others.
function undecided(button) {
  const scope = button.closest("section") ?? document;
  return [...scope.querySelectorAll("form.pending")].filter(
    (form) => !form.elements.points.value && form.dataset[button.dataset.decision],
  );
}

const decisions = [...document.querySelectorAll("[data-decision]")];

function countUndecided() {
  for (const button of decisions) {
    const count = undecided(button).length;
    button.disabled = !count;
    button.querySelector("b").textContent = count ? `×${count}` : "";
  }
}

for (const button of decisions) {
  const undo = button.parentElement.querySelector(".undo");
  button.onclick = async () => {
    const chosen = undecided(button);
    for (const form of chosen) form.elements.points.value = form.dataset[button.dataset.decision];
    await save(chosen);
    const given = new Map(chosen.map((form) => [form, form.dataset.version]));
    undo.hidden = false;
    undo.onclick = () => {
      const untouched = chosen.filter((f) => !isEdited(f) && f.dataset.version === given.get(f));
      for (const form of untouched) form.elements.points.value = "";
      undo.hidden = true;
      save(untouched);
    };
  };
}
addEventListener("saved", countUndecided);
countUndecided();
