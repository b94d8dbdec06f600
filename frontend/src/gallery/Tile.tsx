import { Badge, Checkbox, Group, Progress, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import type { KeyboardEvent, MouseEvent } from "react";
import { Link, useLocation } from "react-router";

import type { Schemas } from "../api/client";
import { count, plural } from "../components/format";
import { KINDS, lengthOf } from "./sequences";
import { STATES } from "./states";
import thumbnail from "./Thumbnail.module.css";
import classes from "./Tile.module.css";

type Card = Schemas["Card"];
type Sequence = Schemas["SequenceSummary"];

interface Props {
  card: Card;
  index: number;
  withOverlay: boolean;
  selected: boolean;
  selecting: boolean;
  /** Absent for people who have no bulk actions. */
  onToggle?: (asRange: boolean) => void;
}

function progressOf({ frames, finished, started, suggested }: Sequence) {
  return [
    finished > 0 && finished < frames && `${count(finished)} finished`,
    started > 0 && `${count(started)} started`,
    suggested > 0 && `${count(suggested)} suggested`,
  ];
}

function labelsOf(image: Card["image"]) {
  return [
    image.doubt !== null && image.suggested_count > 0 && `${Math.round(100 * image.doubt)}% doubt`,
    image.mask_count > 0 && plural(image.mask_count, "mask"),
    image.weak_count > 0 && plural(image.weak_count, "box or click", "boxes or clicks"),
    image.suggested_count > 0 && `${image.suggested_count} suggested`,
  ];
}

function caption({ image, sequence }: Card): string {
  return [
    image.state === "rejected" && image.review_comment,
    ...(sequence ? progressOf(sequence) : labelsOf(image)),
    image.assignee && `for ${image.assignee}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function SequenceMarks({ sequence }: { sequence: Sequence }) {
  const { kind, frames, finished, started, suggested, notice } = sequence;
  const { icon: Icon, label } = KINDS[kind];
  const parts = [
    [finished, STATES.complete],
    [started, STATES.started],
    [suggested, STATES.suggested],
  ] as const;
  return (
    <>
      <div className={classes.length}>
        {notice && (
          <TriangleAlert size={13} color="var(--mantine-color-yellow-4)" role="img" aria-label={notice} />
        )}
        <Icon size={13} role="img" aria-label={label} />
        {lengthOf(sequence)}
      </div>
      <Progress.Root className={classes.progress} size={6} radius={0} aria-hidden>
        {parts.map(([share, { colour }]) => (
          <Progress.Section key={colour} value={(100 * share) / frames} color={colour} withAria={false} />
        ))}
      </Progress.Root>
    </>
  );
}

export function Tile({ card, index, withOverlay, selected, selecting, onToggle }: Props) {
  const { search } = useLocation();
  const { image, sequence } = card;
  const { name, state } = sequence ?? image;
  const { label, colour } = STATES[state];

  function toggleInstead(event: MouseEvent | KeyboardEvent) {
    if (!onToggle) return;
    event.preventDefault();
    onToggle(event.shiftKey);
  }

  return (
    <div
      className={classes.tile}
      data-testid="tile"
      data-selected={selected || undefined}
      data-selecting={selecting || undefined}
    >
      <Link
        to={`/projects/${image.project_id}/label/${sequence?.opens_at ?? image.id}${search}`}
        className={`${classes.link} mantine-focus-auto`}
        title={[name, caption(card), sequence?.notice].filter(Boolean).join("\n")}
        data-tile={index}
        onClick={(event) => selecting && toggleInstead(event)}
        onKeyDown={(event) => event.key === " " && toggleInstead(event)}
      >
        <div className={thumbnail.frame}>
          <img src={image.thumbnail_url} alt="" decoding="async" loading="lazy" draggable={false} />
          {withOverlay && image.overlay_url && (
            <img src={image.overlay_url} alt="" decoding="async" loading="lazy" draggable={false} />
          )}
          {sequence && <SequenceMarks sequence={sequence} />}
        </div>
        <Text size="sm" mt={4} truncate="start">
          <bdi>{name}</bdi>
        </Text>
        <Group gap={6} wrap="nowrap">
          <Badge size="sm" color={colour} flex="none">
            {label}
          </Badge>
          <Text size="xs" c="dimmed" truncate>
            {caption(card)}
          </Text>
        </Group>
      </Link>
      {onToggle && (
        <Checkbox
          className={classes.check}
          aria-label={`Select ${name}`}
          tabIndex={-1}
          checked={selected}
          onChange={({ nativeEvent }) => onToggle((nativeEvent as PointerEvent).shiftKey)}
        />
      )}
    </div>
  );
}
