import { Paper, SimpleGrid } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Timer } from "lucide-react";

import { api, type Schemas, unwrap } from "../api/client";
import { DataTable } from "../components/DataTable";
import { Empty } from "../components/Empty";
import { Figures } from "../components/Figures";
import { count, DAY_MS, duration } from "../components/format";
import { LineChart } from "../components/LineChart";
import { Loaded } from "../components/Loaded";
import { Page, Section } from "../components/Page";
import { ProgressSection } from "../projects/Progress";
import { useOpenProject } from "../projects/queries";
import { ClassFigures } from "./ClassFigures";

type Day = Schemas["DayPace"];

const oneDecimal = (value: number | null | undefined) => value?.toFixed(1) ?? "–";

function dayName(day: number): string {
  return new Date(day * DAY_MS).toLocaleDateString(undefined, {
    day: "numeric",
    month: "short",
    timeZone: "UTC",
  });
}

function Pace({
  title,
  days,
  measure,
}: {
  title: string;
  days: Day[];
  measure: "seconds_per_object" | "clicks_per_object";
}) {
  const points = days.flatMap((day) =>
    day[measure] == null ? [] : [[Date.parse(day.day) / DAY_MS, day[measure]] as const],
  );
  return (
    <Section
      title={title}
      description={`${oneDecimal(points.at(-1)?.[1])} on the latest day. It should fall as the model gets better.`}
    >
      <LineChart
        label={`${title}, by day`}
        series={[{ name: "The team", points }]}
        formatX={dayName}
        fromZero
      />
    </Section>
  );
}

function People({ people }: Pick<Schemas["Dashboard"], "people">) {
  return (
    <Section title="People">
      <DataTable
        label="Work by person"
        rows={people}
        rowKey={({ user_id }) => user_id}
        columns={[
          { title: "Person", cell: ({ username }) => username },
          { title: "Finished", kind: "number", cell: ({ finished }) => count(finished) },
          { title: "Sent back", kind: "number", cell: ({ sent_back }) => count(sent_back) },
          { title: "Assigned", kind: "number", cell: ({ assigned }) => count(assigned) },
          { title: "Objects", kind: "number", cell: ({ objects = 0 }) => count(objects) },
          { title: "Seconds each", kind: "number", cell: (person) => oneDecimal(person.seconds_per_object) },
          { title: "Clicks each", kind: "number", cell: (person) => oneDecimal(person.clicks_per_object) },
        ]}
      />
    </Section>
  );
}

function reviewers(people: Schemas["PersonProgress"][]) {
  return people.filter(({ reviews }) => Object.values(reviews).some(Boolean));
}

function Reviews({ people }: Pick<Schemas["Dashboard"], "people">) {
  return (
    <Section title="Reviews" description="The verdicts that each person gave.">
      <DataTable
        label="Reviews by person"
        rows={people}
        rowKey={({ user_id }) => user_id}
        columns={[
          { title: "Reviewer", cell: ({ username }) => username },
          { title: "Accepted", kind: "number", cell: ({ reviews: { accepted = 0 } }) => count(accepted) },
          { title: "Fixed and accepted", kind: "number", cell: ({ reviews: { fixed = 0 } }) => count(fixed) },
          { title: "Sent back", kind: "number", cell: ({ reviews: { sent_back = 0 } }) => count(sent_back) },
        ]}
      />
    </Section>
  );
}

export default function DashboardPage() {
  const project = useOpenProject();
  const { id: project_id, counts } = project;
  const dashboard = useQuery({
    queryKey: ["dashboard", project_id],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/dashboard", { params: { path: { project_id } } })),
  });
  return (
    <Page title="Dashboard" description="How far the work has come, and how much effort each object takes.">
      <Loaded query={dashboard}>
        {({ days, people }) => (
          <>
            <Paper withBorder p="lg">
              <Figures
                figures={[
                  ["Images", counts.images],
                  ["Confirmed masks", counts.masks],
                  ["Images with boxes or clicks", counts.weak],
                  ["Time spent", duration(days.reduce((sum, { seconds = 0 }) => sum + seconds, 0))],
                ]}
              />
            </Paper>
            {counts.images > 0 && <ProgressSection project={project} />}
            {days.some(({ objects }) => objects) ? (
              <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
                <Pace title="Seconds an object" days={days} measure="seconds_per_object" />
                <Pace title="Clicks an object" days={days} measure="clicks_per_object" />
              </SimpleGrid>
            ) : (
              <Empty icon={Timer} title="Nothing has been timed yet">
                Once people label in the editor, this shows the seconds and clicks that each object takes, day
                by day.
              </Empty>
            )}
            {people.length > 0 && <People people={people} />}
            {reviewers(people).length > 0 && <Reviews people={reviewers(people)} />}
            {counts.images > 0 && <ClassFigures />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
