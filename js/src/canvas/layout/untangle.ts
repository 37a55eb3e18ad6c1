// dagre orders a column as if each wire joined two middles. This moves cards up and down until the wires between
// their real pins cross less. It is simulated annealing with a fixed seed, so one flow always gets one layout.
import { cross, type Route, routeOf, runsUnder, type Strand } from "./crossings";
import { type Box, boundsOf, GAP } from "./index";

const COST = { crossing: 1, underCard: 1.5, slopePerPixel: 1 / 1500 };
const TRIES_PER_CARD = 600;
const MOST_COMPARISONS = 6_000_000; // keeps a large flow under a second
const FIRST_TEMPERATURE = 0.6;

type Boxes = Map<string, Box>;

class Tangle {
  private readonly routes: Route[];
  private readonly strandsAt = new Map<string, number[]>();
  comparisons = 0;

  constructor(
    readonly boxes: Boxes,
    private readonly strands: Strand[],
  ) {
    for (const id of boxes.keys()) this.strandsAt.set(id, []);
    strands.forEach(({ source, target }, index) => {
      for (const id of new Set([source, target])) this.strandsAt.get(id)?.push(index);
    });
    this.routes = strands.map((strand) => this.route(strand));
  }

  box(id: string): Box {
    return this.boxes.get(id) as Box;
  }

  private route(strand: Strand): Route {
    return routeOf(strand, this.box(strand.source), this.box(strand.target));
  }

  private strandsOf(ids: Iterable<string>): Set<number> {
    return new Set([...ids].flatMap((id) => this.strandsAt.get(id) ?? []));
  }

  /** The heights at which one of the card's wires would be level. */
  levelHeights(id: string): number[] {
    return [...this.strandsOf([id])].map((index) => {
      const { source, target, sourceY, targetY } = this.strands[index] as Strand;
      return source === id ? this.box(target).y + targetY - sourceY : this.box(source).y + sourceY - targetY;
    });
  }

  /** The part of the whole cost that depends on where these cards are. */
  costOf(ids: string[]): number {
    const [own, boxes] = [this.strandsOf(ids), ids.map((id) => this.box(id))];
    let cost = 0;
    this.routes.forEach((route, index) => {
      for (const mine of own) {
        const isCounted = own.has(index) && index <= mine;
        if (!isCounted && cross(route, this.routes[mine] as Route)) cost += COST.crossing;
      }
      for (const box of own.has(index) ? this.boxes.values() : boxes) if (runsUnder(route, box)) cost += COST.underCard;
      if (own.has(index)) cost += route.height * COST.slopePerPixel;
    });
    this.comparisons += (own.size + ids.length) * (this.routes.length + this.boxes.size);
    return cost;
  }

  move(moved: Boxes): void {
    for (const [id, box] of moved) this.boxes.set(id, box);
    for (const index of this.strandsOf(moved.keys())) this.routes[index] = this.route(this.strands[index] as Strand);
  }
}

/** The card at a new height, and those of its column that have to make way. */
function shove(tangle: Tangle, column: string[], id: string, y: number): Boxes {
  const box = { ...tangle.box(id), y: Math.round(y) };
  const moved: Boxes = new Map([[id, box]]);
  const others = column.filter((each) => each !== id).sort((one, other) => tangle.box(one).y - tangle.box(other).y);
  const isAbove = (each: string) => tangle.box(each).y + tangle.box(each).height / 2 < box.y + box.height / 2;
  let [top, bottom] = [box.y - GAP.y, box.y + box.height + GAP.y];
  for (const each of others.filter(isAbove).reverse()) {
    const other = tangle.box(each);
    if (other.y + other.height <= top) break;
    moved.set(each, { ...other, y: top - other.height });
    top -= other.height + GAP.y;
  }
  for (const each of others.filter((other) => !isAbove(other))) {
    const other = tangle.box(each);
    if (other.y >= bottom) break;
    moved.set(each, { ...other, y: bottom });
    bottom += other.height + GAP.y;
  }
  return moved;
}

function columnsOf(boxes: Boxes): Map<string, string[]> {
  const columns = new Map<string, string[]>();
  let [column, right] = [[] as string[], -Infinity];
  for (const [id, box] of [...boxes].sort(([, one], [, other]) => one.x - other.x)) {
    if (box.x >= right) column = [];
    column.push(id);
    columns.set(id, column);
    right = Math.max(right, box.x + box.width);
  }
  return columns;
}

/** Parts that no wire joins drift apart at no cost. This takes out the empty bands between them. */
function closedUp(boxes: Boxes, strands: Strand[]): Boxes {
  const wires = strands.map(({ source, target }) => boundsOf([boxes.get(source), boxes.get(target)] as Box[]));
  const taken = [...boxes.values(), ...wires].sort((one, other) => one.y - other.y);
  const rises = new Map<number, number>();
  let [bottom, rise] = [taken[0]?.y ?? 0, 0];
  for (const { y, height } of taken) {
    rise += Math.max(0, y - bottom - 2 * GAP.y);
    rises.set(y, rise);
    bottom = Math.max(bottom, y + height);
  }
  return new Map([...boxes].map(([id, box]) => [id, { ...box, y: box.y - (rises.get(box.y) ?? 0) }]));
}

/** Never a worse layout than the one given. */
export function untangle(start: Boxes, strands: Strand[]): Boxes {
  const [tangle, columns] = [new Tangle(new Map(start), strands), columnsOf(start)];
  const wired = [...new Set(strands.flatMap(({ source, target }) => [source, target]))];
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)] as Item;
  let [best, leastCost, cost] = [start, 0, 0];
  for (let tries = 0; wired.length; tries++) {
    const progress = Math.max(tries / (TRIES_PER_CARD * wired.length), tangle.comparisons / MOST_COMPARISONS);
    if (progress >= 1) break;
    const id = pick(wired);
    const [column, box] = [columns.get(id) as string[], tangle.box(id)];
    const neighbour = tangle.box(pick(column));
    const y = pick([
      pick(tangle.levelHeights(id)),
      pick([neighbour.y - box.height - GAP.y, neighbour.y + neighbour.height + GAP.y]),
      box.y + (random() - 0.5) * box.height,
    ]);
    const moved = shove(tangle, column, id, y);
    const ids = [...moved.keys()];
    const [before, costBefore] = [new Map(ids.map((each) => [each, tangle.box(each)])), tangle.costOf(ids)];
    tangle.move(moved);
    const rise = tangle.costOf(ids) - costBefore;
    // Cards wander off in the heat, and a large flow has too few tries to bring them back.
    const temperature = FIRST_TEMPERATURE * Math.min(1, 20 / wired.length) ** 2 * (1 - progress) ** 3;
    if (rise > -temperature * Math.log(random())) {
      tangle.move(before);
      continue;
    }
    cost += rise;
    if (cost < leastCost - 1e-6) [best, leastCost] = [new Map(tangle.boxes), cost];
  }
  return closedUp(best, strands);
}
