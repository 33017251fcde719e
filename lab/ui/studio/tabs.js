// A tab bar starts to listen when it is told that it is about to be attached. JupyterLab does not
// tell one that was drawn before its cell was, as after a reload, and its tabs are then dead.
// A bar that listens stops these events, so only those that it missed arrive here.
function render({ model, el }) {
  function choose({ target, button, key }) {
    const tab = target.closest?.("[role=tab]");
    if (!tab || !el.parentElement?.contains(tab)) return;
    if (button === 0 || key === "Enter" || key === " ") {
      model.send({ index: [...tab.parentElement.children].indexOf(tab) });
    }
  }
  const kinds = ["pointerdown", "keydown"];
  for (const kind of kinds) document.addEventListener(kind, choose);
  return () => kinds.forEach((kind) => document.removeEventListener(kind, choose));
}

export default { render };
