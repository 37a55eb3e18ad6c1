// The canvas's two models, as React sees them.
import type { AnyModel } from "@anywidget/types";
import { createContext, useCallback, useContext, useRef, useSyncExternalStore } from "react";
import type { Catalogue, Glimpse, GraphOutline, GraphShard, Label, NodeState, Selection, Toolbar } from "../messages";
import type { TypingBarrier } from "../typing";

export type Labels = Record<Label, string>;
export type AssetTraits = { code: string; css: string; digest: string; labels: Labels; catalogue: Catalogue };
export type CanvasTraits = {
  own_id: string;
  assets: string;
  outline: GraphOutline;
  [shard: `shard_${number}`]: GraphShard;
  states: Record<string, NodeState>;
  glimpses: Record<string, Glimpse>;
  selection: Selection;
  toolbar: Toolbar;
};

interface Models {
  model: AnyModel<CanvasTraits>;
  assets: AnyModel<AssetTraits>;
}

export type Mount = (props: Models & { el: HTMLElement; signal: AbortSignal }) => Promise<void>;

export interface Kernel extends Models {
  /** Tells this view from others of the same model. */
  view: string;
  /** The editor's box, which also holds the inspector. */
  root: HTMLElement;
  typing: TypingBarrier;
}

export const KernelContext = createContext<Kernel | null>(null);

export function useKernel(): Kernel {
  return useContext(KernelContext) as Kernel;
}

function useChanges(model: Pick<AnyModel, "on" | "off">, name: string) {
  return useCallback(
    (notify: () => void) => {
      model.on(`change:${name}`, notify);
      return () => model.off(`change:${name}`, notify);
    },
    [model, name],
  );
}

export function useTrait<Name extends keyof CanvasTraits>(name: Name): CanvasTraits[Name] {
  const { model } = useKernel();
  return useSyncExternalStore(useChanges(model, name), () => model.get(name));
}

export function useAsset<Name extends keyof AssetTraits>(name: Name): AssetTraits[Name] {
  const { assets } = useKernel();
  return useSyncExternalStore(useChanges(assets, name), () => assets.get(name));
}

/** One node's part of a trait. The component is drawn again only when that part changes. */
export function useEntry<Name extends "states" | "glimpses">(name: Name, id: string) {
  const { model } = useKernel();
  type Entry = CanvasTraits[Name][string] | undefined;
  const latest = useRef<Entry>(undefined);
  return useSyncExternalStore(useChanges(model, name), () => {
    const all = model.get(name);
    const entry = (Object.hasOwn(all, id) ? all[id] : undefined) as Entry;
    if (entry !== latest.current && JSON.stringify(entry) !== JSON.stringify(latest.current)) latest.current = entry;
    return latest.current;
  });
}
