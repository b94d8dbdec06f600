import type { Schemas } from "../api/client";

export type Role = Schemas["Role"];

/** From the least that a role may do to the most. */
export const ROLES: Record<Role, { label: string; may: string }> = {
  annotator: { label: "Annotator", may: "Labels images." },
  reviewer: { label: "Reviewer", may: "Also reviews and assigns work, edits classes, imports and exports." },
  admin: { label: "Admin", may: "Also trains models, and manages the team and the project." },
};

export function covers(role: Role, needed: Role): boolean {
  const order = Object.keys(ROLES);
  return order.indexOf(role) >= order.indexOf(needed);
}
