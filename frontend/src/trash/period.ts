import { useQuery } from "@tanstack/react-query";

import { api, unwrap } from "../api/client";
import { plural } from "../components/format";

export async function fetchTrashDays(): Promise<number> {
  return (await unwrap(api.GET("/api/trash/policy"))).days;
}

/** How long a deletion can be undone on this server, such as "for 30 days". */
export function useTrashPeriod(): string {
  const { data: days } = useQuery({ queryKey: ["trash-days"], queryFn: fetchTrashDays, staleTime: Infinity });
  return days === undefined ? "until the trash is emptied" : `for ${plural(days, "day")}`;
}
