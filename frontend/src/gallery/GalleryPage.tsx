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
import { allOf, keyOf, NOTHING, toggled } from "./selection";
import { cardsInWords } from "./sequences";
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
        api.GET("/api/projects/{project_id}/cards", { params: { path: { project_id }, query }, signal }),
      );
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next_cursor }) => next_cursor,
  });
  const cards = useMemo(() => pages.data?.pages.flatMap(({ items }) => items) ?? [], [pages.data]);
  const { fetchNextPage } = pages;
  const hasMore = pages.hasNextPage && !pages.isFetchNextPageError;
  const wantsMore = hasMore && !pages.isFetching;
  const loadMore = useCallback(() => {
    if (wantsMore) void fetchNextPage();
  }, [wantsMore, fetchNextPage]);

  const selectAll = useAction(
    () =>
      unwrap(
        api.GET("/api/projects/{project_id}/cards/versions", {
          params: { path: { project_id }, query: filter },
        }),
      ),
    { onSuccess: (versions) => select(allOf(versions, cards)) },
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
          {cards.length === 0 && <Empty icon={SearchX} title="No image matches" actions={clearFilters} />}
          <VirtualGrid
            listing={JSON.stringify([project_id, filter, order])}
            items={cards}
            loadMore={hasMore ? loadMore : undefined}
          >
            {(card, index) => (
              <Tile
                key={keyOf(card)}
                card={card}
                index={index}
                withOverlay={withOverlays}
                selected={selection.seen.has(keyOf(card))}
                selecting={size > 0}
                onToggle={
                  canSelect ? (asRange) => select(toggled(selection, cards, keyOf(card), asRange)) : undefined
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

function useCardCount(project_id: number, filter: ImageFilter) {
  return useQuery({
    queryKey: ["image-count", project_id, filter],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/api/projects/{project_id}/cards/count", {
          params: { path: { project_id }, query: filter },
          signal,
        }),
      ),
  }).data;
}

export default function GalleryPage() {
  const { id: project_id, counts } = useOpenProject();
  const canImport = useCan("reviewer");
  const openImport = useOpenImport();
  const [address] = useSearchParams();
  const { filter, order } = readFilters(address);
  const [exporting, setExporting] = useState(false);
  const [withOverlays, setWithOverlays] = useLocalStorage({ key: "gallery-overlays", defaultValue: true });
  const total = useCardCount(project_id, filter)?.total;
  const all = useCardCount(project_id, {});

  if (counts.images === 0) {
    return (
      <Page title="Images">
        {canImport ? <DropZone onChoose={openImport} /> : <Empty icon={Images} title="No images yet" />}
      </Page>
    );
  }

  const { total: cards, sequences } = all ?? { total: counts.images, sequences: 0 };
  const some = total !== undefined && total < cards ? `${count(total)} of ` : "";
  const frames = sequences > 0 ? ` with ${plural(counts.images - cards + sequences, "frame")}` : "";
  const description = some + cardsInWords(cards - sequences, sequences) + frames;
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
    <Page title="Images" description={description} actions={actions} width="none">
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
