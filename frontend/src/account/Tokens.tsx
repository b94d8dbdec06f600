import { Button, Code, NativeSelect, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { useConfirm } from "../components/ConfirmDialog";
import { DataTable } from "../components/DataTable";
import { Dialog } from "../components/Dialog";
import { Form } from "../components/Form";
import { Loaded } from "../components/Loaded";
import { Section } from "../components/Page";
import { ShownOnce } from "../components/ShownOnce";
import { useFields } from "../components/useFields";
import { When } from "../components/When";

const LIFETIMES = [
  { value: "30", label: "30 days" },
  { value: "365", label: "A year" },
  { value: "", label: "Until I revoke it" },
];

function NewTokenDialog({ onClose }: { onClose: () => void }) {
  const { values, field } = useFields({ name: "", days: "365" });
  const create = useAction(
    () => unwrap(api.POST("/api/tokens", { body: { name: values.name, days: Number(values.days) || null } })),
    { inline: true },
  );
  return (
    <Dialog title="New API token" onClose={onClose}>
      {create.data ? (
        <ShownOnce label="Token" value={create.data.token} onClose={onClose}>
          Copy it now: it is shown only once. The <Code>fewmask</Code> command reads it from{" "}
          <Code>FEWMASK_TOKEN</Code>, and this server's address from <Code>FEWMASK_URL</Code>.
        </ShownOnce>
      ) : (
        <Form action={create} submitLabel="Make token" onSubmit={create.mutate} onCancel={onClose}>
          <TextInput
            label="Name"
            description="Where you will use it"
            required
            maxLength={100}
            data-autofocus
            {...field("name")}
          />
          <NativeSelect label="Lasts" data={LIFETIMES} {...field("days")} />
        </Form>
      )}
    </Dialog>
  );
}

export function Tokens() {
  const tokens = useQuery({ queryKey: ["tokens"], queryFn: () => unwrap(api.GET("/api/tokens")) });
  const [creating, setCreating] = useState(false);
  const [confirmation, confirm] = useConfirm();
  const revoke = ({ id: token_id, name }: Schemas["Token"]) =>
    confirm({
      title: `Revoke ${name}?`,
      message: "Whatever uses this token stops working at once.",
      confirmLabel: "Revoke",
      run: () => unwrap(api.DELETE("/api/tokens/{token_id}", { params: { path: { token_id } } })),
    });
  const whenOrNever = (time: string | null) => (time ? <When time={time} /> : "Never");
  return (
    <Section
      title="API tokens"
      description="For scripts and the command line. A token can do whatever you can."
      actions={
        <Button variant="default" onClick={() => setCreating(true)}>
          New token
        </Button>
      }
    >
      <Loaded query={tokens}>
        {(rows) =>
          rows.length > 0 && (
            <DataTable
              label="Your tokens"
              rows={rows}
              rowKey={({ id }) => id}
              columns={[
                { title: "Name", cell: ({ name }) => name },
                { title: "Last used", cell: (token) => whenOrNever(token.last_used_at) },
                { title: "Ends", cell: (token) => whenOrNever(token.expires_at) },
                {
                  title: "Actions",
                  kind: "actions",
                  cell: (token) => (
                    <Button
                      variant="default"
                      size="xs"
                      aria-label={`Revoke ${token.name}`}
                      onClick={() => revoke(token)}
                    >
                      Revoke
                    </Button>
                  ),
                },
              ]}
            />
          )
        }
      </Loaded>
      {creating && <NewTokenDialog onClose={() => setCreating(false)} />}
      {confirmation}
    </Section>
  );
}
