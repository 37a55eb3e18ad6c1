// The kernel deals a graph's nodes and links out to several traits, and sends only those that an edit changed.
import type { GraphOutline, GraphShard, GraphView } from "../messages";

function inOrder<View>(order: number[], lists: View[][]): View[] {
  const rests = lists.map((list) => list.values());
  return order.map((index) => rests[index]?.next().value as View);
}

/** Nothing if a shard is not the one that the outline was made with. */
export function joined(outline: GraphOutline, shardAt: (index: number) => GraphShard): GraphView | undefined {
  const { revisions, node_shards, link_shards, ...rest } = outline;
  const shards = revisions.map((_, index) => shardAt(index));
  if (shards.some((shard, index) => shard.revision !== revisions[index])) return undefined;
  const [nodes, links] = [shards.map((shard) => shard.nodes), shards.map((shard) => shard.links)];
  return { ...rest, nodes: inOrder(node_shards, nodes), links: inOrder(link_shards, links) };
}
