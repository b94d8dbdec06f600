import { useMutation, useQueryClient } from "@tanstack/react-query";

import { notifyError } from "../components/notify";

interface Options<Result, Input> {
  onSuccess?: (result: Result, input: Input) => void;
  /** The caller shows the refusal itself, beside its form. */
  inline?: boolean;
}

/** A change on the server. Afterwards everything on the page is fetched again, so nothing shown is stale. */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  { onSuccess, inline }: Options<Result, Input> = {},
) {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: run,
    onSuccess: (result, input) => {
      onSuccess?.(result, input);
      return queryClient.invalidateQueries();
    },
    onError: inline ? undefined : (error) => notifyError(error),
  });
}
