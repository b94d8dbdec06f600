import { replaceEqualDeep, useMutation, useQueryClient } from "@tanstack/react-query";
import { useRef } from "react";

import { notifyError } from "../components/notify";

interface Options<Result, Input> {
  onSuccess?: (result: Result, input: Input) => void;
  /** The caller shows the refusal itself, beside its form. */
  inline?: boolean;
}

/**
 * A change on the server. Afterwards everything on the page is fetched again, so nothing shown is stale.
 * Until then, asking for the same change again does nothing.
 */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  { onSuccess, inline }: Options<Result, Input> = {},
) {
  const queryClient = useQueryClient();
  // `isPending` follows only with the next render, and a second press can come before that.
  const underWay = useRef(new Set<Input>());
  const mutation = useMutation({
    mutationFn: run,
    onSuccess: (result, input) => {
      onSuccess?.(result, input);
      return queryClient.invalidateQueries();
    },
    onError: inline ? undefined : (error) => notifyError(error),
    onSettled: (_result, _error, input) => void underWay.current.delete(input),
  });
  const mutate: typeof mutation.mutate = (...asked) => {
    const input = asked[0] as Input;
    if ([...underWay.current].some((earlier) => replaceEqualDeep(earlier, input) === earlier)) return;
    underWay.current.add(input);
    mutation.mutate(...asked);
  };
  return { ...mutation, mutate };
}
