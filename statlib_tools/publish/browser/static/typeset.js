// Mathematics in a verdict is made at run time, so it alone needs KaTeX in the browser.

let loading;

async function loadKatex() {
  const list = new URL("runtime.json", import.meta.url);
  const listing = await (await fetch(list, { cache: "no-cache" })).json();
  const src = new URL(`runtime/${listing["katex.js"].file}`, import.meta.url);
  await new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

export async function typeset(element) {
  const formulas = element.querySelectorAll(".math");
  if (formulas.length === 0) return;
  try {
    await (loading ??= loadKatex());
  } catch {
    loading = undefined; // the TeX stays as text, and the next verdict tries again
    return;
  }
  for (const formula of formulas) {
    const tex = formula.textContent.slice("\\(".length, -"\\)".length);
    window.katex.render(tex, formula, { throwOnError: false, strict: false });
  }
}
