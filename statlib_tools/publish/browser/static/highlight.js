// Colours and line numbers for Python. Only the look depends on it, so a rough reading will do.

const TOKENS = {
  comment: /#.*|^\w+\.question\(.*/, // the checking calls are not the reader's concern
  string: /"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/,
  keyword:
    /\b(?:and|as|assert|break|class|continue|def|del|elif|else|except|False|for|from|if|import|in|is|lambda|None|not|or|pass|raise|return|True|try|while|with|yield)\b/,
  number: /\b\d[\d_]*(?:\.\d+)?(?:e[-+]?\d+)?/,
  blank: /\.\.\./,
  plain: /[^\W\d]\w*|[^]/,
};
const TOKEN = new RegExp(
  Object.entries(TOKENS).map(([kind, { source }]) => `(?<${kind}>${source})`).join("|"),
  "gm",
);

function span(kind, textContent) {
  return Object.assign(document.createElement("span"), { className: `code-${kind}`, textContent });
}

export function highlighted(code) {
  const nodes = document.createDocumentFragment();
  nodes.append(span("line", ""));
  for (const { 0: text, groups } of code.matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    text.split("\n").forEach((piece, i) => {
      if (i > 0) nodes.append("\n", span("line", ""));
      nodes.append(kind === "plain" ? piece : span(kind, piece));
    });
  }
  nodes.append("\n"); // or an empty last line would have no height
  nodes.normalize();
  return nodes;
}
