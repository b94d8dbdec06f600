import { Button, Textarea, TextInput } from "@mantine/core";
import { useNavigate } from "react-router";

import { api, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { useConfirm } from "../components/ConfirmDialog";
import { Form } from "../components/Form";
import { notify } from "../components/notify";
import { Page, Section } from "../components/Page";
import { useFields } from "../components/useFields";
import { useTrashPeriod } from "../trash/period";
import { useOpenProject } from "./queries";

export default function SettingsPage() {
  const { id, name, description, pixel_size } = useOpenProject();
  const params = { path: { project_id: id } };
  const trashPeriod = useTrashPeriod();
  const navigate = useNavigate();
  const [confirmation, confirm] = useConfirm();
  const { values: body, field } = useFields({ name, description, pixel_size });
  const save = useAction(() => unwrap(api.PATCH("/api/projects/{project_id}", { params, body })), {
    inline: true,
    onSuccess: () => notify("Saved."),
  });

  const askToDelete = () =>
    confirm({
      title: `Delete ${name}?`,
      message: `Nobody can open it any more. You can restore it ${trashPeriod} from “Deleted projects”, in your menu.`,
      confirmLabel: "Delete project",
      run: async () => {
        await unwrap(api.DELETE("/api/projects/{project_id}", { params }));
        await navigate("/trash");
      },
    });

  return (
    <Page title="Settings" width="48rem">
      <Section title="Project">
        <Form action={save} submitLabel="Save" onSubmit={save.mutate}>
          <TextInput
            label="Name"
            description="Scripts and the command line find the project by it."
            required
            {...field("name")}
          />
          <Textarea
            label="Description"
            description="Everyone sees it on the overview."
            autosize
            minRows={3}
            {...field("description")}
          />
          <TextInput
            label="Pixel size"
            description="Gives measurements real units, where an image’s own file has no scale."
            placeholder="Such as 0.25 mm or 0.65 um"
            {...field("pixel_size")}
          />
        </Form>
      </Section>
      <Section
        title="Delete this project"
        description={`Its images, labels and models go with it. This can be undone ${trashPeriod}.`}
        actions={
          <Button color="red" variant="light" onClick={askToDelete}>
            Delete project
          </Button>
        }
      />
      {confirmation}
    </Page>
  );
}
