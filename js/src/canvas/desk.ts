// One view's own state: what it draws, what is open over it, and its way to the kernel. React follows it.
import type { ReactFlowInstance } from "@xyflow/react";
import { createContext, useContext, useSyncExternalStore } from "react";
import { copyText } from "../clipboard";
import type { Command, EndView, GraphOutline, GraphView, LinkView, Notice, Reply, Request, Unsaved } from "../messages";
import { Camera } from "./camera";
import { type Card, cardsOf, type Extras, type Wire, wiresOf, withSelection } from "./elements";
import type { Kernel, Labels } from "./kernel";
import type { Point } from "./layout";
import type { Popup } from "./Popup";
import { type Ends, handleId } from "./shapes";
import { joined } from "./shards";

export interface Pulled {
  node: string;
  isSource: boolean;
  /** Null for an ordering wire. */
  type: number | null;
}

interface State extends Extras {
  graph: GraphView;
  cards: Card[];
  wires: Wire[];
  popup: Popup | null;
  notice: Notice | null;
  unsaved: Unsaved | null;
  /** The pin that a wire is being dragged from. */
  pulled: Pulled | null;
  hasMinimap: boolean;
  isFullWindow: boolean;
}

const EDITS = new Set([
  "add",
  "add_files",
  "connect",
  "attach",
  "remove",
  "move",
  "replace",
  "copy",
  "paste",
  "duplicate",
  "group",
  "ungroup",
]);

export class Desk {
  state: State;
  readonly camera = new Camera(this);
  flow: ReactFlowInstance<Card, Wire> | null = null;
  canvas: HTMLElement | null = null;
  /** Told the answer to `list_files`. */
  onFiles: (files: string[]) => void = () => {};
  /** What was last copied on this page, for browsers that keep their clipboard to themselves. */
  static copied = "";
  private readonly listeners = new Set<() => void>();
  /** The one that `state.graph` was made with. */
  private outline: GraphOutline | undefined;
  private reported = "";

  constructor(readonly kernel: Kernel) {
    const { model } = kernel;
    const graph = this.newGraph() ?? { ...model.get("outline"), nodes: [], links: [] };
    const extras = { unfolded: new Set<string>(), entries: [] };
    const cards = withSelection(cardsOf(graph, extras, []), model.get("selection").nodes);
    const hasMinimap = cards.length > 20 && cards.length < 300;
    const closed = { popup: null, notice: null, unsaved: null, pulled: null, isFullWindow: false };
    this.state = { ...extras, ...closed, graph, cards, wires: wiresOf(graph, []), hasMinimap };
    this.reported = JSON.stringify(this.selectedIds);
    for (const name of ["outline", ...model.get("outline").revisions.map((_, index) => `shard_${index}`)]) {
      model.on(`change:${name}`, () => this.takeGraph());
    }
    model.on("change:selection", () => this.takeSelection());
    let problems = JSON.stringify(model.get("toolbar").problems);
    model.on("change:toolbar", () => {
      // A refusal is out of date once the flow's problems are others, as after typing in a form.
      const now = JSON.stringify(model.get("toolbar").problems);
      if (now !== problems && this.state.notice?.is_error) this.set({ notice: null });
      problems = now;
    });
    model.on("msg:custom", (reply: Reply) => this.receive(reply));
  }

  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  set(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
    for (const listener of this.listeners) listener();
  }

  get labels(): Labels {
    return this.kernel.assets.get("labels");
  }

  get selected(): Card[] {
    return this.state.cards.filter((card) => card.selected);
  }

  get selectedIds(): string[] {
    return this.selected.map((card) => card.id);
  }

  get selectedLinks(): LinkView[] {
    return this.state.wires.flatMap((wire) => (wire.selected && wire.data ? [wire.data.link] : []));
  }

  card(id: string): Card | undefined {
    return this.state.cards.find((card) => card.id === id);
  }

  focus(): void {
    this.canvas?.focus({ preventScroll: true });
  }

  // To the kernel

  send(command: Command): void {
    // The first edit fixes the automatic layout, which would otherwise shift with every new wire.
    const unplaced = EDITS.has(command.type) ? this.state.cards.filter((card) => !card.data.view.position) : [];
    if (unplaced.length) this.move(new Map(unplaced.map((card) => [card.id, card.data.anchor])), "place");
    if (command.type !== "select" && this.state.notice) this.set({ notice: null });
    const { model, view, typing } = this.kernel;
    typing.after(() => model.send({ view, command } satisfies Request));
  }

  /** Do what a notice offered. A view's own selection does not come back from the kernel, so it is made here. */
  accept(offer: Command): void {
    if (offer.type === "select") {
      this.select(offer.nodes);
      this.camera.reveal(this.selected);
    } else this.send(offer);
  }

  move(positions: Map<string, Point>, type: "move" | "place" = "move"): void {
    this.send({ type, positions: Object.fromEntries([...positions].map(([id, { x, y }]) => [id, [x, y]])) });
  }

  select(nodes: string[], wires: string[] = []): void {
    this.set({ cards: withSelection(this.state.cards, nodes), wires: withSelection(this.state.wires, wires) });
    this.reportSelection();
  }

  reportSelection(): void {
    const nodes = this.selectedIds;
    if (JSON.stringify(nodes) === this.reported) return;
    this.reported = JSON.stringify(nodes);
    this.send({ type: "select", nodes });
  }

  // This view alone

  toggleFold(id: string): void {
    const unfolded = new Set(this.state.unfolded);
    if (!unfolded.delete(id)) unfolded.add(id);
    this.redraw({ unfolded });
  }

  addEntry(entry: Ends): void {
    this.redraw({ entries: [...this.state.entries, entry] });
  }

  /** An input that was added by hand would otherwise stay on its card once its wire has gone. */
  dropEntry(end: EndView): void {
    const isIt = (entry: Ends) =>
      !entry.isSource && entry.end.node === end.node && handleId(entry.end) === handleId(end);
    this.redraw({ entries: this.state.entries.filter((entry) => !isIt(entry)) });
  }

  say(text: string, isError = false): void {
    this.set({ notice: { text, is_error: isError, offers: [] } });
  }

  // From the kernel

  private newGraph(): GraphView | undefined {
    const { model, view } = this.kernel;
    const outline = model.get("outline");
    if (outline === this.outline) return undefined;
    const graph = joined(outline, (index) => model.get(`shard_${index}`));
    // Jupyter's server drops messages past its rate limit, and one of them may have held a shard.
    if (graph) this.outline = outline;
    else model.send({ view, command: { type: "send_again" } } satisfies Request);
    return graph;
  }

  private takeGraph(): void {
    const graph = this.newGraph();
    if (graph) this.redraw({}, graph);
  }

  private redraw(changes: Partial<Extras>, graph = this.state.graph): void {
    const isAnotherFlow = this.state.graph.scene !== graph.scene;
    const extras = isAnotherFlow ? { unfolded: new Set<string>(), entries: [] } : { ...this.state, ...changes };
    const before = isAnotherFlow ? [] : this.state.cards;
    const cards = cardsOf(graph, extras, before);
    this.holdFocus(cards, isAnotherFlow);
    this.set({ ...extras, graph, cards, wires: wiresOf(graph, this.state.wires) });
    const known = new Set(before.map((card) => card.id));
    const added = cards.filter((card) => !known.has(card.id));
    if (isAnotherFlow || added.some((card) => !card.data.view.position)) this.camera.frame(isAnotherFlow);
    else if (added.length) this.camera.reveal(added);
  }

  /** The focus would go with a card or a form that is removed, and the next key to the notebook. */
  private holdFocus(staying: Card[], isAnotherFlow: boolean): void {
    const focused = document.activeElement;
    if (!focused || !this.kernel.root.contains(focused) || focused.closest(".jb-popup")) return;
    const card = focused.closest<HTMLElement>(".react-flow__node")?.dataset.id;
    const isOfSelection = focused.closest(".jb-inspector, .react-flow__nodesselection");
    const holders = card !== undefined ? [card] : isOfSelection ? this.selectedIds : [];
    if (isAnotherFlow || holders.some((id) => !staying.some((each) => each.id === id))) this.focus();
  }

  private takeSelection(): void {
    const { nodes, view } = this.kernel.model.get("selection");
    if (view === this.kernel.view) return;
    this.takeGraph(); // the selection may be of nodes that came in the same message
    this.set({ cards: withSelection(this.state.cards, nodes), wires: withSelection(this.state.wires, []) });
    this.reported = JSON.stringify(this.selectedIds);
    this.camera.reveal(this.selected);
  }

  private receive({ view, notice, clipboard, files, unsaved }: Reply): void {
    if (view && view !== this.kernel.view) return;
    if (notice) this.set({ notice });
    if (unsaved) this.set({ unsaved });
    if (files) this.onFiles(files);
    if (clipboard === undefined) return;
    Desk.copied = clipboard;
    void copyText(clipboard).then((worked) => this.say(worked ? this.labels.copied : this.labels.not_copied, !worked));
  }
}

export const DeskContext = createContext<Desk | null>(null);

export function useDesk(): Desk {
  return useContext(DeskContext) as Desk;
}

export function useDeskState<Name extends keyof State>(name: Name): State[Name] {
  const desk = useDesk();
  return useSyncExternalStore(desk.subscribe, () => desk.state[name]);
}
