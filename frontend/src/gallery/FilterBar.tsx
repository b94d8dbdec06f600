import { Group, NativeSelect, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useEffect, useRef } from "react";
import { useSearchParams } from "react-router";

import { api, unwrap } from "../api/client";
import { useClasses, useProjectId } from "../projects/queries";
import { useMembers } from "../team/queries";
import { SHOW } from "./filters";
import { STATES } from "./states";

type Option = { value: string; label: string };

const TYPING_PAUSE_MS = 250;

const optionsOf = (table: Record<string, { label: string }>) =>
  Object.entries(table).map(([value, { label }]) => ({ value, label }));

/** The team, and then whoever else has images here, such as someone who has left. */
function usePeople(project_id: number): Option[] {
  const members = useMembers(project_id).data ?? [];
  const contributors =
    useQuery({
      queryKey: ["contributors", project_id],
      queryFn: () =>
        unwrap(api.GET("/api/projects/{project_id}/contributors", { params: { path: { project_id } } })),
    }).data ?? [];
  const others = contributors.filter((person) => !members.some(({ user_id }) => user_id === person.user_id));
  return [
    ...members.map(({ user_id, username }) => ({ value: String(user_id), label: username })),
    ...others.map(({ user_id, username }) => ({
      value: String(user_id),
      label: `${username} (not in the team)`,
    })),
  ];
}

export function FilterBar() {
  const projectId = useProjectId();
  const [address, setAddress] = useSearchParams();
  const classes = useClasses(projectId).data ?? [];
  const people = usePeople(projectId);

  function set(name: string, value: string) {
    // The router's copy of the address lags behind two changes made in quick succession.
    const next = new URLSearchParams(window.location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setAddress(next, { replace: true });
  }

  const searchField = useRef<HTMLInputElement>(null);
  const searchSoon = useDebouncedCallback((text: string) => set("search", text), TYPING_PAUSE_MS);
  const search = address.get("search") ?? "";
  useEffect(() => {
    if (document.activeElement !== searchField.current) searchField.current!.value = search;
  }, [search]);

  const choice = (name: string, label: string, unset: string, options: Option[]) => (
    <NativeSelect
      aria-label={label}
      size="xs"
      maw="11rem"
      variant={address.has(name) ? "filled" : "default"}
      data={[{ value: "", label: unset }, ...options]}
      value={address.get(name) ?? ""}
      onChange={(event) => set(name, event.currentTarget.value)}
    />
  );

  return (
    <Group gap={8} role="search">
      <TextInput
        ref={searchField}
        type="search"
        size="xs"
        flex="1 1 8rem"
        aria-label="Search by name"
        placeholder="Search by name"
        leftSection={<Search size={14} />}
        onChange={(event) => searchSoon(event.currentTarget.value)}
      />
      {choice("state", "State", "Any state", optionsOf(STATES))}
      {choice("show", "Show only", "All images", optionsOf(SHOW))}
      {choice(
        "class_id",
        "Class",
        "Any class",
        classes.map(({ id, name }) => ({ value: String(id), label: name })),
      )}
      {people.length > 1 && choice("labelled_by", "Labelled by", "By anyone", people)}
      {people.length > 1 && choice("assignee_id", "Assigned to", "Any assignee", people)}
      {!SHOW[address.get("show") ?? ""]?.order &&
        choice("order", "Order", "Oldest first", [
          { value: "newest", label: "Newest first" },
          { value: "name", label: "By name" },
        ])}
    </Group>
  );
}
