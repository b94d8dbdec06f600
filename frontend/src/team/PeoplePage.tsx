import { Menu } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import type { Account } from "../auth/session";
import { useConfirm } from "../components/ConfirmDialog";
import { DataTable, RowMenu } from "../components/DataTable";
import { Loaded } from "../components/Loaded";
import { Page, Section } from "../components/Page";
import { When } from "../components/When";
import { Invitations } from "./Invitations";
import { useResetLink } from "./LinkDialog";
import { PersonName } from "./PersonName";

function update(user_id: number, body: Schemas["AccountChange"]) {
  return unwrap(api.PATCH("/api/users/{user_id}", { params: { path: { user_id } }, body }));
}

export default function PeoplePage() {
  const accounts = useQuery({ queryKey: ["users"], queryFn: () => unwrap(api.GET("/api/users")) });
  const enable = useAction((id: number) => update(id, { disabled: false }));
  const [confirmation, confirm] = useConfirm();
  const [resetLink, makeResetLink] = useResetLink();

  const disable = ({ id, username }: Account) =>
    confirm({
      title: `Disable ${username}?`,
      message: "They are signed out, and their API tokens stop working for good. Their work stays.",
      confirmLabel: "Disable",
      run: () => update(id, { disabled: true }),
    });
  const toggleAdmin = ({ id, username, is_admin }: Account) =>
    confirm({
      title: is_admin ? `Make ${username} an ordinary account?` : `Make ${username} a site admin?`,
      message: "A site admin manages every account, and can open and change every project.",
      confirmLabel: "Change",
      run: () => update(id, { is_admin: !is_admin }),
    });

  const actions = (account: Account) => (
    <RowMenu subject={account.username}>
      {account.disabled ? (
        <Menu.Item onClick={() => enable.mutate(account.id)}>Enable</Menu.Item>
      ) : (
        <>
          <Menu.Item onClick={() => makeResetLink(account.id, account.username)}>
            Make a password reset link
          </Menu.Item>
          <Menu.Item onClick={() => toggleAdmin(account)}>
            {account.is_admin ? "Make an ordinary account" : "Make a site admin"}
          </Menu.Item>
          <Menu.Item color="red" onClick={() => disable(account)}>
            Disable
          </Menu.Item>
        </>
      )}
    </RowMenu>
  );

  return (
    <Page title="People" description="Every account on this server. Roles are set in each project's team.">
      <Section title="Accounts">
        <Loaded query={accounts}>
          {(rows) => (
            <DataTable
              label="Accounts"
              rows={rows}
              rowKey={({ id }) => id}
              columns={[
                { title: "Person", cell: (account) => <PersonName {...account} /> },
                { title: "Kind", cell: ({ is_admin }) => (is_admin ? "Site admin" : "Ordinary") },
                { title: "Joined", cell: ({ created_at }) => <When time={created_at} /> },
                { title: "Actions", kind: "actions", cell: actions },
              ]}
            />
          )}
        </Loaded>
      </Section>
      <Invitations />
      {confirmation}
      {resetLink}
    </Page>
  );
}
