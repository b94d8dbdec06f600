import { useEffect, useRef } from "react";

import { Guides } from "../canvas/guides";
import { drawSource } from "../canvas/imageSource";
import { drawMasks } from "../canvas/maskPainter";
import { centredOn, inDevicePixels } from "../canvas/viewport";
import type { LabelObject } from "../document/labels";
import { maskOf } from "../mask/rle";
import type { OpenImage } from "../navigation/openImage";
import { colourOf } from "../workbench/workbench";
import { useEditor } from "./useStore";

export const PREVIEW = { width: 160, height: 120 } as const;

interface Props {
  openImage: OpenImage;
  objects: readonly LabelObject[];
  /** Drawn stronger than the rest. */
  changed: ReadonlySet<string>;
}

export function RevisionPreview({ openImage: { image, source }, objects, changed }: Props) {
  const { classes } = useEditor().bench.state;
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const ratio = window.devicePixelRatio;
    const aspect = image.pixel_aspect;
    const scale = Math.min(PREVIEW.width / image.width, PREVIEW.height / (image.height * aspect));
    const view = centredOn([0, 0, image.width, image.height], { scale, aspect }, PREVIEW);
    const size = { width: Math.ceil(PREVIEW.width * ratio), height: Math.ceil(PREVIEW.height * ratio) };
    const context = Object.assign(canvas.current!, size).getContext("2d")!;
    drawSource(context, source, image, inDevicePixels(view, ratio));

    const masks = objects.flatMap(({ id, class_id, mask, state }) =>
      mask === null
        ? []
        : {
            mask: maskOf(mask),
            colour: colourOf(classes, class_id),
            opacity: changed.has(id) ? 0.9 : 0.25,
            outline: 1,
            edge: state === "suggested" ? ("white" as const) : ("solid" as const),
          },
    );
    drawMasks(context, masks, inDevicePixels(view, ratio), size);

    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    const guides = new Guides(context, view);
    for (const object of objects.filter(({ mask }) => mask === null)) {
      context.globalAlpha = changed.has(object.id) ? 1 : 0.5;
      guides.weakLabel(object, colourOf(classes, object.class_id));
    }
  }, [image, source, objects, changed, classes]);
  return <canvas ref={canvas} role="img" aria-label="The labels of this revision" style={PREVIEW} />;
}
