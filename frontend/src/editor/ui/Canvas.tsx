import { useEffect, useRef } from "react";

import { Renderer } from "../canvas/renderer";
import { PointerInput } from "../input/pointerInput";
import { listenToWindowing } from "../input/windowInput";
import classes from "./editor.module.css";
import { useEditor, useStore } from "./useStore";

/** The drawing surface. React only mounts it: frames are drawn without a render. */
export function Canvas() {
  const editor = useEditor();
  const { pans } = useStore(editor.bench);
  const { isOpen: windows } = useStore(editor.windowing);
  const host = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const element = host.current!;
    const mounted = new AbortController();
    const renderer = new Renderer(element, editor);
    listenToWindowing(element, editor, mounted.signal);
    new PointerInput(element, editor, renderer).listen(mounted.signal);
    const sizes = new ResizeObserver(() => editor.camera.resize(element.getBoundingClientRect()));
    sizes.observe(element);
    const unsubscribe = editor.onVisibleChange(renderer.redraw);
    // Keys cancel a drag, and a move to another screen changes the pixel ratio: neither changes a store.
    for (const type of ["keydown", "resize"])
      window.addEventListener(type, renderer.redraw, { signal: mounted.signal });
    return () => {
      mounted.abort();
      sizes.disconnect();
      unsubscribe();
      renderer.close();
    };
  }, [editor]);

  return (
    <div
      ref={host}
      className={classes.canvas}
      role="application"
      aria-label="Image being labelled. Press the question mark for the keys."
      tabIndex={0}
      data-testid="canvas"
      data-windows={windows || undefined}
      data-pans={pans || undefined}
    />
  );
}
