import type { CSSProperties } from "react";

import classes from "./editor.module.css";

export function Swatch({ colour, state }: { colour: string; state?: string }) {
  return (
    <span className={classes.swatch} data-state={state} style={{ "--colour": colour } as CSSProperties} />
  );
}
