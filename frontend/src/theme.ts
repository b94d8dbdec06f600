import { Badge, type CSSVariablesResolver, createTheme, Modal, Paper, Tooltip } from "@mantine/core";

// prettier-ignore
const BRAND = ["#e6f7f4", "#cdeee8", "#9fdfd4", "#6dcfbf", "#45bfad", "#27a896", "#148c7e", "#0b7268", "#085f57", "#054a44"] as const;
// prettier-ignore
const DARK = ["#dfe3e6", "#c2c8cd", "#a3abb2", "#7d868e", "#394046", "#2e3439", "#24292d", "#1b1f23", "#15181b", "#0f1113"] as const;

export const theme = createTheme({
  primaryColor: "brand",
  primaryShade: 7,
  colors: { brand: BRAND, dark: DARK },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  fontFamily: "system-ui, -apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif",
  headings: {
    fontWeight: "650",
    sizes: { h1: { fontSize: "1.5rem" }, h2: { fontSize: "1.0625rem" }, h3: { fontSize: "0.9375rem" } },
  },
  components: {
    Badge: Badge.extend({ defaultProps: { variant: "light", tt: "none", fw: 600, miw: "max-content" } }),
    Modal: Modal.extend({
      defaultProps: { centered: true, padding: "lg", closeButtonProps: { "aria-label": "Close" } },
      styles: { title: { fontWeight: 650, fontSize: "1.0625rem" } },
    }),
    Paper: Paper.extend({ defaultProps: { radius: "md" } }),
    Tooltip: Tooltip.extend({
      defaultProps: { openDelay: 300, events: { hover: true, focus: true, touch: false } },
    }),
  },
});

/** Several of Mantine's own text colours fall short of the 4.5:1 contrast that WCAG asks for. */
export const readableColours: CSSVariablesResolver = () => ({
  variables: { "--mantine-color-red-filled": "#c92a2a", "--mantine-color-red-filled-hover": "#b02525" },
  light: {
    "--page-background": "#f6f8f9",
    "--mantine-color-dimmed": "#59636c",
    "--mantine-color-placeholder": "#6a737c",
    "--mantine-color-error": "#c92a2a",
    "--mantine-color-red-text": "#c92a2a",
    "--mantine-color-red-filled": "#c92a2a",
    "--mantine-color-red-light-color": "#a51d1d",
    "--mantine-color-yellow-light-color": "#7a4a00",
    "--mantine-color-orange-light-color": "#943a06",
    "--mantine-color-green-light-color": "#1b6329",
    "--mantine-color-blue-light-color": "#14548f",
  },
  dark: {
    "--page-background": DARK[8],
    "--mantine-color-placeholder": "#939ba2",
    "--mantine-color-error": "#ff8787",
    "--mantine-color-red-filled": "#c92a2a",
  },
});
