// The browser's half of widget.py. It is joined to the end of scene.js and controls.js.

const TICK_MS = 30;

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

function render({ model, el }) {
  const holder = box("lab-view"), ask = asker(model);
  holder.style.height = `${model.get("height")}px`;
  const root = el.appendChild(box("lab-viewer", holder));
  const scene = new Scene(model, holder), playback = scene.count > 1 ? player(scene) : null;
  const groups = [modeButtons(model), layerButtons(model), saveButtons(model, scene, ask)];
  const bar = box("lab-bar", ...groups.filter((g) => g.length).map((g) => box("lab-group", ...g)));
  root.append(playback?.bar ?? "", bar, sliderPanel(model, ask), ...notices(model));
  model.on("change:frames", () => scene.load());
  model.on("change:layers", () => scene.paint());
  model.on("change:orbit", () => (scene.orbit = model.get("orbit")));

  // One tick at a time, so that a busy kernel is not buried, and none while the view is hidden.
  let nextTick = 0;
  let request = requestAnimationFrame(function draw(now) {
    request = requestAnimationFrame(draw);
    if (!holder.offsetParent) return;
    playback?.update(now);
    if (model.get("live") && now >= nextTick) {
      nextTick = Infinity;
      ask("tick").then(() => (nextTick = now + TICK_MS));
    }
    if (scene.viewer.needs_render) scene.viewer.render();
  });
  return () => {
    cancelAnimationFrame(request);
    scene.close();
  };
}

export default { render };
