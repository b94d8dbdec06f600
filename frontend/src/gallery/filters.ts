import type { Schemas } from "../api/client";
import type { operations } from "../api/schema";
import type { ImageState } from "./states";

export type ImageFilter = Schemas["ImageFilter"];
export type Order = NonNullable<operations["list_images"]["parameters"]["query"]>["order"] & string;

export const SHOW: Record<string, { label: string; filter: ImageFilter; order?: Order }> = {
  masks: { label: "With confirmed masks", filter: { has: "masks" } },
  weak: { label: "With boxes or clicks", filter: { has: "weak" } },
  suggestions: { label: "With suggestions", filter: { has: "suggestions" } },
  doubtful: { label: "Most doubtful first", filter: { min_doubt: 0 }, order: "doubt" },
  "second-look": { label: "For a second look", filter: { disputed: true }, order: "dispute" },
  "held-out": { label: "Held out for testing", filter: { held_out: true } },
};

const FILTER_NAMES = ["state", "search", "class_id", "labelled_by", "assignee_id", "show", "order"];

/** The part of an address that `readFilters` reads. */
export function filterPart(address: URLSearchParams): URLSearchParams {
  return new URLSearchParams([...address].filter(([name]) => FILTER_NAMES.includes(name)));
}

/** The filters live in the address, so that a view can be bookmarked, shared and gone back to. */
export function readFilters(address: URLSearchParams): { filter: ImageFilter; order: Order } {
  const id = (name: string) => Number(address.get(name)) || undefined;
  const show = SHOW[address.get("show") ?? ""];
  return {
    filter: {
      state: (address.get("state") as ImageState | null) ?? undefined,
      search: address.get("search") ?? undefined,
      class_id: id("class_id"),
      labelled_by: id("labelled_by"),
      assignee_id: id("assignee_id"),
      ...show?.filter,
    },
    order: show?.order ?? (address.get("order") as Order | null) ?? "oldest",
  };
}
