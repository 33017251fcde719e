// The buttons and sliders under the picture. Names enter the page only as text nodes.

const LAYER_LABELS = {
  collisions: "Collisions",
  frames: "Frames",
  masses: "Masses",
  findings: "Findings",
};

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const box = (className, ...children) => element("div", { className }, ...children);
const button = (label, onclick, title = "") => element("button", { onclick, title }, label);

function change(model, name, value) {
  model.set(name, value);
  model.save_changes();
}

// Now, and whenever that state changes.
function watch(model, name, listener) {
  model.on(`change:${name}`, () => listener(model.get(name)));
  listener(model.get(name));
}

function toggle(model, label, name, isOn, flipped) {
  const made = button(label, () => change(model, name, flipped(model.get(name))));
  watch(model, name, (value) => made.setAttribute("aria-pressed", isOn(value)));
  return made;
}

function modeButtons(model) {
  return model.get("modes").map((mode) =>
    toggle(model, mode, "mode", (now) => now === mode, (now) => (now === mode ? "" : mode)));
}

function layerButtons(model) {
  const flip = (on, layer) => (on.includes(layer) ? on.filter((l) => l !== layer) : [...on, layer]);
  return model.get("staging").layers.map((layer) =>
    toggle(model, LAYER_LABELS[layer], "layers", (on) => on.includes(layer), (on) => flip(on, layer)));
}

function download(content, name) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function saveButtons(model, scene, ask) {
  const makers = { png: () => scene.snapshot() };
  if (!model.get("standalone")) {
    makers.gif = async () => (await ask("gif", await scene.film()))[0];
    makers.html = async () => (await ask("html"))[0];
  }
  const save = (kind) => async ({ target }) => {
    target.disabled = true;
    const content = await makers[kind]();
    if (content) download(content, `view.${kind}`);
    target.disabled = false;
  };
  return Object.keys(makers).map((kind) => button(kind.toUpperCase(), save(kind), `Save as .${kind}`));
}

function sliderPanel(model, ask) {
  const list = box("lab-sliders"), note = element("span");
  const panel = box("", box("lab-bar", button("Reset", () => ask("reset")), note), list);
  let rows = [];
  const follow = (values) => rows.forEach(([input, readout], index) => {
    input.value = values[index];
    readout.textContent = values[index]?.toFixed(2) ?? "";
  });
  watch(model, "sliders", (sliders) => {
    rows = sliders.map(({ name, low, high }, index) => {
      const oninput = ({ target }) =>
        change(model, "values", model.get("values").with(index, target.valueAsNumber));
      const input = element("input", { type: "range", min: low, max: high, step: "any", oninput });
      input.setAttribute("aria-label", name);
      return [input, element("output"), element("span", { title: name }, name)];
    });
    list.style.setProperty("--label", `${Math.max(1, ...sliders.map((s) => s.name.length))}ch`);
    list.replaceChildren(...rows.map(([input, readout, name]) => box("", name, input, readout)));
    follow(model.get("values") ?? []);
  });
  watch(model, "values", (values) => follow(values ?? []));
  watch(model, "note", (text) => (note.textContent = text ?? ""));
  watch(model, "mode", (mode) => (panel.hidden = !mode));
  return panel;
}

// It plays once by itself. `update` is given an animation frame's time; its seek asks for the next.
function player(scene, wake) {
  const last = scene.count - 1, seconds = scene.staging.frame_s, clock = element("output");
  let playing = true, began = null;
  const seek = (frame) => {
    scene.show(frame);
    scrubber.value = frame;
    clock.textContent = `${(frame * seconds).toFixed(2)} s`;
  };
  const setPlaying = (now) => {
    [playing, began] = [now, null];
    play.textContent = now ? "Pause" : "Play";
    wake();
  };
  const play = button("Pause", () => {
    if (scene.frame === last) seek(0);
    setPlaying(!playing);
  });
  const oninput = () => (setPlaying(false), seek(scrubber.valueAsNumber));
  const scrubber = element("input", { type: "range", min: 0, max: last, value: 0, oninput });
  scrubber.setAttribute("aria-label", "Time");
  function update(now) {
    if (!playing) return;
    began ??= now - 1000 * seconds * scene.frame;
    seek(Math.min(last, Math.round((now - began) / 1000 / seconds)));
    if (scene.frame === last) setPlaying(false);
  }
  return { bar: box("lab-bar lab-player", play, scrubber, clock), update };
}

function notices(model) {
  const error = box("lab-fault lab-error");
  watch(model, "error", (text) => Object.assign(error, { textContent: text, hidden: !text }));
  const faults = model.get("faults").map(({ severity, text }) => box(`lab-fault lab-${severity}`, text));
  return [error, box("lab-faults", ...faults)];
}
