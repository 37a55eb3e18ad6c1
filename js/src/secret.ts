// The text goes to the kernel as a message, and never into the model's state, which is saved with the notebook.
import type { RenderProps } from "@anywidget/types";
import { freshId } from "./dom";
import { keepHearing } from "./lifeline";
import type { SecretTyped } from "./messages";

type Traits = Record<"own_id" | "description" | "placeholder" | "set_text" | "clear_text" | "typed_in", string> &
  Record<"disabled" | "is_set", boolean>;

function render({ model, el }: RenderProps<Traits>) {
  const view = freshId();
  const label = Object.assign(document.createElement("label"), { htmlFor: view, className: "widget-label" });
  const input = Object.assign(document.createElement("input"), {
    id: view,
    type: "password",
    autocomplete: "new-password",
  });
  const clear = Object.assign(document.createElement("button"), { type: "button", className: "jb-link" });
  const send = () => model.send({ view, text: input.value } satisfies SecretTyped);

  const draw = () => {
    const isSet = model.get("is_set");
    label.textContent = model.get("description");
    input.placeholder = isSet ? model.get("set_text") : model.get("placeholder");
    input.disabled = clear.disabled = model.get("disabled");
    clear.textContent = model.get("clear_text");
    clear.hidden = !isSet;
  };
  model.on("change", draw);
  model.on("change:typed_in", () => {
    if (model.get("typed_in") !== view) input.value = "";
  });
  input.addEventListener("input", send);
  clear.addEventListener("click", () => {
    input.value = "";
    input.focus();
    send();
  });
  draw();
  el.classList.add("jb-input");
  el.append(label, input, clear);
  void keepHearing(model);
}

export default { render };
