import { AppShell, Burger, Button, Group, Menu, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { BookOpen, CircleUser, KeyRound, LogOut, Trash2, Users } from "lucide-react";
import type { ReactNode } from "react";
import { Link, Outlet } from "react-router";

import { useMe } from "../auth/session";
import { SaveWarnings } from "../editor/ui/SaveWarnings";
import { Brand } from "./Brand";
import { ColourSchemeButton } from "./ColourSchemeButton";
import classes from "./Shell.module.css";
import { UnsentWork } from "./UnsentWork";
import { useSignOut } from "./useSignOut";
import { useSingleClicks } from "./useSingleClicks";

function AccountMenu({ onSignOut }: { onSignOut: () => void }) {
  const { username, is_admin } = useMe();
  return (
    <Menu position="bottom-end" shadow="md" width={230}>
      <Menu.Target>
        <Button variant="subtle" color="gray" px={8} maw="14rem" aria-label={`Menu for ${username}`}>
          <CircleUser size={20} />
          <Text component="span" size="sm" fw={500} ml={8} truncate visibleFrom="xs">
            {username}
          </Text>
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item component={Link} to="/account" leftSection={<KeyRound size={16} />}>
          Password and tokens
        </Menu.Item>
        {is_admin && (
          <Menu.Item component={Link} to="/people" leftSection={<Users size={16} />}>
            People
          </Menu.Item>
        )}
        <Menu.Item component={Link} to="/trash" leftSection={<Trash2 size={16} />}>
          Deleted projects
        </Menu.Item>
        <Menu.Item component="a" href="/docs" target="_blank" leftSection={<BookOpen size={16} />}>
          API reference
        </Menu.Item>
        <Menu.Divider />
        <Menu.Item leftSection={<LogOut size={16} />} onClick={onSignOut}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

interface Props {
  /** Where the person is, shown beside the logo. */
  place?: string;
  navigation?: ReactNode;
  children?: ReactNode;
}

export function Shell({ place, navigation, children = <Outlet /> }: Props) {
  const [opened, { toggle, close }] = useDisclosure();
  const [signOutDialog, signOut] = useSignOut();
  useSingleClicks();
  return (
    <AppShell
      header={{ height: 56 }}
      navbar={navigation ? { width: 224, breakpoint: "sm", collapsed: { mobile: !opened } } : undefined}
      padding={{ base: "md", md: "xl" }}
      transitionDuration={0}
    >
      <AppShell.Header>
        <a href="#content" className={classes.skip}>
          Skip to the content
        </a>
        <Group h="100%" px="md" gap="sm" wrap="nowrap">
          {navigation && (
            <Burger opened={opened} onClick={toggle} hiddenFrom="sm" size="sm" aria-label="Project menu" />
          )}
          <Link to="/" className={classes.home} aria-label="Fewmask: all projects">
            <Brand />
          </Link>
          <Text truncate fw={500} className={classes.place}>
            {place}
          </Text>
          <UnsentWork />
          <ColourSchemeButton />
          <AccountMenu onSignOut={signOut} />
        </Group>
      </AppShell.Header>
      {navigation && (
        <AppShell.Navbar p="sm" aria-label="Project" onClick={close} className={classes.navigation}>
          {navigation}
        </AppShell.Navbar>
      )}
      <AppShell.Main id="content" tabIndex={-1} className={classes.content}>
        <SaveWarnings />
        {children}
      </AppShell.Main>
      {signOutDialog}
    </AppShell>
  );
}
