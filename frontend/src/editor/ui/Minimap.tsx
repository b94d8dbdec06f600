import { type PointerEvent, useEffect, useRef } from "react";

import { drawSource } from "../canvas/imageSource";
import { clamp } from "../geometry";
import type { OpenImage } from "../navigation/openImage";
import classes from "./editor.module.css";
import { useEditor, useStore } from "./useStore";

/** Its longer side, in CSS pixels. */
const SIDE = 140;

function Overview({ openImage: { image, source }, scale }: { openImage: OpenImage; scale: number }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [width, height] = [image.width, image.height * image.pixel_aspect].map((side) =>
    Math.ceil(side * scale),
  );
  useEffect(() => {
    const ratio = window.devicePixelRatio;
    const context = Object.assign(canvas.current!, {
      width: width * ratio,
      height: height * ratio,
    }).getContext("2d")!;
    drawSource(context, source, image, { scale: scale * ratio, aspect: image.pixel_aspect, x: 0, y: 0 });
  }, [image, source, scale, width, height]);
  return <canvas ref={canvas} style={{ display: "block", width, height }} />;
}

/** Where the view is in the image, while that is not all in sight. A press or a drag on it moves the view. */
export function Minimap({ openImage }: { openImage: OpenImage }) {
  const { camera } = useEditor();
  useStore(camera);
  const { partInView } = camera;
  if (!partInView) return null;
  const { width, height, pixel_aspect: aspect } = openImage.image;
  const scale = SIDE / Math.max(width, height * aspect);
  const [x0, y0, x1, y1] = partInView.map((side, i) => side * scale * (i % 2 ? aspect : 1));

  function moveView({ currentTarget, clientX, clientY, pointerId, type }: PointerEvent) {
    if (type === "pointerdown") currentTarget.setPointerCapture(pointerId);
    else if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, top } = currentTarget.getBoundingClientRect();
    camera.centreOn({
      x: clamp((clientX - left) / scale, 0, width),
      y: clamp((clientY - top) / (scale * aspect), 0, height),
    });
  }

  return (
    <div
      className={classes.minimap}
      data-testid="minimap"
      aria-hidden
      onPointerDown={moveView}
      onPointerMove={moveView}
    >
      <Overview openImage={openImage} scale={scale} />
      <div style={{ left: x0, top: y0, width: x1 - x0, height: y1 - y0 }} />
    </div>
  );
}
