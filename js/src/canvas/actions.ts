// Every command of the editor, with its keys. The menus, the keyboard and the toolbar all read this list.
import { focusFirstControl } from "../dom";
import type { Label, OnNodes, Simple } from "../messages";
import {
  addBlock,
  addEntry,
  ask,
  askWhereToSave,
  linkChoices,
  namedEntries,
  openFiles,
  openPalette,
  openProblems,
  openReplacements,
  openWires,
  renameEntry,
} from "./choices";
import { Desk } from "./desk";
import { type Card, tidied, titleOf } from "./elements";
import type { Point } from "./layout";
import type { Choice } from "./Popup";

export interface Action {
  label: Label;
  /** "Mod" is Ctrl, or Cmd on a Mac. The first is the one shown. */
  keys?: string[];
  /** What it is about, if not the whole flow. It is offered only while that is selected. */
  needs?: "node" | "nodes" | "anything";
  when?(desk: Desk): boolean;
  act(desk: Desk, at?: Point): void;
}

const one = (desk: Desk) => desk.selected[0] as Card;
const isBlock = (desk: Desk) => one(desk).data.block.kind !== "widget";
const canRun = (desk: Desk) => isBlock(desk) && one(desk).data.block.kind !== "note";
const isSubFlow = (desk: Desk) => one(desk).data.block.kind === "flow";
const simple = (type: Simple["type"]) => (desk: Desk) => desk.send({ type });
const onNodes = (type: OnNodes["type"]) => (desk: Desk) => desk.send({ type, nodes: desk.selectedIds });
const depth = (desk: Desk) => desk.state.graph.trail.length;
const choosesFiles = (desk: Desk) => !desk.kernel.model.get("toolbar").is_document;

function remove(desk: Desk) {
  desk.focus(); // first, or the focus would go with the node, and the next key to the notebook
  desk.send({ type: "remove", nodes: desk.selectedIds, links: desk.selectedLinks });
}

function cut(desk: Desk) {
  onNodes("copy")(desk);
  remove(desk);
}

async function paste(desk: Desk) {
  const text = await navigator.clipboard?.readText().catch(() => "");
  desk.send({ type: "paste", text: text || Desk.copied });
}

function rename(desk: Desk, at?: Point) {
  const { id, data, position } = one(desk);
  const title = titleOf(data);
  const act = (text: string) => desk.send({ type: "rename", node: id, text: text === data.block.name ? "" : text });
  ask(desk, desk.labels.title, title, act, at ?? desk.flow?.flowToScreenPosition(position));
}

function tidy(desk: Desk) {
  const boxes = tidied(desk.state.cards, desk.state.graph.links);
  desk.move(boxes);
  desk.camera.showAll([...boxes.values()]);
}

function addNote(desk: Desk, at?: Point) {
  const note = desk.kernel.assets.get("catalogue").palette.find((entry) => entry.block.kind === "note");
  if (note) addBlock(desk, note.block, at);
}

export const ACTIONS: Action[] = [
  {
    label: "edit",
    keys: ["Enter"],
    needs: "node",
    act: (desk) => focusFirstControl(desk.kernel.root.querySelector(".jb-inspector") as Element),
  },
  {
    label: "run_upto",
    keys: ["U"],
    needs: "node",
    when: (desk) => canRun(desk) && depth(desk) === 1,
    act: onNodes("run_upto"),
  },
  { label: "wire", keys: ["W"], needs: "node", act: (desk) => openWires(desk, one(desk)) },
  {
    label: "enter",
    keys: ["O"],
    needs: "node",
    when: isSubFlow,
    act: onNodes("enter"),
  },
  { label: "rename", keys: ["F2"], needs: "node", when: isBlock, act: rename },
  { label: "replace", needs: "node", when: isBlock, act: (desk) => openReplacements(desk, one(desk)) },
  {
    label: "toggle_pins",
    needs: "node",
    when: (desk) => one(desk).data.shape.foldable > 0,
    act: (desk) => desk.toggleFold(one(desk).id),
  },
  { label: "duplicate", keys: ["Mod+D"], needs: "nodes", act: onNodes("duplicate") },
  { label: "copy", keys: ["Mod+C"], needs: "nodes", act: onNodes("copy") },
  { label: "cut", keys: ["Mod+X"], needs: "nodes", act: cut },
  { label: "group", keys: ["Mod+G"], needs: "nodes", act: onNodes("group") },
  { label: "ungroup", keys: ["Mod+Shift+G"], needs: "node", when: isSubFlow, act: onNodes("ungroup") },
  { label: "delete", keys: ["Delete", "Backspace"], needs: "anything", act: remove },
  { label: "add", keys: ["A", "/"], act: (desk, at) => openPalette(desk, at) },
  { label: "add_note", keys: ["N"], act: addNote },
  { label: "paste", keys: ["Mod+V"], act: paste },
  { label: "select_all", keys: ["Mod+A"], act: (desk) => desk.select(desk.state.cards.map((card) => card.id)) },
  { label: "run", keys: ["Mod+Enter", "Shift+Enter"], act: simple("run") },
  { label: "run_all", keys: ["Mod+Shift+Enter"], act: simple("run_all") },
  { label: "stop", keys: ["Mod+."], act: simple("stop") },
  {
    label: "problems",
    keys: ["P"],
    when: (desk) => desk.kernel.model.get("toolbar").problems.length > 0,
    act: openProblems,
  },
  { label: "undo", keys: ["Mod+Z"], act: simple("undo") },
  { label: "redo", keys: ["Mod+Shift+Z", "Mod+Y"], act: simple("redo") },
  {
    label: "leave",
    keys: ["B"],
    when: (desk) => depth(desk) > 1,
    act: (desk) => desk.send({ type: "leave", number: depth(desk) - 1 }),
  },
  { label: "tidy", keys: ["T"], act: tidy },
  { label: "fit", keys: ["F"], act: (desk) => desk.camera.showAll() },
  { label: "zoom_in", keys: ["=", "+", "Shift++"], act: (desk) => desk.camera.zoomBy(1.25) },
  { label: "zoom_out", keys: ["-"], act: (desk) => desk.camera.zoomBy(0.8) },
  { label: "minimap", act: (desk) => desk.set({ hasMinimap: !desk.state.hasMinimap }) },
  { label: "full_window", keys: ["Shift+F"], act: (desk) => desk.set({ isFullWindow: !desk.state.isFullWindow }) },
  { label: "copy_python", act: simple("copy_python") },
  { label: "save", when: (desk) => !desk.kernel.model.get("toolbar").file, act: simple("save_now") },
  { label: "save_as", when: choosesFiles, act: (desk) => askWhereToSave(desk) },
  { label: "open", when: choosesFiles, act: openFiles },
  { label: "commands", keys: ["M", "Shift+?", "ContextMenu", "Shift+F10"], act: openMenu },
];

export function isOffered(desk: Desk, { needs, when }: Action): boolean {
  const count = desk.selected.length;
  const isMet = { node: count === 1, nodes: count > 0, anything: count + desk.selectedLinks.length > 0 };
  return (!needs || isMet[needs]) && (when?.(desk) ?? true);
}

export function actionNamed(label: Label): Action {
  return ACTIONS.find((action) => action.label === label) as Action;
}

export function keysText({ keys }: Action): string | undefined {
  return keys?.[0]?.replace("Mod", /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl");
}

/** With a mouse the menu is about what was clicked; from the keyboard or the toolbar it lists everything. */
export function openMenu(desk: Desk, at?: Point): void {
  const offered = ACTIONS.filter((action) => action.label !== "commands" && isOffered(desk, action));
  const choices = (actions: Action[], group?: string): Choice[] =>
    actions.map((action) => ({
      label: desk.labels[action.label],
      keys: keysText(action),
      group,
      act: () => action.act(desk, at),
    }));
  const card = desk.selected.length === 1 ? one(desk) : undefined;
  const title = card && titleOf(card.data);
  const { links, trail } = desk.state.graph;
  const wires =
    card && !at ? links.filter((link) => link.target.node === card.id) : card ? [] : desk.selectedLinks.slice(0, 1);
  const entries = (card?.data.shape.rows ?? [])
    .filter((row) => row.entries)
    .map((row) => ({
      label: `${desk.labels.add_entry}: ${row.label}`,
      group: title,
      act: () => addEntry(desk, row, at),
    }));
  const renamings = (card ? namedEntries(card) : []).map((row) => ({
    label: `${desk.labels.rename_entry}: ${row.end.path[0]}`,
    group: title,
    act: () => renameEntry(desk, row, at),
  }));
  const specific = [
    ...(desk.selected.length
      ? choices(
          offered.filter((action) => action.needs),
          title,
        )
      : []),
    ...entries,
    ...renamings,
    ...wires.flatMap((link) => linkChoices(desk, link)),
  ];
  const general =
    at && specific.length
      ? []
      : choices(
          offered.filter((action) => !action.needs),
          trail.at(-1),
        );
  desk.set({ popup: { title: desk.labels.commands, choices: [...specific, ...general], at } });
}
