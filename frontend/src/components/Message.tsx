import { Code } from "@mantine/core";

/** Words from the server, which puts commands between backticks for terminals too. */
export function Message({ children }: { children: string }) {
  return children
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? <Code key={index}>{part}</Code> : part));
}
