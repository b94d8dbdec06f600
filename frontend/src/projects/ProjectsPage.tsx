import { Badge, Button, Card, Group, SimpleGrid, Stack, Text, TextInput, Title } from "@mantine/core";
import { FolderPlus, ImageIcon, Plus, Search } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";

import { api, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { Empty } from "../components/Empty";
import { FormDialog } from "../components/FormDialog";
import { Loaded } from "../components/Loaded";
import { Page } from "../components/Page";
import { useFields } from "../components/useFields";
import { thumbnailUrl } from "../gallery/thumbnailUrl";
import { ROLES } from "../team/roles";
import classes from "./cards.module.css";
import { progressText, StateBar } from "./Progress";
import { type Project, useProjects } from "./queries";

const SEARCH_FROM = 7;

function NewProjectDialog({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  const { values, field } = useFields({ name: "", classes: "" });
  const names = [...new Set(values.classes.split(",").map((name) => name.trim()))].filter(Boolean);
  const create = useAction(
    () => unwrap(api.POST("/api/projects", { body: { name: values.name, classes: names } })),
    {
      inline: true,
      onSuccess: ({ id }) => void navigate(`/projects/${id}`),
    },
  );
  return (
    <FormDialog
      title="New project"
      action={create}
      submitLabel="Create project"
      onSubmit={create.mutate}
      onClose={onClose}
    >
      <TextInput label="Name" required data-autofocus {...field("name")} />
      <TextInput
        label="What will you mark?"
        description="Separate several with commas. Leave it empty if you will import labels."
        placeholder="For example: crack, rust"
        {...field("classes")}
      />
    </FormDialog>
  );
}

function ProjectCard({ project }: { project: Project }) {
  const cover = project.cover_image_id;
  return (
    <Card component={Link} to={`/projects/${project.id}`} withBorder className={classes.card}>
      <Card.Section className={classes.cover}>
        {cover === null ? <ImageIcon size={28} /> : <img src={thumbnailUrl(cover)} alt="" loading="lazy" />}
      </Card.Section>
      <Stack gap={6} mt="sm">
        <Group justify="space-between" wrap="nowrap" gap="xs">
          <Title order={2} lineClamp={1} flex={1}>
            {project.name}
          </Title>
          <Badge color="gray">{ROLES[project.role].label}</Badge>
        </Group>
        <Text size="sm" c="dimmed">
          {progressText(project)}
        </Text>
        <StateBar project={project} size="sm" />
      </Stack>
    </Card>
  );
}

export default function ProjectsPage() {
  const projects = useProjects();
  const [creating, setCreating] = useState(false);
  const { values, field } = useFields({ search: "" });
  const total = projects.data?.length ?? 0;
  const create = (
    <Button leftSection={<Plus size={16} />} onClick={() => setCreating(true)}>
      New project
    </Button>
  );
  const actions = (
    <>
      {total >= SEARCH_FROM && (
        <TextInput
          aria-label="Find a project"
          placeholder="Find a project"
          leftSection={<Search size={16} />}
          {...field("search")}
        />
      )}
      {create}
    </>
  );

  function cards(all: Project[]) {
    const found = all.filter(({ name }) => name.toLowerCase().includes(values.search.toLowerCase()));
    if (all.length === 0) {
      return (
        <Empty icon={FolderPlus} title="No projects yet" actions={create}>
          A project holds one set of images, their labels, and the models that learn from them. To join
          someone else's, ask them for an invitation link.
        </Empty>
      );
    }
    if (found.length === 0) return <Empty icon={Search} title="No project has that in its name" />;
    return (
      <SimpleGrid cols={{ base: 1, xs: 2, md: 3 }} spacing="lg">
        {found.map((project) => (
          <ProjectCard key={project.id} project={project} />
        ))}
      </SimpleGrid>
    );
  }

  return (
    <Page title="Projects" actions={total > 0 && actions}>
      <Loaded query={projects}>{cards}</Loaded>
      {creating && <NewProjectDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}
