const MOST_MB = 9; // a larger message would end Jupyter's connection to the kernel
const PICTURES = ".png,.jpg,.jpeg,.webp,.gif,.bmp,.tif,.tiff";
const INVITATION = "Drop a picture here";

function render({ model, el }) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const input = make("input", { type: "file", accept: PICTURES, hidden: true });
  const zone = make("button", { className: "drop", onclick: () => input.click() });
  const remove = make("button", { className: "drop", textContent: "×", title: "Remove the picture" });
  el.append(zone, remove, input);

  function show(label) {
    zone.textContent = label;
    remove.hidden = !model.get("content")?.byteLength;
  }
  function keep(buffer, label) {
    model.set("content", new DataView(buffer));
    model.save_changes();
    input.value = "";
    show(label);
  }
  async function take(file) {
    if (file?.size > 1e6 * MOST_MB) keep(new ArrayBuffer(0), `That is over ${MOST_MB} MB`);
    else if (file) keep(await file.arrayBuffer(), file.name);
  }
  input.onchange = () => take(input.files[0]);
  remove.onclick = () => keep(new ArrayBuffer(0), INVITATION);
  zone.ondragover = zone.ondrop = (event) => {
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") take(event.dataTransfer.files[0]);
  };
  show(model.get("content")?.byteLength ? "A picture is attached" : INVITATION);
}

export default { render };
