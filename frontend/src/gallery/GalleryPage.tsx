import { Button, Switch } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Download, Images, SearchX, Upload } from "lucide-react";
import { useCallback, useMemo, useState } from "react";
import { Link, useSearchParams } from "react-router";

import { api, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { Empty } from "../components/Empty";
import { ErrorNotice } from "../components/ErrorNotice";
import { count, plural } from "../components/format";
import { Loaded } from "../components/Loaded";
import { Page } from "../components/Page";
import { DropZone } from "../exchange/DropZone";
import { ExportDialog } from "../exchange/ExportDialog";
import { useOpenImport } from "../exchange/Importer";
import { useCan, useOpenProject, useProjectId } from "../projects/queries";
import { BulkBar } from "./BulkBar";
import { FilterBar } from "./FilterBar";
import { type ImageFilter, type Order, readFilters } from "./filters";
import { allOf, NOTHING, toggled } from "./selection";
import { Tile } from "./Tile";
import { VirtualGrid } from "./VirtualGrid";

const FIRST_PAGE = 120;
const LATER_PAGES = 600;

interface Props {
  filter: ImageFilter;
  order: Order;
  total: number | undefined;
  withOverlays: boolean;
}

function Matches({ filter, order, total, withOverlays }: Props) {
  const project_id = useProjectId();
  const canSelect = useCan("reviewer");
  const [selection, select] = useState(NOTHING);
  const pages = useInfiniteQuery({
    queryKey: ["images", project_id, filter, order],
    queryFn: ({ pageParam: cursor, signal }) => {
      const query = { ...filter, order, cursor, limit: cursor ? LATER_PAGES : FIRST_PAGE };
      return unwrap(
        api.GET("/api/projects/{project_id}/images", { params: { path: { project_id }, query }, signal }),
      );
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next_cursor }) => next_cursor,
  });
  const images = useMemo(() => pages.data?.pages.flatMap(({ items }) => items) ?? [], [pages.data]);
  const { fetchNextPage } = pages;
  const hasMore = pages.hasNextPage && !pages.isFetchNextPageError;
  const wantsMore = hasMore && !pages.isFetching;
  const loadMore = useCallback(() => {
    if (wantsMore) void fetchNextPage();
  }, [wantsMore, fetchNextPage]);

  const selectAll = useAction(
    () =>
      unwrap(
        api.GET("/api/projects/{project_id}/images/versions", {
          params: { path: { project_id }, query: filter },
        }),
      ),
    { onSuccess: (versions) => select(allOf(versions, images)) },
  );
  const { size } = selection.seen;
  const clearFilters = (
    <Button component={Link} to="." variant="default">
      Clear the filters
    </Button>
  );

  return (
    <Loaded query={pages}>
      {() => (
        <>
          {images.length === 0 && <Empty icon={SearchX} title="No image matches" actions={clearFilters} />}
          <VirtualGrid
            listing={JSON.stringify([project_id, filter, order])}
            items={images}
            loadMore={hasMore ? loadMore : undefined}
          >
            {(image, index) => (
              <Tile
                key={image.id}
                image={image}
                index={index}
                withOverlay={withOverlays}
                selected={selection.seen.has(image.id)}
                selecting={size > 0}
                onToggle={
                  canSelect ? (asRange) => select(toggled(selection, images, image.id, asRange)) : undefined
                }
              />
            )}
          </VirtualGrid>
          {pages.isFetchNextPageError && (
            <ErrorNotice error={pages.error} onRetry={() => void fetchNextPage()} />
          )}
          {size > 0 && (
            <BulkBar
              seen={selection.seen}
              total={total ?? 0}
              onSelectAll={() => selectAll.mutate()}
              onDone={() => select(NOTHING)}
            />
          )}
        </>
      )}
    </Loaded>
  );
}

export default function GalleryPage() {
  const { id: project_id, counts } = useOpenProject();
  const canImport = useCan("reviewer");
  const openImport = useOpenImport();
  const [address] = useSearchParams();
  const { filter, order } = readFilters(address);
  const [exporting, setExporting] = useState(false);
  const [withOverlays, setWithOverlays] = useLocalStorage({ key: "gallery-overlays", defaultValue: true });
  const total = useQuery({
    queryKey: ["image-count", project_id, filter],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/api/projects/{project_id}/images/count", {
          params: { path: { project_id }, query: filter },
          signal,
        }),
      ),
  }).data?.total;

  if (counts.images === 0) {
    return (
      <Page title="Images">
        {canImport ? <DropZone onChoose={openImport} /> : <Empty icon={Images} title="No images yet" />}
      </Page>
    );
  }

  const some = total !== undefined && total < counts.images ? `${count(total)} of ` : "";
  const actions = (
    <>
      <Switch
        label="Show labels"
        mr="xs"
        checked={withOverlays}
        onChange={(event) => setWithOverlays(event.currentTarget.checked)}
      />
      {canImport && (
        <Button variant="default" leftSection={<Download size={16} />} onClick={() => setExporting(true)}>
          Export
        </Button>
      )}
      {canImport && (
        <Button variant="default" leftSection={<Upload size={16} />} onClick={() => openImport()}>
          Add images
        </Button>
      )}
    </>
  );
  return (
    <Page title="Images" description={some + plural(counts.images, "image")} actions={actions} width="none">
      <FilterBar />
      {exporting && (
        <ExportDialog projectId={project_id} shown={filter} onClose={() => setExporting(false)} />
      )}
      {/* The key drops the selection with the filters, so that no action reaches images out of sight. */}
      <Matches
        key={address.toString()}
        filter={filter}
        order={order}
        total={total}
        withOverlays={withOverlays}
      />
    </Page>
  );
}
