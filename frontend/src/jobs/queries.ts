import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

import { api, type Schemas, unwrap } from "../api/client";

export type Job = Schemas["Job"] & {
  /** It was unfinished when the server last answered, and nothing is known of it since. */
  outOfTouch?: boolean;
};

const FIRST_POLL_MS = 100;
const BUSY_POLL_MS = 700;
const IDLE_POLL_MS = 10_000;

export const JOB_NAMES: Record<Job["kind"], string> = {
  train: "Training",
  prelabel: "Pre-labelling",
  learn: "Learning",
  propagate: "Following objects",
  plan: "Planning an import",
  import: "Import",
  export: "Export",
};

export function isActive(job: Job): boolean {
  return job.state === "queued" || job.state === "running";
}

function asKnown(job: Job, failure: Error | null): Job {
  if (!failure || !isActive(job)) return job;
  return { ...job, outOfTouch: true, message: failure.message, seconds_left: null };
}

/** The project's recent jobs and all its unfinished ones, newest first. */
export function useJobs(project_id: number) {
  const params = { path: { project_id }, query: { all_unfinished: true } };
  const { data, error, refetch } = useQuery({
    queryKey: ["jobs", project_id],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/jobs", { params })),
    refetchInterval: ({ state }) => (state.data?.some(isActive) ? 2 * BUSY_POLL_MS : IDLE_POLL_MS),
  });
  return { data: data?.map((job) => asKnown(job, error)), error, refetch };
}

/** Asks often at first, so that a short job's result is not kept waiting. */
export function useJob(started: Job): Job {
  const { data: job, error } = useQuery({
    queryKey: ["job", started.id],
    queryFn: () => unwrap(api.GET("/api/jobs/{job_id}", { params: { path: { job_id: started.id } } })),
    initialData: started,
    refetchInterval: ({ state: { data, dataUpdateCount } }) =>
      data !== undefined && isActive(data) && Math.min(FIRST_POLL_MS * 1.15 ** dataUpdateCount, BUSY_POLL_MS),
  });
  return asKnown(job, error);
}

export function useWorkers() {
  return useQuery({
    queryKey: ["workers"],
    queryFn: () => unwrap(api.GET("/api/workers")),
    refetchInterval: IDLE_POLL_MS / 2,
  });
}

/** A job changes images, classes or models, so whatever is on the page is fetched again when one ends. */
export function useRefreshAfterJobs(jobs: Job[] | undefined): void {
  const queryClient = useQueryClient();
  const ended = jobs?.flatMap((job) => (isActive(job) ? [] : job.id)).join();
  const seen = useRef(ended);
  useEffect(() => {
    if (seen.current !== undefined && seen.current !== ended) void queryClient.invalidateQueries();
    seen.current = ended;
  }, [ended, queryClient]);
}
