// The 3D picture: it hands each stored command to meshcat's own viewer, and then poses the bodies.

const FAULT_COLORS = { warning: 0xf59e0b, error: 0xe02424 };

function loadMeshcat(bundle) {
  const module = { exports: {} };
  // The bundle is a classic script. `define` is hidden so that it ignores any AMD loader.
  new Function("module", "exports", "define", bundle)(module, module.exports, undefined);
  return module.exports;
}

// meshcat's camera lives in a frame whose y is up.
const yUp = ([x, y, z]) => [x, z, -y];
const zUp = ([x, y, z]) => [x, -z, y];

// A copy, since typed arrays are read from the start of their buffer.
const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice();

class Scene {
  constructor(model, holder, wake) {
    globalThis.labMeshcat ??= loadMeshcat(model.get("bundle"));
    const viewer = new globalThis.labMeshcat.Viewer(holder.appendChild(element("div")), false);
    Object.assign(this, { model, holder, viewer, staging: model.get("staging") });
    viewer.gui.domElement.remove();
    this.setSize = viewer.set_3d_pane_size.bind(viewer);
    viewer.set_3d_pane_size = () => {}; // it would fill the window
    viewer.set_dirty = () => ((viewer.needs_render = true), wake());
    this.fit();

    for (const command of model.get("commands")) viewer.handle_command_bytearray(bytesOf(command));
    const body = (_, index) => viewer.scene_tree.find(["meshcat", String(index + 1)]).object;
    this.bodies = Array.from({ length: this.staging.bodies }, body);
    this.anchor = this.staging.anchor;
    viewer.controls.target.set(...yUp(this.staging.centre));
    viewer.controls.addEventListener("end", () => change(model, "orbit", this.orbit));
    this.orbit = model.get("orbit");
    this.light();
    this.paint();
    this.load();
  }

  get orbit() {
    return zUp(this.viewer.camera.position.clone().sub(this.viewer.controls.target).toArray());
  }

  set orbit(offset) {
    this.viewer.camera.position.set(...yUp(offset)).add(this.viewer.controls.target);
    this.viewer.set_dirty();
  }

  fit() {
    const width = this.holder.clientWidth, height = this.model.get("height");
    if (!width || width === this.width) return; // resizing makes a new drawing buffer
    this.width = width;
    this.viewer.camera.zoom = Math.min(1, (1.1 * width) / height); // a narrow view takes it all in too
    this.setSize(width, height);
  }

  light() {
    const { viewer, staging } = this;
    Object.assign(viewer.camera, { fov: 35, near: staging.radius / 20, far: staging.radius * 200 });
    for (const path of ["Grid", "Axes", "Background"]) viewer.set_property([path], "visible", false);
    // Its lamps suit a robot of about a metre; these do not fade with distance.
    for (const lamp of ["PointLightNegativeX", "PointLightPositiveX"]) {
      viewer.set_property(["Lights", lamp], "visible", false);
    }
    const light = (name) => viewer.scene_tree.find(["Lights", name, "<object>"]).object;
    light("AmbientLight").intensity = 0.5;
    light("FillLight").intensity = 0.7;
    light("FillLight").position.set(0.3, -0.55, 0.7);
  }

  // Show the layers that are on. The robot fades where it could hide one, or a marked link.
  paint() {
    const on = this.model.get("layers"), marks = new Map();
    const faded = on.some((name) => name !== "findings");
    for (const { severity, bodies } of on.includes("findings") ? this.model.get("faults") : []) {
      for (const body of bodies) if (marks.get(body) !== "error") marks.set(body, severity);
    }
    this.bodies.forEach((body, index) => {
      for (const layer of body.children) {
        layer.visible = layer.name === "shapes" || on.includes(layer.name);
        if (layer.name !== "shapes") continue;
        layer.traverse(({ material }) => {
          if (!material) return;
          material.userData.own ??= { color: material.color.getHex(), opacity: material.opacity };
          const { color, opacity } = material.userData.own;
          material.color.setHex(FAULT_COLORS[marks.get(index)] ?? color);
          const sound = marks.size && !marks.has(index);
          material.opacity = Math.min(opacity, faded ? 0.25 : sound ? 0.55 : 1);
          material.transparent = material.opacity < 1;
          material.depthWrite = !material.transparent;
        });
      }
    });
    this.viewer.set_dirty();
  }

  load() {
    this.poses = new Float32Array(bytesOf(this.model.get("frames")).buffer);
    this.count = this.poses.length / 12 / this.bodies.length;
    this.show(0);
  }

  show(frame) {
    this.frame = frame;
    this.bodies.forEach((body, index) => {
      const start = 12 * (frame * this.bodies.length + index);
      body.matrix.set(...this.poses.subarray(start, start + 12), 0, 0, 0, 1);
      body.matrix.decompose(body.position, body.quaternion, body.scale);
    });
    const place = this.bodies[this.staging.followed]?.position.toArray();
    if (place) {
      const [x, y, z] = yUp(place.map((value, axis) => value - this.anchor[axis]));
      this.viewer.camera.position.add({ x, y, z });
      this.viewer.controls.target.add({ x, y, z });
      this.anchor = place;
    }
    this.viewer.set_dirty();
  }

  // What is on the screen, as a PNG on white, at most so wide.
  async snapshot(widest = Infinity) {
    this.viewer.render();
    const source = this.viewer.renderer.domElement, scale = Math.min(1, widest / source.width);
    const canvas = element("canvas", { width: source.width * scale, height: source.height * scale });
    const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(source, 0, 0, canvas.width, canvas.height);
    return (await new Promise((done) => canvas.toBlob(done))).arrayBuffer();
  }

  async film() {
    const [x, y, z] = this.orbit, before = this.frame, shots = [];
    for (const [frame, turn] of this.staging.gif.shots) {
      const cos = Math.cos((turn * Math.PI) / 180), sin = Math.sin((turn * Math.PI) / 180);
      this.show(frame);
      this.orbit = [cos * x - sin * y, sin * x + cos * y, z];
      shots.push(await this.snapshot(480)); // Jupyter takes 10 MB in a message
    }
    this.show(before);
    this.orbit = [x, y, z];
    return shots;
  }

  close() {
    this.viewer.renderer.forceContextLoss();
  }
}
