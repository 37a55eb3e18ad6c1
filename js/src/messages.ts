// Written by generate_types.py from jupyter_blocks/widgets/messages.py.

export interface Action {
  target: string;
  action: string;
  argument: string;
}

export interface Download {
  request: string;
  filename: string;
  link?: string;
}

export interface Question {
  id: string;
  before: string;
  after: string;
  is_typing: boolean;
  takes_offer?: boolean;
}

export interface Suggestion {
  text: string;
  label?: string;
  detail?: string;
}

export interface Suggestions {
  answers?: string;
  options: Array<Suggestion>;
  before?: string;
  after?: string;
  note?: string;
  offer?: string;
  is_coming?: boolean;
  completes?: boolean;
}

export interface Echo {
  echo: string;
}

export interface Focus {
  focus: string;
}

export interface Menu {
  menu_of: string;
  html: string;
}

export interface SecretTyped {
  view: string;
  text: string;
}

export interface CodeTyped {
  code: string;
}

export interface EndView {
  node: string;
  pin: string | null;
  path: Array<string | number>;
}

export interface LinkView {
  source: EndView;
  target: EndView;
  static: boolean;
}

export interface LooseEnd {
  end: EndView;
  is_source: boolean;
}

export interface AddNode {
  type: "add" | "import";
  block: string;
  position: [number, number];
  wire: LooseEnd | null;
}

export interface Connect {
  type: "connect";
  link: LinkView;
}

export interface Attach {
  type: "attach";
  wire: LooseEnd;
  node: string;
}

export interface RenameEntry {
  type: "rename_entry";
  end: EndView;
  text: string;
}

export interface Remove {
  type: "remove";
  nodes: Array<string>;
  links: Array<LinkView>;
}

export interface Move {
  type: "move" | "place";
  positions: Record<string, [number, number]>;
}

export interface OnNode {
  type: "rename" | "replace" | "seek" | "rewrite";
  node: string;
  text: string;
}

export interface OnNodes {
  type: "select" | "copy" | "duplicate" | "group" | "ungroup" | "enter" | "run_upto";
  nodes: Array<string>;
}

export interface WithText {
  type: "paste" | "ask_server";
  text: string;
}

export interface Save {
  type: "save";
  text: string;
  then_open?: string;
}

export interface Open {
  type: "open";
  text: string;
  discard?: boolean;
}

export interface WithNumber {
  type: "leave" | "auto_run" | "with_code";
  number: number;
}

export interface Simple {
  type: "run" | "run_all" | "stop" | "undo" | "redo" | "copy_python" | "list_files" | "overwrite" | "reload" | "dismiss" | "save_now" | "copy_opening" | "read_code" | "send_again" | "search";
}

export interface AddFiles {
  type: "add_files";
  files: Array<string>;
  position: [number, number];
}

export interface Start {
  type: "start";
  starter: string;
}

export interface Trust {
  type: "trust";
  digests: Array<string>;
}

export interface Request {
  view: string;
  command: Command;
}

export interface Offer {
  label: string;
  command: Command;
}

export interface Notice {
  text: string;
  is_error: boolean;
  offers: Array<Offer>;
}

export interface Unsaved {
  text: string;
  file: string;
  can_be_saved: boolean;
}

export interface Reply {
  view: string;
  notice?: Notice;
  clipboard?: string;
  files?: Array<string>;
  unsaved?: Unsaved;
}

export interface PartView {
  key: string | number;
  detail: string;
}

export interface PinView {
  name: string;
  type: number;
  advanced?: boolean;
  entries?: "keys" | "indexes" | "parts";
  entry_type?: number;
  parts?: Array<PartView>;
}

export interface BlockView {
  key: string;
  kind: "block" | "note" | "flow" | "widget";
  name: string;
  description: string;
  inputs: Array<PinView>;
  outputs: Array<PinView>;
}

export interface PaletteEntry {
  block: BlockView;
  category: string;
  search: string;
  server?: string;
  asks_for?: number;
}

export interface StarterView {
  key: string;
  name: string;
  description: string;
}

export interface Catalogue {
  palette: Array<PaletteEntry>;
  starters: Array<StarterView>;
  types: Array<string>;
  python_types: Array<string>;
  fits: Array<string>;
}

export interface NodeView {
  id: string;
  block: string;
  title: string | null;
  position: [number, number] | null;
  values: Record<string, string>;
  hides_id?: boolean;
}

export interface GraphView {
  scene: number;
  is_import: boolean;
  trail: Array<string>;
  blocks: Record<string, BlockView>;
  nodes: Array<NodeView>;
  links: Array<LinkView>;
}

export interface GraphShard {
  revision: number;
  nodes: Array<NodeView>;
  links: Array<LinkView>;
}

export interface GraphOutline {
  scene: number;
  is_import: boolean;
  trail: Array<string>;
  blocks: Record<string, BlockView>;
  node_shards: Array<number>;
  link_shards: Array<number>;
  revisions: Array<number>;
}

export interface NodeState {
  status: "idle" | "stale" | "running" | "review" | "completed" | "failed" | "skipped" | "cancelled" | "waiting";
  detail?: string;
  progress?: number;
  message?: string;
  counts?: Record<string, number>;
  problem?: "missing_block" | "untrusted" | "needs_value" | "has_problem" | "problem_inside";
}

export interface Glimpse {
  text?: string;
  rows?: Array<Array<string>>;
  image?: string;
  warning?: string;
  parts?: Record<string, Array<PartView>>;
}

export interface ProblemView {
  node: string;
  field: string;
  label: string;
  message: string;
}

export interface Selection {
  nodes: Array<string>;
  view: string;
  serial: number;
}

export interface Toolbar {
  is_running: boolean;
  auto_run: boolean;
  can_undo: boolean;
  can_redo: boolean;
  file: string | null;
  is_document: boolean;
  name_to_save: string;
  firings_shown: string;
  problems: Array<ProblemView>;
  banner: Notice | null;
  warning: Notice | null;
  news: Notice | null;
}

export interface ChartArea {
  x: [number, number];
  y: [number, number];
}

export interface ChartRequest {
  type: "code" | "draw" | "zoom" | "tooltip" | "drag" | "click" | "color" | "clear";
  id: string;
  version?: number;
  size?: [number, number];
  area?: ChartArea;
  facet?: number;
  index?: number;
  adds?: boolean;
  gesture?: string;
  is_held?: boolean;
}

export interface ChartMarking {
  version: number;
  lit: string;
  spans: Record<string, Array<[number, number]>>;
  can_select: boolean;
}

export interface ChartDrawing {
  version: number;
  spec: string;
  area: ChartArea;
  directions: Array<string>;
  is_zoomed: boolean;
  is_upside_down: boolean;
}

export interface ChartReply {
  answers?: string;
  drawing?: ChartDrawing;
  marking?: ChartMarking;
  tooltip?: Array<[string, string]>;
}

export interface ChartLegend {
  title: string;
  entries: Array<[string, string]>;
}

export type Command =
  | AddNode
  | AddFiles
  | Start
  | Trust
  | Connect
  | Attach
  | RenameEntry
  | Remove
  | Move
  | OnNode
  | OnNodes
  | WithText
  | Save
  | Open
  | WithNumber
  | Simple;

export type Label =
  | "idle"
  | "stale"
  | "waiting"
  | "running"
  | "review"
  | "completed"
  | "failed"
  | "skipped"
  | "cancelled"
  | "canvas"
  | "canvas_help"
  | "toolbar"
  | "run"
  | "run_help"
  | "run_all"
  | "run_upto"
  | "stop"
  | "auto_run"
  | "add"
  | "add_note"
  | "search_blocks"
  | "search"
  | "nothing_found"
  | "empty"
  | "empty_help"
  | "starters"
  | "empty_note"
  | "undo"
  | "redo"
  | "commands"
  | "problems"
  | "needs_value"
  | "missing_block"
  | "untrusted"
  | "has_problem"
  | "problem_inside"
  | "unsaved"
  | "saved_to"
  | "save"
  | "save_as"
  | "save_first"
  | "discard"
  | "cancel"
  | "file_name"
  | "open"
  | "open_file"
  | "copy_python"
  | "copied"
  | "not_copied"
  | "fit"
  | "zoom_in"
  | "zoom_out"
  | "minimap"
  | "tidy"
  | "full_window"
  | "side_size"
  | "bottom_size"
  | "edit"
  | "wire"
  | "new_block"
  | "order"
  | "then"
  | "unwire"
  | "make_static"
  | "make_ordinary"
  | "static"
  | "rename"
  | "title"
  | "duplicate"
  | "copy"
  | "cut"
  | "paste"
  | "delete"
  | "select_all"
  | "replace"
  | "group"
  | "ungroup"
  | "trail"
  | "enter"
  | "leave"
  | "add_entry"
  | "rename_entry"
  | "entry_key"
  | "pick_part"
  | "part_key"
  | "import_help"
  | "import_hint"
  | "more_pins"
  | "fewer_pins"
  | "toggle_pins"
  | "ok"
  | "close";
