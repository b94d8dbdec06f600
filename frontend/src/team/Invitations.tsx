import { Button, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { DataTable } from "../components/DataTable";
import { Dialog } from "../components/Dialog";
import { Form } from "../components/Form";
import { Loaded } from "../components/Loaded";
import { Section } from "../components/Page";
import { useFields } from "../components/useFields";
import { When } from "../components/When";
import { OneTimeLink } from "./LinkDialog";
import { RoleField } from "./RoleField";
import { type Role, ROLES } from "./roles";

/** With no project, an invitation only makes an account. */
interface Scope {
  projectId?: number;
}

function InviteDialog({ projectId, onClose }: Scope & { onClose: () => void }) {
  const [role, setRole] = useState<Role>("annotator");
  const { values, field } = useFields({ note: "" });
  const invite = useAction(
    () => unwrap(api.POST("/api/invitations", { body: { project_id: projectId, role, ...values } })),
    { inline: true },
  );
  return (
    <Dialog title="Invite someone" onClose={onClose}>
      {invite.data ? (
        <OneTimeLink link={invite.data} onClose={onClose} />
      ) : (
        <Form action={invite} submitLabel="Make link" onSubmit={invite.mutate} onCancel={onClose}>
          <TextInput
            label="Who it is for"
            description="Only a reminder for you"
            maxLength={200}
            data-autofocus
            {...field("note")}
          />
          {projectId !== undefined && <RoleField value={role} onChange={setRole} />}
        </Form>
      )}
    </Dialog>
  );
}

export function Invitations({ projectId }: Scope) {
  const [inviting, setInviting] = useState(false);
  const invitations = useQuery({
    queryKey: ["invitations", projectId],
    queryFn: () => unwrap(api.GET("/api/invitations", { params: { query: { project_id: projectId } } })),
  });
  const withdraw = useAction((invitation_id: number) =>
    unwrap(api.DELETE("/api/invitations/{invitation_id}", { params: { path: { invitation_id } } })),
  );
  return (
    <Section
      title="Invitations"
      description="Each link lets one person in. Fewmask sends no email: you pass the link on."
      actions={<Button onClick={() => setInviting(true)}>Invite someone</Button>}
    >
      <Loaded query={invitations}>
        {(rows) =>
          rows.length === 0 ? (
            <Text size="sm" c="dimmed">
              No invitation is waiting to be used.
            </Text>
          ) : (
            <DataTable
              label="Unused invitations"
              rows={rows}
              rowKey={({ id }) => id}
              columns={[
                { title: "For", cell: ({ note }) => note || "–" },
                {
                  title: "Role",
                  cell: ({ role, project_id }) => (role && project_id ? ROLES[role].label : "Account only"),
                },
                { title: "Ends", cell: ({ expires_at }) => <When time={expires_at} /> },
                {
                  title: "Actions",
                  kind: "actions",
                  cell: ({ id }) => (
                    <Button variant="default" size="xs" onClick={() => withdraw.mutate(id)}>
                      Withdraw
                    </Button>
                  ),
                },
              ]}
            />
          )
        }
      </Loaded>
      {inviting && <InviteDialog projectId={projectId} onClose={() => setInviting(false)} />}
    </Section>
  );
}
