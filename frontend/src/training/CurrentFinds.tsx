import { Anchor, Group, SimpleGrid, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { Link } from "react-router";

import { api, type Schemas, unwrap } from "../api/client";
import { count } from "../components/format";
import { Section } from "../components/Page";
import { drawMasks } from "../editor/canvas/maskPainter";
import { decode } from "../editor/mask/rle";
import { predict } from "../editor/server";
import { colourOf } from "../editor/workbench/workbench";
import frames from "../gallery/Thumbnail.module.css";
import { thumbnailUrl } from "../gallery/thumbnailUrl";
import { useClasses, useProjectId } from "../projects/queries";

const PICTURES = 4;
const LONGEST_SIDE = 384;
/** Each picture takes the time of a model that people are labelling with. */
const RENEW_MS = 60_000;

let asking: Promise<unknown> = Promise.resolve();

/** One at a time, so that somebody's offers never wait behind more than one picture. */
function findInTurn(imageId: number, signal: AbortSignal): Promise<Schemas["Predictions"]> {
  const found = asking.then(() => predict({ imageId, model: null }, signal));
  asking = found.catch(() => {});
  return found;
}

function Finds({ image, live }: { image: Schemas["ImageSummary"]; live: string }) {
  const classes = useClasses(image.project_id).data;
  const canvas = useRef<HTMLCanvasElement>(null);
  const { data: found, isError } = useQuery({
    queryKey: ["finds", image.id],
    queryFn: ({ signal }) => findInTurn(image.id, signal),
    staleTime: RENEW_MS,
    refetchInterval: ({ state }) => state.data?.model !== live && RENEW_MS,
  });
  const scale = LONGEST_SIDE / Math.max(image.width, image.height);
  const [width, height] = [image.width, image.height].map((side) => Math.ceil(side * scale));

  useEffect(() => {
    const context = canvas.current!.getContext("2d")!;
    const masks = (found?.objects ?? []).map(({ mask, class_id }) => ({
      mask: decode(mask),
      colour: colourOf(classes ?? [], class_id ?? undefined),
      opacity: 0.25,
      outline: 2,
      edge: "dashed" as const,
    }));
    context.clearRect(0, 0, width, height);
    drawMasks(context, masks, { scale, x: 0, y: 0 }, { width, height });
  }, [found, classes, scale, width, height]);

  return (
    <Anchor component={Link} to={`/projects/${image.project_id}/label/${image.id}`} c="inherit" miw={0}>
      <div className={frames.frame}>
        <img src={thumbnailUrl(image.id)} alt="" />
        <canvas ref={canvas} width={width} height={height} aria-hidden />
      </div>
      <Group justify="space-between" wrap="nowrap" gap="xs" mt={4}>
        <Text size="xs" truncate>
          {image.name}
        </Text>
        <Text size="xs" c="dimmed" flex="none">
          {found ? `${count(found.objects.length)} found` : isError ? "No answer" : "Looking…"}
        </Text>
      </Group>
    </Anchor>
  );
}

/** `live` names the model that needs no prompt. */
export function CurrentFinds({ live }: { live: string }) {
  const project_id = useProjectId();
  // The newest are the last that people get to, so the same pictures can be watched as the model improves.
  const params = {
    path: { project_id },
    query: { state: "unlabelled", order: "newest", limit: PICTURES },
  } as const;
  const images = useQuery({
    queryKey: ["unlabelled", project_id],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/images", { params })),
    refetchInterval: RENEW_MS,
  }).data?.items;
  if (!images?.length) return null;
  return (
    <Section
      title="What it finds now"
      description="On images that nobody has labelled, with no box or click. Only the likeliest of these are offered."
    >
      <SimpleGrid cols={{ base: 2, sm: PICTURES }} spacing="sm">
        {images.map((image) => (
          <Finds key={image.id} image={image} live={live} />
        ))}
      </SimpleGrid>
    </Section>
  );
}
