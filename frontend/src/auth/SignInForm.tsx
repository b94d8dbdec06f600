import { useMutation } from "@tanstack/react-query";

import { api, unwrap } from "../api/client";
import { Form } from "../components/Form";
import { useFields } from "../components/useFields";
import { PasswordField, UsernameField } from "./fields";
import { useRememberAccount } from "./session";

interface Props {
  /** Only this person may carry on, because the page behind holds their unsaved work. */
  username?: string;
  onSignedIn?: () => void;
}

export function SignInForm({ username, onSignedIn }: Props) {
  const { values: body, field } = useFields({ username: username ?? "", password: "" });
  const remember = useRememberAccount();
  const signIn = useMutation({
    mutationFn: () => unwrap(api.POST("/api/auth/sign-in", { body })),
    onSuccess: (account) => {
      remember(account);
      onSignedIn?.();
    },
  });
  return (
    <Form action={signIn} submitLabel="Sign in" onSubmit={signIn.mutate} wideButton>
      <UsernameField {...field("username")} readOnly={!!username} autoFocus={!username} />
      <PasswordField {...field("password")} data-autofocus />
    </Form>
  );
}
