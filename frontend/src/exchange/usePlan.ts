import { useEffect, useRef, useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { isActive } from "../jobs/queries";
import type { ChosenFile } from "./chosenFiles";
import { upload } from "./upload";

export type Plan = Required<Schemas["ImportPlan"]>;
export type Options = Schemas["ImportOptions"];
export interface Progress {
  fraction: number;
  message: string;
}

const FIRST_POLL_MS = 60;
const LONGEST_POLL_MS = 700;
const IMPORT = "/api/projects/{project_id}/imports/{import_id}";

interface Path {
  project_id: number;
  import_id: string;
}

async function makePlan(
  path: Path,
  body: Options,
  onProgress: (progress: Progress) => void,
  signal: AbortSignal,
) {
  let job = await unwrap(api.POST(`${IMPORT}/plans`, { params: { path }, body }));
  const params = { path: { job_id: job.id } };
  for (let wait = FIRST_POLL_MS; isActive(job); wait = Math.min(wait * 1.2, LONGEST_POLL_MS)) {
    if (signal.aborted) await api.POST("/api/jobs/{job_id}/cancel", { params });
    signal.throwIfAborted();
    onProgress({ fraction: job.fraction, message: job.message });
    await new Promise((wake) => setTimeout(wake, wait));
    job = await unwrap(api.GET("/api/jobs/{job_id}", { params }));
  }
  if (job.state !== "succeeded") throw new Error(job.error ?? "Looking at the files was cancelled.");
  const plan = api.GET(`${IMPORT}/plans/{job_id}`, { params: { path: { ...path, job_id: job.id } } });
  return (await unwrap(plan)) as Plan;
}

/**
 * Sends the files as they are chosen, and has the server plan their import again whenever they or the
 * options change. `start` exists only while the plan is the one for these very files and options.
 */
export function usePlan(project_id: number, files: ChosenFile[], options: Options | null) {
  const staged = useRef<{ path?: Path; sent: Set<ChosenFile>; started?: boolean }>({ sent: new Set() });
  const [attempt, setAttempt] = useState(0);
  const [uploaded, setUploaded] = useState<{ files: ChosenFile[]; path: Path }>();
  const [planned, setPlanned] = useState<{ files: ChosenFile[]; asked: string; plan: Plan }>();
  const [progress, setProgress] = useState<Progress>({ fraction: 0, message: "" });
  const [failure, setFailure] = useState<{ files: ChosenFile[]; asked?: string; error: Error }>();
  const asked = options && JSON.stringify(options);

  useEffect(() => {
    const stop = new AbortController();
    const own = staged.current;
    async function send() {
      const create = () =>
        api.POST("/api/projects/{project_id}/imports", { params: { path: { project_id } } });
      own.path ??= { project_id, import_id: (await unwrap(create())).id };
      const fresh = files.filter((file) => !own.sent.has(file));
      const show = (fraction: number) => setProgress({ fraction, message: "Sending the files" });
      show(0);
      await upload(
        `/api/projects/${project_id}/imports/${own.path.import_id}/files`,
        fresh,
        show,
        stop.signal,
      );
      for (const file of fresh) own.sent.add(file);
      setUploaded({ files, path: own.path });
    }
    if (files.length > 0) send().catch((error: Error) => stop.signal.aborted || setFailure({ files, error }));
    return () => stop.abort();
  }, [project_id, files, attempt]);

  useEffect(() => {
    if (uploaded?.files !== files || asked === null) return;
    const stop = new AbortController();
    makePlan(uploaded.path, JSON.parse(asked) as Options, setProgress, stop.signal).then(
      (plan) => stop.signal.aborted || setPlanned({ files, asked, plan }),
      (error: Error) => stop.signal.aborted || setFailure({ files, asked, error }),
    );
    return () => stop.abort();
  }, [uploaded, files, asked]);

  useEffect(() => {
    const own = staged.current;
    return () => {
      if (own.path && !own.started) void api.DELETE(IMPORT, { params: { path: own.path } }).catch(() => {});
    };
  }, []);

  const isCurrent = planned?.files === files && planned.asked === asked;
  const error =
    !isCurrent && failure?.files === files && (failure.asked ?? asked) === asked ? failure.error : null;
  async function start() {
    staged.current.started = true;
    return unwrap(api.POST(`${IMPORT}/start`, { params: { path: uploaded!.path }, body: options! }));
  }
  return {
    /** The last one, which stays on the page while the next is made. */
    plan: planned?.plan,
    progress: files.length > 0 && asked !== null && !isCurrent && !error ? progress : null,
    error,
    start: isCurrent ? start : null,
    retry: () => {
      setFailure(undefined);
      setAttempt(attempt + 1);
    },
  };
}
