import { useEffect, useRef } from "react";

import type { Schemas } from "../api/client";
import { project } from "../editor/canvas/projection";
import { forEachSpan, type Mask, subtract } from "../editor/mask/mask";
import { decode } from "../editor/mask/rle";
import classes from "../gallery/Thumbnail.module.css";
import { thumbnailUrl } from "../gallery/thumbnailUrl";

const LONGEST_SIDE = 384;

/** Blue and orange stay apart for colour-blind people, on any tissue or concrete. */
export const AGREEMENT = {
  agreed: { label: "Both agree", colour: "#ffffff55" },
  missed: { label: "The model missed it", colour: "#1c7ed6a0" },
  extra: { label: "The model added it", colour: "#ff922ba0" },
};

/** A thumbnail with where a model's mask and the confirmed one differ. */
export function Comparison({ image }: { image: Schemas["ScoredImage"] }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [fullHeight, fullWidth] = image.truth.size;
  const scale = LONGEST_SIDE / Math.max(fullWidth, fullHeight);
  const width = Math.ceil(fullWidth * scale);
  const height = Math.ceil(fullHeight * scale);

  useEffect(() => {
    const context = canvas.current!.getContext("2d")!;
    const [truth, predicted] = [image.truth, image.predicted].map((rle) =>
      project(decode(rle), { scale, x: 0, y: 0 }, { width, height }),
    );
    const paint = (mask: Mask, { colour }: { colour: string }) => {
      context.fillStyle = colour;
      forEachSpan(mask, (x, top, bottom) => context.fillRect(x, top, 1, bottom - top));
    };
    const missed = subtract(truth, predicted);
    context.clearRect(0, 0, width, height);
    paint(subtract(truth, missed), AGREEMENT.agreed);
    paint(missed, AGREEMENT.missed);
    paint(subtract(predicted, truth), AGREEMENT.extra);
  }, [image, scale, width, height]);

  return (
    <div className={classes.frame}>
      <img src={thumbnailUrl(image.image_id)} alt="" />
      <canvas ref={canvas} width={width} height={height} aria-hidden />
    </div>
  );
}
