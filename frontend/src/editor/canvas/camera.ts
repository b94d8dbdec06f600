import { type Box, boxBetween, type Position, type Size } from "../geometry";
import { Store } from "../store";
import { centredOn, type Extent, fit, pan, type View, visibleBox, zoomAt } from "./viewport";

interface CameraState {
  readonly view: View;
  readonly screen: Size;
  readonly image: Extent;
  /** A fitted image stays fitted when the window changes size. */
  readonly isFitted: boolean;
}

const NOTHING: Size = { width: 1, height: 1 };

/** Which part of the open image is on the screen. */
export class Camera extends Store<CameraState> {
  constructor() {
    super({ view: { scale: 1, x: 0, y: 0 }, screen: NOTHING, image: NOTHING, isFitted: true });
  }

  get showsWholeImage(): boolean {
    const { view, screen, image, isFitted } = this.state;
    const [x0, y0, x1, y1] = visibleBox(view, screen);
    return isFitted || (x0 <= 0 && y0 <= 0 && x1 >= image.width && y1 >= image.height);
  }

  /** The part of the image that is on the screen; null where that is all of it. */
  get partInView(): Box | null {
    const { view, screen, image } = this.state;
    const [x0, y0, x1, y1] = visibleBox(view, screen);
    return this.showsWholeImage ? null : boxBetween({ x: x0, y: y0 }, { x: x1, y: y1 }, image);
  }

  fit(image = this.state.image): void {
    this.set({ image, view: fit(image, this.state.screen), isFitted: true });
  }

  resize(screen: Size): void {
    const { image, view, isFitted } = this.state;
    this.set({ screen, view: isFitted ? fit(image, screen) : view });
  }

  zoomTo(scale: number, anchor?: Position): void {
    const { view, image, screen } = this.state;
    const centre = { x: screen.width / 2, y: screen.height / 2 };
    this.move(zoomAt(view, anchor ?? centre, scale, image, screen));
  }

  zoomBy(factor: number, anchor?: Position): void {
    this.zoomTo(this.state.view.scale * factor, anchor);
  }

  /** Goes to the next power of two, up (1) or down (-1). */
  zoomStep(direction: 1 | -1, anchor?: Position): void {
    const steps = Math.floor(direction * Math.log2(this.state.view.scale) + 0.01) + 1;
    this.zoomTo(2 ** (direction * steps), anchor);
  }

  panBy(by: Position): void {
    const { view, image, screen } = this.state;
    this.move(pan(view, by, image, screen));
  }

  centreOn({ x, y }: Position): void {
    const { view, screen } = this.state;
    this.move(centredOn([x, y, x, y], view, screen));
  }

  /** Brings a box that is out of sight to the middle. */
  reveal(box: Box): void {
    const { view, screen } = this.state;
    const [x0, y0, x1, y1] = visibleBox(view, screen);
    if (box[2] <= x0 || box[0] >= x1 || box[3] <= y0 || box[1] >= y1) this.move(centredOn(box, view, screen));
  }

  private move(view: View): void {
    this.set({ view, isFitted: false });
  }
}
