async function copy(text, el) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page that comes over plain HTTP from another machine has no clipboard API.
  const field = el.appendChild(Object.assign(document.createElement("textarea"), { value: text }));
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  if (!copied) throw new Error("refused");
}

function render({ model, el }) {
  const button = el.appendChild(document.createElement("button"));
  button.className = "jupyter-widgets jupyter-button";
  const say = (text) => (button.textContent = text);
  button.onclick = () => copy(model.get("text"), el).then(
    () => say("Copied"),
    () => say("The browser refused. Click the text to select it"),
  );
  model.on("change:text", () => say("Copy the prompt"));
  say("Copy the prompt");
}

export default { render };
