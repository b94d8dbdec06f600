import { Button, Menu, Text } from "@mantine/core";
import { Pencil } from "lucide-react";
import { useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { UsernameField } from "../auth/fields";
import { useMe } from "../auth/session";
import { useConfirm } from "../components/ConfirmDialog";
import { DataTable, RowMenu } from "../components/DataTable";
import { FormDialog } from "../components/FormDialog";
import { Loaded } from "../components/Loaded";
import { Page, Section } from "../components/Page";
import { useFields } from "../components/useFields";
import { useCan, useProjectId } from "../projects/queries";
import { Invitations } from "./Invitations";
import { useResetLink } from "./LinkDialog";
import { PersonName } from "./PersonName";
import { useMembers } from "./queries";
import { RoleField } from "./RoleField";
import { type Role, ROLES } from "./roles";

type Member = Schemas["Member"];

function AddMemberDialog({ onClose }: { onClose: () => void }) {
  const params = { path: { project_id: useProjectId() } };
  const [role, setRole] = useState<Role>("annotator");
  const { values, field } = useFields({ username: "" });
  const add = useAction(
    () => unwrap(api.POST("/api/projects/{project_id}/members", { params, body: { ...values, role } })),
    { inline: true, onSuccess: onClose },
  );
  return (
    <FormDialog
      title="Add someone who has an account"
      action={add}
      submitLabel="Add"
      onSubmit={add.mutate}
      onClose={onClose}
    >
      <UsernameField autoComplete="off" data-autofocus {...field("username")} />
      <RoleField value={role} onChange={setRole} />
    </FormDialog>
  );
}

function RoleDialog({ member, onClose }: { member: Member; onClose: () => void }) {
  const params = { path: { project_id: useProjectId(), user_id: member.user_id } };
  const me = useMe();
  const [role, setRole] = useState(member.role);
  const change = useAction(
    () => unwrap(api.PATCH("/api/projects/{project_id}/members/{user_id}", { params, body: { role } })),
    { inline: true, onSuccess: onClose },
  );
  const stepsDown = member.user_id === me.id && !me.is_admin && role !== "admin";
  return (
    <FormDialog
      title={`Role of ${member.username}`}
      action={change}
      submitLabel="Change role"
      onSubmit={change.mutate}
      onClose={onClose}
      disabled={role === member.role}
      danger={stepsDown}
    >
      <RoleField value={role} onChange={setRole} />
      {stepsDown && <Text size="sm">This is your own role. Only another admin can give it back.</Text>}
    </FormDialog>
  );
}

function Members({ members }: { members: Member[] }) {
  const project_id = useProjectId();
  const isAdmin = useCan("admin");
  const me = useMe();
  const [confirmation, confirm] = useConfirm();
  const [resetLink, makeResetLink] = useResetLink();
  const paramsOf = ({ user_id }: Member) => ({ path: { project_id, user_id } });
  const [changing, change] = useState<Member | null>(null);

  const roleChoice = (member: Member) => (
    <Button
      variant="default"
      size="xs"
      aria-label={`Role of ${member.username}: ${ROLES[member.role].label}`}
      rightSection={<Pencil size={12} />}
      onClick={() => change(member)}
    >
      {ROLES[member.role].label}
    </Button>
  );
  const remove = (member: Member) =>
    confirm({
      title: `Remove ${member.username}?`,
      message: "They can no longer open this project. Their work stays.",
      confirmLabel: "Remove",
      run: () =>
        unwrap(api.DELETE("/api/projects/{project_id}/members/{user_id}", { params: paramsOf(member) })),
    });

  if (members.length === 0) return <Text size="sm">Only site admins can open this project so far.</Text>;
  return (
    <>
      <DataTable
        label="Members"
        rows={members}
        rowKey={({ user_id }) => user_id}
        columns={[
          { title: "Person", cell: (member) => <PersonName {...member} /> },
          { title: "Role", cell: (member) => (isAdmin ? roleChoice(member) : ROLES[member.role].label) },
          isAdmin && {
            title: "Actions",
            kind: "actions",
            cell: (member) => (
              <RowMenu subject={member.username}>
                {me.is_admin && (
                  <Menu.Item onClick={() => makeResetLink(member.user_id, member.username)}>
                    Make a password reset link
                  </Menu.Item>
                )}
                <Menu.Item color="red" onClick={() => remove(member)}>
                  Remove from the project
                </Menu.Item>
              </RowMenu>
            ),
          },
        ]}
      />
      {changing && <RoleDialog member={changing} onClose={() => change(null)} />}
      {confirmation}
      {resetLink}
    </>
  );
}

export default function TeamPage() {
  const projectId = useProjectId();
  const isAdmin = useCan("admin");
  const [adding, setAdding] = useState(false);
  const addButton = (
    <Button variant="default" onClick={() => setAdding(true)}>
      Add by username
    </Button>
  );
  return (
    <Page
      title="Team"
      description="Annotators label. Reviewers also check their work. Admins also run the project."
    >
      <Section title="Members" actions={isAdmin && addButton}>
        <Loaded query={useMembers(projectId)}>{(members) => <Members members={members} />}</Loaded>
      </Section>
      {isAdmin && <Invitations projectId={projectId} />}
      {adding && <AddMemberDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}
