import { Center, Loader } from "@mantine/core";
import type { ReactNode } from "react";

import { ErrorNotice } from "./ErrorNotice";

interface Props<T> {
  query: { data: T | undefined; error: Error | null; refetch: () => unknown };
  children: (data: T) => ReactNode;
}

export function Waiting() {
  return (
    <Center py="xl" role="status" aria-label="Loading" className="appear-late">
      <Loader size="sm" />
    </Center>
  );
}

/** Shows a query's data. Data already on the page stays there when a refresh fails. */
export function Loaded<T>({ query, children }: Props<T>) {
  if (query.data !== undefined) return children(query.data);
  if (query.error) return <ErrorNotice error={query.error} onRetry={() => void query.refetch()} />;
  return <Waiting />;
}
