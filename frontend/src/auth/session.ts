import { useQuery, useQueryClient } from "@tanstack/react-query";
import { createContext, use } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { refusal } from "../api/errors";

export type Account = Schemas["Account"];

export const Me = createContext<Account | null>(null);

/** The signed-in person. Only for pages under `SignedIn`. */
export function useMe(): Account {
  return use(Me)!;
}

export function useAuthStatus() {
  return useQuery({ queryKey: ["auth"], queryFn: () => unwrap(api.GET("/api/auth/status")) });
}

export function useRememberAccount(): (user: Account) => void {
  const queryClient = useQueryClient();
  return (user) => queryClient.setQueryData(["auth"], { needs_setup: false, user });
}

/** Loads the page afresh, so that nothing of this person's stays in memory for the next. */
export async function signOut(): Promise<void> {
  const { response, error } = await api.POST("/api/auth/sign-out");
  if (!response.ok && response.status !== 401) throw refusal(response.status, error);
  window.location.assign("/");
}
