import { Button, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation, useNavigate } from "react-router";

import { api, type Schemas, unwrap } from "../api/client";
import { ErrorNotice } from "../components/ErrorNotice";
import { Form } from "../components/Form";
import { Waiting } from "../components/Loaded";
import { useFields } from "../components/useFields";
import { Doorway } from "../shell/Doorway";
import { ROLES } from "../team/roles";
import { NewPasswordField, UsernameField } from "./fields";
import { type Account, useAuthStatus, useRememberAccount } from "./session";
import { SignInForm } from "./SignInForm";

interface Props {
  token: string;
  link: Schemas["LinkPurpose"];
}

function useEnter({ project_id }: Props["link"]): () => void {
  const navigate = useNavigate();
  return () => void navigate(project_id === null ? "/" : `/projects/${project_id}`, { replace: true });
}

function ChoosePassword({ token, link, submitLabel }: Props & { submitLabel: string }) {
  const isReset = link.kind === "reset";
  const { values, field } = useFields({ username: isReset ? link.username : "", password: "" });
  const remember = useRememberAccount();
  const enter = useEnter(link);
  const save = useMutation({
    mutationFn: () =>
      unwrap(
        link.kind === "reset"
          ? api.POST("/api/auth/reset", { body: { token, password: values.password } })
          : api.POST(`/api/auth/${link.kind}`, { body: { token, ...values } }),
      ),
    onSuccess: (account) => {
      enter();
      remember(account);
    },
  });
  return (
    <Form action={save} submitLabel={submitLabel} onSubmit={save.mutate} wideButton>
      <UsernameField {...field("username")} readOnly={isReset} autoFocus={!isReset} />
      <NewPasswordField {...field("password")} autoFocus={isReset} />
    </Form>
  );
}

function Accept({ token, link, account }: Props & { account: Account }) {
  const accept = useMutation({
    mutationFn: () => unwrap(api.POST("/api/invitations/accept", { body: { token } })),
    onSuccess: useEnter(link),
  });
  return (
    <Form action={accept} submitLabel={`Join as ${account.username}`} onSubmit={accept.mutate} wideButton>
      <Text size="sm" c="dimmed">
        The link works once. If it is meant for someone else, pass it on without joining.
      </Text>
    </Form>
  );
}

function Invitation({ token, link }: Props) {
  const account = useAuthStatus().data?.user;
  const [hasAccount, setHasAccount] = useState(false);
  return (
    <Doorway title={`Join ${link.project_name ?? "Fewmask"}`}>
      <Text size="sm">
        {link.username} has invited you
        {link.project_name && link.role && `. Your role: ${ROLES[link.role].label}`}.
      </Text>
      {account ? (
        <Accept token={token} link={link} account={account} />
      ) : (
        <>
          {hasAccount ? (
            <SignInForm />
          ) : (
            <ChoosePassword token={token} link={link} submitLabel="Create account" />
          )}
          <Button variant="subtle" size="compact-sm" onClick={() => setHasAccount(!hasAccount)}>
            {hasAccount ? "I need an account" : "I already have an account"}
          </Button>
        </>
      )}
    </Doorway>
  );
}

/** Where set-up, invitation and reset links lead. The token follows a `#`, so that no log holds it. */
export default function LinkPage() {
  const token = useLocation().hash.slice(1);
  const { data: link, error } = useQuery({
    queryKey: ["link", token],
    queryFn: () => unwrap(api.POST("/api/auth/link", { body: { token } })),
    staleTime: Infinity,
  });
  if (error) {
    return (
      <Doorway title="This link does not work">
        <ErrorNotice error={error} />
        <Button component={Link} to="/" variant="default">
          Go to sign-in
        </Button>
      </Doorway>
    );
  }
  if (!link) return <Waiting />;
  if (link.kind === "join") return <Invitation token={token} link={link} />;
  const isSetup = link.kind === "setup";
  return (
    <Doorway title={isSetup ? "Welcome to Fewmask" : "Choose a new password"}>
      {isSetup && <Text size="sm">Make the first account. It can invite everyone else.</Text>}
      <ChoosePassword token={token} link={link} submitLabel={isSetup ? "Create account" : "Set password"} />
    </Doorway>
  );
}
