import { QueryClient } from "@tanstack/react-query";

import { ApiError } from "./errors";

export function createQueryClient(): QueryClient {
  // The server is often on this very machine, so the browser's idea of "offline" must not pause anything.
  const networkMode = "always";
  return new QueryClient({
    defaultOptions: {
      queries: {
        networkMode,
        retry: (failures, error) => failures < 1 && error instanceof ApiError && error.isTemporary,
      },
      mutations: { networkMode },
    },
  });
}
