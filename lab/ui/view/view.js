// The browser's half of widget.py. It is joined to the end of scene.js and controls.js.

const TICK_MS = 30;
// Building a scene holds up the page, and anywidget gives up on a widget that has not loaded in 2 s.
// So a view lets the others that came with it load first.
const COURTESY_MS = 200;

const pause = (ms) => new Promise((over) => setTimeout(over, ms));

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

// The picture and its controls. `wake` asks for an animation frame, whose time `update` is given.
function build(model, root, holder, wake) {
  const scene = new Scene(model, holder, wake), ask = asker(model);
  const playback = scene.count > 1 ? player(scene, wake) : null;
  const groups = [modeButtons(model), layerButtons(model), saveButtons(model, scene, ask)];
  const bar = box("lab-bar", ...groups.filter((g) => g.length).map((g) => box("lab-group", ...g)));
  root.append(playback?.bar ?? "", bar, sliderPanel(model, ask), ...notices(model));
  model.on("change:frames", () => scene.load());
  model.on("change:layers", () => scene.paint());
  model.on("change:orbit", () => (scene.orbit = model.get("orbit")));
  model.on("change:live", wake);

  let ticking = false; // one at a time, so that a busy kernel is not buried
  async function tick() {
    ticking = true;
    await Promise.all([ask("tick"), pause(TICK_MS)]);
    ticking = false;
    wake();
  }
  function update(now) {
    playback?.update(now);
    if (model.get("live") && !ticking) tick();
    if (scene.viewer.needs_render) scene.viewer.render();
  }
  return { scene, update };
}

// A view that is still, or hidden, asks for no animation frames.
function render({ model, el }) {
  const holder = box("lab-view"), root = el.appendChild(box("lab-viewer", holder));
  holder.style.height = `${model.get("height")}px`;
  let built = null, request = null, stopped = false;
  function draw(now) {
    request = null;
    try {
      if (stopped || !holder.offsetParent) return;
      (built ??= build(model, root, holder, wake)).update(now);
    } catch (error) {
      stopped = true;
      root.replaceChildren(box("lab-fault lab-error", `It cannot be drawn: ${error.message}`));
    }
  }
  const wake = () => (request ??= requestAnimationFrame(draw));
  const resizing = new ResizeObserver(() => (built?.scene.fit(), wake())); // and being shown again
  pause(COURTESY_MS).then(() => stopped || resizing.observe(holder));
  return () => {
    stopped = true;
    resizing.disconnect();
    built?.scene.close();
  };
}

export default { render };
