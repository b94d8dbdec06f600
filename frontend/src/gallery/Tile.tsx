import { Badge, Checkbox, Group, Text } from "@mantine/core";
import type { KeyboardEvent, MouseEvent } from "react";
import { Link, useLocation } from "react-router";

import type { Schemas } from "../api/client";
import { plural } from "../components/format";
import { STATES } from "./states";
import thumbnail from "./Thumbnail.module.css";
import classes from "./Tile.module.css";

type Image = Schemas["ImageSummary"];

interface Props {
  image: Image;
  index: number;
  withOverlay: boolean;
  selected: boolean;
  selecting: boolean;
  /** Absent for people who have no bulk actions. */
  onToggle?: (asRange: boolean) => void;
}

function caption(image: Image): string {
  return [
    image.state === "rejected" && image.review_comment,
    image.doubt !== null && image.suggested_count > 0 && `${Math.round(100 * image.doubt)}% doubt`,
    image.mask_count > 0 && plural(image.mask_count, "mask"),
    image.weak_count > 0 && plural(image.weak_count, "box or click", "boxes or clicks"),
    image.suggested_count > 0 && `${image.suggested_count} suggested`,
    image.assignee && `for ${image.assignee}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function Tile({ image, index, withOverlay, selected, selecting, onToggle }: Props) {
  const { search } = useLocation();
  const { label, colour } = STATES[image.state];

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
        to={`/projects/${image.project_id}/label/${image.id}${search}`}
        className={`${classes.link} mantine-focus-auto`}
        title={`${image.name}\n${caption(image)}`}
        data-tile={index}
        onClick={(event) => selecting && toggleInstead(event)}
        onKeyDown={(event) => event.key === " " && toggleInstead(event)}
      >
        <div className={thumbnail.frame}>
          <img src={image.thumbnail_url} alt="" decoding="async" loading="lazy" draggable={false} />
          {withOverlay && image.overlay_url && (
            <img src={image.overlay_url} alt="" decoding="async" loading="lazy" draggable={false} />
          )}
        </div>
        <Text size="sm" mt={4} truncate="start">
          <bdi>{image.name}</bdi>
        </Text>
        <Group gap={6} wrap="nowrap">
          <Badge size="sm" color={colour} flex="none">
            {label}
          </Badge>
          <Text size="xs" c="dimmed" truncate>
            {caption(image)}
          </Text>
        </Group>
      </Link>
      {onToggle && (
        <Checkbox
          className={classes.check}
          aria-label={`Select ${image.name}`}
          tabIndex={-1}
          checked={selected}
          onChange={({ nativeEvent }) => onToggle((nativeEvent as PointerEvent).shiftKey)}
        />
      )}
    </div>
  );
}
