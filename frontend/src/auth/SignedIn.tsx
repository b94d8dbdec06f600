import { Alert, Button, Code, Modal, Stack, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useState } from "react";
import { Outlet, ScrollRestoration } from "react-router";

import { SIGN_IN_NEEDED, SIGNED_IN } from "../api/signIn";
import { ErrorNotice } from "../components/ErrorNotice";
import { Waiting } from "../components/Loaded";
import { Doorway } from "../shell/Doorway";
import { type Account, Me, useAuthStatus } from "./session";
import { SignInForm } from "./SignInForm";

function SignInAgain({ account }: { account: Account }) {
  const [opened, setOpened] = useState(false);
  useWindowEvent(SIGN_IN_NEEDED, () => setOpened(true));

  function carryOn() {
    setOpened(false);
    window.dispatchEvent(new Event(SIGNED_IN));
  }

  return (
    <Modal
      opened={opened}
      onClose={() => {}}
      withCloseButton={false}
      title="Sign in again"
      size="sm"
      zIndex={350}
    >
      <Stack>
        <Text size="sm">
          Your sign-in has ended. Nothing on this page is lost: it is saved once you sign in.
        </Text>
        <SignInForm username={account.username} onSignedIn={carryOn} />
        <Button component="a" href="/" variant="subtle" color="gray" size="compact-sm">
          Sign in as someone else
        </Button>
      </Stack>
    </Modal>
  );
}

function SignedOut({ needsSetup }: { needsSetup: boolean }) {
  return (
    <Doorway title="Sign in">
      {needsSetup && (
        <Alert color="blue" title="First time here?">
          To make the admin's account, open the link that the server printed when it started. It has{" "}
          <Code>/setup#</Code> in it. Starting the server again prints a new one.
        </Alert>
      )}
      <SignInForm />
      <Text size="xs" c="dimmed">
        No account, or forgotten your password? Ask your Fewmask admin for a link.
      </Text>
    </Doorway>
  );
}

/** Shows its routes to a signed-in person. Once shown they stay, even when the sign-in ends. */
export function SignedIn() {
  const { data: status, error, refetch } = useAuthStatus();
  const [account, setAccount] = useState<Account | null>(null);
  if (status?.user && status.user !== account) setAccount(status.user);

  if (account) {
    return (
      <Me value={account} key={account.id}>
        <Outlet />
        <ScrollRestoration />
        <SignInAgain account={account} />
      </Me>
    );
  }
  if (status) return <SignedOut needsSetup={status.needs_setup} />;
  if (!error) return <Waiting />;
  return (
    <Doorway title="Fewmask is not answering">
      <ErrorNotice error={error} onRetry={() => void refetch()} />
    </Doorway>
  );
}
