// What the popups offer.
import type { BlockView, EndView, LinkView, LooseEnd, PaletteEntry, PinView } from "../messages";
import type { Desk } from "./desk";
import { boxOf, type Card, titleOf } from "./elements";
import { Floor, GAP, type Point } from "./layout";
import type { Choice } from "./Popup";
import { importPath } from "./search";
import { endLabel, fits, GLIMPSE, pinLabel, type Row, shapeOf } from "./shapes";

const USUAL_PINS = 6;
const UNDER_FILE_BUTTONS: Point = { x: Infinity, y: 0 };

/** Clear of the others and their glimpses: where wanted, beside the selected node, or at the left of the view. */
function freePlace(desk: Desk, block: BlockView, wanted?: Point): Point {
  const { width, height } = shapeOf({ id: "", block: "", title: null, position: null, values: {} }, block, [], false);
  const [last, view] = [desk.selected.at(-1), desk.camera.view];
  const floor = new Floor(desk.state.cards.map(boxOf));
  const size = { width, height: height + GLIMPSE };
  if (wanted) return floor.roomFor({ ...wanted, ...size });
  if (last) return floor.roomFor({ x: last.position.x + last.data.shape.width + GAP.x, y: last.position.y, ...size });
  const places = [];
  for (let x = view.x + GAP.x; !places.length || x + width < view.x + view.width; x += width + GAP.x) {
    places.push(floor.roomFor({ x, y: view.y + 2 * GAP.y, ...size }));
  }
  return places.find((place) => place.y + height < view.y + view.height) ?? (places[0] as Point);
}

export function addBlock(
  desk: Desk,
  block: BlockView,
  at?: Point,
  wire: LooseEnd | null = null,
  type: "add" | "import" = "add",
): void {
  const point = at && desk.camera.pointAt(at);
  const { x, y } = freePlace(desk, block, point && wire && !wire.is_source ? { ...point, x: point.x - 184 } : point);
  desk.camera.isSteered = true;
  desk.send({ type, block: block.key, position: [x, y], wire });
}

/** Stands in for a block that only the kernel will know, to find the node's place. */
function usualBlock(key: string): BlockView {
  const inputs = Array.from({ length: USUAL_PINS }, (_, index) => ({ name: String(index), type: -1 }));
  return { key, kind: "block", name: key, description: "", inputs, outputs: [] };
}

export function addFiles(desk: Desk, files: string[], at: Point): void {
  const { x, y } = freePlace(desk, usualBlock(""), desk.camera.pointAt(at));
  desk.camera.isSteered = true;
  desk.send({ type: "add_files", files, position: [x, y] });
}

/** The kernel imports the path only once this is chosen. */
function importChoices(desk: Desk, text: string, at: Point | undefined, wire: LooseEnd | null): Choice[] {
  const key = importPath(text);
  if (!key) return [];
  const block = usualBlock(key);
  return [{ label: key, detail: desk.labels.import_help, act: () => addBlock(desk, block, at, wire, "import") }];
}

function blockChoice({ block, category, search }: PaletteEntry, act: () => void): Choice {
  return { label: block.name, detail: block.description, group: category, search, act };
}

/** The table of the one selected node, if the block works on one. For a text or a number that would be a guess. */
function tableFor(desk: Desk, block: BlockView): LooseEnd | null {
  const { python_types } = desk.kernel.assets.get("catalogue");
  const isTable = ({ type }: PinView) => python_types[type] === "DataFrame";
  const [card, another] = desk.selected;
  const pin = card?.data.block.outputs.find(isTable);
  if (!card || another || !pin || !block.inputs.some(isTable)) return null;
  return { end: { node: card.id, pin: pin.name, path: [] }, is_source: true };
}

export function openPalette(desk: Desk, at?: Point, from?: Row): void {
  showPalette(desk, at, from);
  desk.send({ type: "search" }); // MCP servers start no sooner than this
}

function showPalette(desk: Desk, at?: Point, from?: Row): void {
  const catalogue = desk.kernel.assets.get("catalogue");
  const pins = ({ block }: PaletteEntry) =>
    block.kind === "note" ? [] : from?.isSource ? block.inputs : block.outputs.filter((pin) => pin.name !== "error");
  const takes = (pin: PinView, type: number) =>
    fits(catalogue, type, pin.type) ||
    (pin.entries === "keys" && !pin.advanced && fits(catalogue, type, pin.entry_type ?? -1));
  const fitting = (entry: PaletteEntry, { type, isSource }: Row) =>
    pins(entry).some((pin) => (isSource ? takes(pin, type) : fits(catalogue, pin.type, type)));
  let entries = catalogue.palette;
  if (from?.end.pin) {
    // By the everyday name, which all lists of choices share.
    const asked = (entry: PaletteEntry) => catalogue.types[entry.asks_for ?? -1];
    const isExact = (entry: PaletteEntry) =>
      (!from.isSource && asked(entry) === catalogue.types[from.type]) ||
      pins(entry).some((pin) => pin.type === from.type && !pin.advanced);
    const found = entries.filter((entry) => fitting(entry, from));
    const exact = found.filter(isExact).map((entry) => ({ ...entry, category: catalogue.types[from.type] ?? "" }));
    entries = [...exact, ...found.filter((entry) => !isExact(entry))];
  }
  const wire = from ? { end: from.end, is_source: from.isSource } : null;
  const choices = entries.map((entry): Choice => {
    const { server } = entry;
    if (server !== undefined) return blockChoice(entry, () => desk.send({ type: "ask_server", text: server }));
    return {
      ...blockChoice(entry, () => addBlock(desk, entry.block, at, wire ?? tableFor(desk, entry.block))),
      block: wire ? undefined : entry.block.key,
    };
  });
  const typed = (text: string) => importChoices(desk, text, at, wire);
  const popup = { title: desk.labels.search_blocks, hint: desk.labels.import_hint, typed, choices, at };
  desk.set({ popup });
  // A cell that has just run, or an MCP server, may bring its blocks a moment later.
  const follow = () => {
    desk.kernel.assets.off("change:catalogue", follow);
    if (desk.state.popup === popup) showPalette(desk, at, from);
  };
  desk.kernel.assets.on("change:catalogue", follow);
}

export function openReplacements(desk: Desk, card: Card): void {
  const replace = (text: string) => () => desk.send({ type: "replace", node: card.id, text });
  const choices = desk.kernel.assets
    .get("catalogue")
    .palette.filter((entry) => entry.server === undefined)
    .map((entry) => blockChoice(entry, replace(entry.block.key)));
  desk.set({ popup: { title: desk.labels.replace, choices } });
}

/** By its node's title, and by the id too where the card shows one. */
function endTitle(desk: Desk, end: EndView): string {
  const card = desk.card(end.node);
  if (!card) return endLabel(end);
  const title = titleOf(card.data);
  const isEnough = card.data.view.hides_id || title.toLowerCase().replaceAll(" ", "_") === end.node;
  return [isEnough ? title : `${title} (${end.node})`, pinLabel(end)].filter(Boolean).join(" › ");
}

/** Every wire that could start at this node: the keyboard's way to drag one. */
export function openWires(desk: Desk, card: Card): void {
  const catalogue = desk.kernel.assets.get("catalogue");
  const link = (source: LinkView["source"], target: LinkView["target"], group: string, detail?: string): Choice => ({
    label: `${pinLabel(source) || desk.labels.then} → ${endTitle(desk, target)}`,
    search: endLabel(target).toLowerCase(),
    group,
    detail,
    act: () => desk.send({ type: "connect", link: { source, target, static: false } }),
  });
  const others = desk.state.cards.filter((other) => other !== card && other.data.shape.footerY);
  const inputs = others.flatMap(({ id, data }) => [
    ...data.block.inputs.map((pin) => ({ end: { node: id, pin: pin.name, path: [] }, type: pin.type })),
    ...data.shape.rows.filter((row) => !row.isSource && row.end.path.length),
  ]);
  const choices = card.data.shape.rows
    .filter((row) => row.isSource)
    .flatMap((row) => [
      ...inputs
        .filter((input) => fits(catalogue, row.type, input.type))
        .map((input) => link(row.end, input.end, pinLabel(row.end))),
      {
        label: `${pinLabel(row.end)} → ${desk.labels.new_block}`,
        group: pinLabel(row.end),
        act: () => openPalette(desk, undefined, row),
      },
      ...(row.entries === "parts"
        ? [{ label: `${row.label}: ${desk.labels.pick_part}`, group: row.label, act: () => addEntry(desk, row) }]
        : []),
    ]);
  const whole = (node: string) => ({ node, pin: null, path: [] });
  const orders = others.map((other) => link(whole(card.id), whole(other.id), desk.labels.order));
  desk.set({ popup: { title: desk.labels.wire, choices: [...choices, ...orders] } });
}

export function linkChoices(desk: Desk, link: LinkView): Choice[] {
  const group = `${endTitle(desk, link.source)} → ${endTitle(desk, link.target)}`;
  const about = { group, search: group.toLowerCase(), detail: undefined };
  const remove = {
    ...about,
    label: desk.labels.unwire,
    act: () => desk.send({ type: "remove", nodes: [], links: [link] }),
  };
  const label = link.static ? desk.labels.make_ordinary : desk.labels.make_static;
  const toggle = {
    ...about,
    label,
    act: () => desk.send({ type: "connect", link: { ...link, static: !link.static } }),
  };
  return link.source.pin === null ? [remove] : [toggle, remove];
}

export function openProblems(desk: Desk): void {
  const choices = desk.kernel.model.get("toolbar").problems.map(({ node, field, label, message }) => ({
    label,
    detail: message,
    act: () => desk.send({ type: "seek", node, text: field }),
  }));
  desk.set({ popup: { title: desk.labels.problems, choices } });
}

export function ask(desk: Desk, title: string, text: string, act: (text: string) => void, at?: Point): void {
  desk.set({ popup: { title, text, at, choices: [], accept: { label: desk.labels.ok, act } } });
}

/** Lists the parts of the last result, or before a run those that the block declares. */
function askForPart(desk: Desk, { end }: Row, add: (key: string | number) => void, at?: Point): void {
  const declared = desk.card(end.node)?.data.block.outputs.find((pin) => pin.name === end.pin)?.parts ?? [];
  const found = desk.kernel.model.get("glimpses")[end.node]?.parts?.[end.pin ?? ""];
  const parts = found ?? declared;
  const choices = parts.map(({ key, detail }) => ({
    label: typeof key === "number" ? `[${key}]` : key,
    detail: [found?.length === declared.length && declared.find((each) => each.key === key)?.detail, detail]
      .filter(Boolean)
      .join(": "),
    act: () => add(key),
  }));
  const act = (text: string) => text.trim() && add(/^\s*-?\d+\s*$/.test(text) ? Number(text) : text.trim());
  desk.set({ popup: { title: desk.labels.part_key, text: "", choices, at, accept: { label: desk.labels.ok, act } } });
}

export function addEntry(desk: Desk, row: Row, at?: Point): void {
  const add = (key: string | number) =>
    desk.addEntry({ end: { ...row.end, path: [key] }, isSource: row.isSource, isWired: false });
  if (row.entries === "parts") {
    askForPart(desk, row, add, at);
    return;
  }
  if (row.entries === "keys") {
    ask(desk, desk.labels.entry_key, "", (key) => key && add(key), at);
    return;
  }
  const siblings = desk.card(row.end.node)?.data.shape.rows ?? [];
  const used = siblings.filter((each) => each.isSource === row.isSource && each.end.pin === row.end.pin);
  add(Math.max(-1, ...used.flatMap(({ end }) => (typeof end.path[0] === "number" ? [end.path[0]] : []))) + 1);
}

/** The entries of a card's dictionaries that a wire fills, such as a workbook's sheets. */
export function namedEntries({ data }: Card): Row[] {
  const isDictionary = (name: string | null) => data.block.inputs.find((pin) => pin.name === name)?.entries === "keys";
  return data.shape.rows.filter(
    ({ end, isSource, isWired }) => !isSource && isWired && end.path.length === 1 && isDictionary(end.pin),
  );
}

export function renameEntry(desk: Desk, { end }: Row, at?: Point): void {
  const rename = (text: string) => {
    if (!text) return;
    desk.dropEntry(end);
    desk.send({ type: "rename_entry", end, text });
  };
  ask(desk, desk.labels.entry_key, String(end.path[0]), rename, at);
}

export function askWhereToSave(desk: Desk, thenOpen?: string): void {
  const name = desk.kernel.model.get("toolbar").name_to_save;
  const save = (text: string) => desk.send({ type: "save", text, then_open: thenOpen });
  ask(desk, desk.labels.file_name, name, save, UNDER_FILE_BUTTONS);
}

export function openFiles(desk: Desk): void {
  const open = (text: string) => desk.send({ type: "open", text });
  desk.onFiles = (files) => {
    const choices = files.map((file) => ({ label: file, act: () => open(file) }));
    const accept = { label: desk.labels.open, act: open };
    desk.set({ popup: { title: desk.labels.open_file, choices, accept, at: UNDER_FILE_BUTTONS } });
  };
  desk.send({ type: "list_files" });
}
