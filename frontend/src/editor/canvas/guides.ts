import type { LabelObject, Point } from "../document/labels";
import { type Box, handlePosition, HANDLES, type Position, type Size } from "../geometry";
import { brushCentre } from "../mask/shapes";
import { POINT_RADIUS } from "../pointer";
import { rowScale, toScreen, type View } from "./viewport";

const HALO = "rgb(0 0 0 / 45%)";
const POSITIVE = "#12804a";
const NEGATIVE = "#d92d20";
const REGION_LABEL = "Finished";

/** Draws what lies over the masks: boxes, points and the tool's cursor. Sizes are in CSS pixels. */
export class Guides {
  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly view: View,
  ) {}

  box(box: Box, colour: string): void {
    const near = toScreen(this.view, { x: box[0], y: box[1] });
    const far = toScreen(this.view, { x: box[2], y: box[3] });
    this.context.beginPath();
    this.context.rect(near.x, near.y, far.x - near.x, far.y - near.y);
    this.strokeWithHalo(colour);
  }

  handles(box: Box): void {
    for (const handle of HANDLES) this.dot(handlePosition(box, handle), 3.5, "white", HALO);
  }

  /** The sign inside tells positive from negative without relying on colour. */
  point([x, y, positive]: Point): void {
    const { context } = this;
    const centre = this.dot({ x, y }, POINT_RADIUS, positive ? POSITIVE : NEGATIVE, "white");
    context.fillStyle = "white";
    context.fillRect(centre.x - 3.5, centre.y - 0.75, 7, 1.5);
    if (positive) context.fillRect(centre.x - 0.75, centre.y - 3.5, 1.5, 7);
  }

  /** An object that has no mask and is not selected: its box or, with none, its dots. */
  weakLabel({ box, points }: LabelObject, colour: string): void {
    if (box) return this.box(box, colour);
    for (const [x, y, positive] of points) if (positive) this.dot({ x, y }, 5, colour, "white");
  }

  polygon(corners: readonly Position[], pointer: Position | null, colour: string): void {
    const { context } = this;
    context.beginPath();
    for (const corner of pointer ? [...corners, pointer] : corners) {
      const { x, y } = toScreen(this.view, corner);
      context.lineTo(x, y);
    }
    context.fillStyle = `${colour}33`;
    context.fill("evenodd");
    this.strokeWithHalo(colour);
    corners.forEach((corner, i) => this.dot(corner, i === 0 ? 5 : 2.5, "white", HALO));
  }

  /** A stroke or, closed, a lasso. */
  path(positions: readonly Position[], isClosed: boolean): void {
    const { context } = this;
    context.beginPath();
    for (const { x, y } of positions.map((position) => toScreen(this.view, position))) context.lineTo(x, y);
    context.fillStyle = "rgb(255 255 255 / 15%)";
    if (isClosed) context.fill("evenodd");
    this.strokeWithHalo("white", 1.5);
  }

  /** A finished region. Its label tells it from an object's box. */
  region(box: Box): void {
    const { context } = this;
    this.box(box, "white");
    const { x, y } = toScreen(this.view, { x: box[0], y: box[1] });
    context.font = "600 11px sans-serif";
    context.fillStyle = "white";
    context.fillRect(x - 1, y - 16, context.measureText(REGION_LABEL).width + 10, 16);
    context.fillStyle = POSITIVE;
    context.fillText(REGION_LABEL, x + 4, y - 4);
  }

  brush(at: Position, diameter: number): void {
    const { x, y } = toScreen(this.view, brushCentre(at, diameter));
    this.context.beginPath();
    const radius = diameter / 2;
    this.context.ellipse(x, y, radius * this.view.scale, radius * rowScale(this.view), 0, 0, 2 * Math.PI);
    this.strokeWithHalo("white", 1);
  }

  /** Lines across the image, which show where a box's sides will fall before the drag begins. */
  crosshair(at: Position, image: Size): void {
    const { context, view } = this;
    const { x, y } = toScreen(view, at);
    const far = toScreen(view, { x: image.width, y: image.height });
    for (const [colour, shift] of [
      ["rgb(0 0 0 / 25%)", 1],
      ["rgb(255 255 255 / 55%)", 0],
    ] as const) {
      context.fillStyle = colour;
      if (x >= view.x && x <= far.x) context.fillRect(Math.round(x) + shift, view.y, 1, far.y - view.y);
      if (y >= view.y && y <= far.y) context.fillRect(view.x, Math.round(y) + shift, far.x - view.x, 1);
    }
  }

  private dot(at: Position, radius: number, fill: string, edge: string): Position {
    const { context } = this;
    const centre = toScreen(this.view, at);
    context.beginPath();
    context.arc(centre.x, centre.y, radius, 0, 2 * Math.PI);
    context.fillStyle = fill;
    context.fill();
    context.strokeStyle = edge;
    context.lineWidth = 1.5;
    context.stroke();
    return centre;
  }

  /** The dark edge keeps a line visible on an image of its own colour. */
  private strokeWithHalo(colour: string, width = 2): void {
    const { context } = this;
    context.lineJoin = "round";
    context.strokeStyle = HALO;
    context.lineWidth = width + 1.5;
    context.stroke();
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.stroke();
  }
}
