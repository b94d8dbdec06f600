import { fetchNeighbours } from "../server";

/**
 * The stretch of the gallery's listing round the open image. An image keeps its place once it is known, so a
 * person can go back to one that their own work has taken out of the filter.
 */
export class GalleryWalk {
  private known: number[] = [];

  constructor(readonly filters: URLSearchParams) {}

  /** Up to `count` images on one side, nearest first. */
  async beside(imageId: number, side: "before" | "after", count: number): Promise<number[]> {
    if (!this.known.includes(imageId)) this.known = [imageId];
    if (this.knownBeside(imageId, side).length < count) await this.extend(side);
    return this.knownBeside(imageId, side).slice(0, count);
  }

  drop(imageId: number): void {
    this.known = this.known.filter((id) => id !== imageId);
  }

  private knownBeside(imageId: number, side: "before" | "after"): number[] {
    const place = this.known.indexOf(imageId);
    if (place < 0) return [];
    return side === "after" ? this.known.slice(place + 1) : this.known.slice(0, place).reverse();
  }

  private async extend(side: "before" | "after"): Promise<void> {
    const end = this.known.at(side === "after" ? -1 : 0)!;
    const { before, after } = await fetchNeighbours(end, this.filters);
    const isNew = (id: number) => !this.known.includes(id);
    if (this.known.at(-1) === end) this.known.push(...after.filter(isNew));
    if (this.known[0] === end) this.known.unshift(...before.filter(isNew).reverse());
  }
}
