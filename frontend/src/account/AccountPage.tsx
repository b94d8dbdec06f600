import { Box } from "@mantine/core";

import { api, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { NewPasswordField, PasswordField } from "../auth/fields";
import { useMe } from "../auth/session";
import { Form } from "../components/Form";
import { notify } from "../components/notify";
import { Page, Section } from "../components/Page";
import { useFields } from "../components/useFields";
import { Tokens } from "./Tokens";

const BLANK = { current_password: "", new_password: "" };

export default function AccountPage() {
  const { values: body, setValues, field } = useFields(BLANK);
  const change = useAction(() => unwrap(api.POST("/api/auth/password", { body })), {
    inline: true,
    onSuccess: () => {
      setValues(BLANK);
      notify("Your password is changed.");
    },
  });
  return (
    <Page title="Your account" description={`Signed in as ${useMe().username}.`} width="48rem">
      <Section title="Password" description="Changing it signs you out everywhere else.">
        <Box maw="22rem">
          <Form action={change} submitLabel="Change password" onSubmit={change.mutate}>
            <PasswordField label="Current password" {...field("current_password")} />
            <NewPasswordField label="New password" {...field("new_password")} />
          </Form>
        </Box>
      </Section>
      <Tokens />
    </Page>
  );
}
