import { Button, Text } from "@mantine/core";
import { Compass, Lock } from "lucide-react";
import { Link, Outlet, useRouteError } from "react-router";

import { useMe } from "../auth/session";
import { Empty } from "../components/Empty";
import { ErrorNotice } from "../components/ErrorNotice";
import { Page } from "../components/Page";
import { Doorway } from "./Doorway";

export function NotFound() {
  const home = (
    <Button component={Link} to="/" variant="default">
      Go to your projects
    </Button>
  );
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is nothing at this address" actions={home}>
        The link may be mistyped. If it led to a project, that may have been deleted, or you may not be in its
        team.
      </Empty>
    </Page>
  );
}

export function NotAllowed({ who }: { who: string }) {
  return (
    <Page title="Not allowed">
      <Empty icon={Lock} title={`This page is for ${who}`}>
        Ask an admin if you need it.
      </Empty>
    </Page>
  );
}

export function SiteAdminsOnly() {
  return useMe().is_admin ? <Outlet /> : <NotAllowed who="site admins" />;
}

/** Also what a person sees when the server was upgraded, and the page's old code is gone. */
export function Crashed() {
  const error = useRouteError();
  return (
    <Doorway title="This page stopped working">
      <Text size="sm">Your saved work is safe. Reloading usually mends it.</Text>
      <ErrorNotice error={error instanceof Error ? error : null} />
      <Button onClick={() => window.location.reload()}>Reload</Button>
    </Doorway>
  );
}
