import { PasswordInput, type PasswordInputProps, TextInput, type TextInputProps } from "@mantine/core";

export function UsernameField(props: TextInputProps) {
  return (
    <TextInput
      label="Username"
      autoComplete="username"
      autoCapitalize="none"
      maxLength={100}
      required
      withAsterisk={false}
      {...props}
    />
  );
}

export function PasswordField(props: PasswordInputProps) {
  return (
    <PasswordInput
      label="Password"
      autoComplete="current-password"
      required
      withAsterisk={false}
      {...props}
    />
  );
}

export function NewPasswordField(props: PasswordInputProps) {
  return (
    <PasswordField description="At least 8 characters" autoComplete="new-password" minLength={8} {...props} />
  );
}
