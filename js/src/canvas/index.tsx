import "@xyflow/react/dist/base.css";
import "../styles/editor.css";
import "../styles/cards.css";
import { createRoot } from "react-dom/client";
import { freshId, rootOf } from "../dom";
import { TypingBarrier } from "../typing";
import { Canvas } from "./Canvas";
import { Desk, DeskContext } from "./desk";
import { Frame } from "./Frame";
import { KernelContext, type Mount } from "./kernel";
import { listenToKeys } from "./keyboard";
import { listenToPlugin } from "./outside";
import { Toolbar } from "./Toolbar";

export const mount: Mount = async ({ model, assets, el, signal }) => {
  const root = await rootOf(el, signal);
  // The graph comes in the model's second message, which a stalled page gets late.
  if (!model.get("outline").revisions) await new Promise<void>((arrived) => model.on("change:outline", arrived));
  if (!root || signal.aborted) return;
  const desk = new Desk({ model, assets, root, view: freshId(), typing: new TypingBarrier(model, root, signal) });
  const react = createRoot(el);
  listenToKeys(desk, signal);
  listenToPlugin(desk, signal);
  signal.addEventListener("abort", () => react.unmount());
  react.render(
    <KernelContext value={desk.kernel}>
      <DeskContext value={desk}>
        <Toolbar />
        <Canvas />
        <Frame />
      </DeskContext>
    </KernelContext>,
  );
};
