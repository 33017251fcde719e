// The browser's half of widget.py. It is joined to the end of scene.js and controls.js.

const TICK_MS = 30;
// Building a scene holds up the page, and anywidget gives up on a widget that has not loaded in 2 s.
// So a view lets the others that came with it load first.
const COURTESY_MS = 200;

// A function that sends a request to Python, and gives the files of its answer.
function asker(model) {
  const waiting = new Map();
  model.on("msg:custom", ({ id }, files) => {
    waiting.get(id)?.(files);
    waiting.delete(id);
  });
  return (action, buffers = []) => new Promise((answered) => {
    const id = Math.random();
    waiting.set(id, answered);
    model.send({ do: action, id }, undefined, buffers);
  });
}

// The picture and its controls. `update` is given the time at each animation frame.
function build(model, root, holder) {
  const scene = new Scene(model, holder), ask = asker(model);
  const playback = scene.count > 1 ? player(scene) : null;
  const groups = [modeButtons(model), layerButtons(model), saveButtons(model, scene, ask)];
  const bar = box("lab-bar", ...groups.filter((g) => g.length).map((g) => box("lab-group", ...g)));
  root.append(playback?.bar ?? "", bar, sliderPanel(model, ask), ...notices(model));
  model.on("change:frames", () => scene.load());
  model.on("change:layers", () => scene.paint());
  model.on("change:orbit", () => (scene.orbit = model.get("orbit")));

  let nextTick = 0; // one at a time, so that a busy kernel is not buried
  function update(now) {
    playback?.update(now);
    if (model.get("live") && now >= nextTick) {
      nextTick = Infinity;
      ask("tick").then(() => (nextTick = now + TICK_MS));
    }
    if (scene.viewer.needs_render) scene.viewer.render();
  }
  return { scene, update };
}

function render({ model, el }) {
  const holder = box("lab-view"), root = el.appendChild(box("lab-viewer", holder));
  holder.style.height = `${model.get("height")}px`;
  const due = performance.now() + COURTESY_MS;
  let built = null;
  let request = requestAnimationFrame(function draw(now) {
    try {
      if (holder.offsetParent && now > due) (built ??= build(model, root, holder)).update(now);
      request = requestAnimationFrame(draw);
    } catch (error) {
      root.replaceChildren(box("lab-fault lab-error", `It cannot be drawn: ${error.message}`));
    }
  });
  return () => {
    cancelAnimationFrame(request);
    built?.scene.close();
  };
}

export default { render };
