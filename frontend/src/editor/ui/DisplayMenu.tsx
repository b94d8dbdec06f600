import { ActionIcon, Button, Popover, Slider, Stack, Switch, Text } from "@mantine/core";
import { SlidersHorizontal } from "lucide-react";

import { DEFAULT_DISPLAY } from "../workbench/preferences";
import { useEditor, useStore } from "./useStore";

const SLIDERS = [
  { name: "opacity", label: "Mask opacity", min: 0, max: 1 },
  { name: "brightness", label: "Brightness", min: 0.25, max: 3 },
  { name: "contrast", label: "Contrast", min: 0.25, max: 3 },
] as const;

export function DisplayMenu() {
  const { preferences } = useEditor().bench;
  const values = useStore(preferences);
  const isAdjusted = values.brightness !== 1 || values.contrast !== 1;
  return (
    <Popover position="right-end" width={240} shadow="md" trapFocus>
      <Popover.Target>
        <ActionIcon
          size="lg"
          variant={isAdjusted ? "light" : "subtle"}
          color={isAdjusted ? undefined : "gray"}
          aria-label="Display"
          title="Display"
        >
          <SlidersHorizontal size={18} />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap="sm">
          {SLIDERS.map(({ name, label, min, max }) => (
            <div key={name}>
              <Text size="sm">{label}</Text>
              <Slider
                size="sm"
                thumbLabel={label}
                label={(value) => `${Math.round(value * 100)}%`}
                min={min}
                max={max}
                step={0.05}
                value={values[name]}
                onChange={(value) => preferences.set({ [name]: value })}
              />
            </div>
          ))}
          <Switch
            label="Outlines only (O)"
            checked={values.outlineOnly}
            onChange={(event) => preferences.set({ outlineOnly: event.currentTarget.checked })}
          />
          <Switch
            label="Colour by object (Shift+O)"
            checked={values.coloursByObject}
            onChange={(event) => preferences.set({ coloursByObject: event.currentTarget.checked })}
          />
          <Text size="xs" c="dimmed">
            These change only your screen, not what the models see.
          </Text>
          <Button size="xs" variant="default" onClick={() => preferences.set(DEFAULT_DISPLAY)}>
            Reset
          </Button>
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
