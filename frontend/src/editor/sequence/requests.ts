/** The calls about a whole sequence. Each throws `ApiError`. */
import { api, type Schemas, unwrap } from "../../api/client";

export type SequenceDetail = Schemas["SequenceDetail"];
export type FrameState = SequenceDetail["frames"]["states"][number];
export type Direction = NonNullable<Schemas["Propagate"]["direction"]>;
export type Propagation = Required<Schemas["Propagation"]>;
export type CarryJob = Pick<Schemas["Job"], "id" | "state" | "message" | "error"> & {
  readonly result: Propagation | null;
};

const sequence = (sequence_id: number) => ({ params: { path: { sequence_id } } });
const job = (job_id: number) => ({ params: { path: { job_id } } });
const asCarryJob = (reply: { id: number }) => reply as CarryJob;

export function fetchSequence(sequenceId: number): Promise<SequenceDetail> {
  return unwrap(api.GET("/api/sequences/{sequence_id}", sequence(sequenceId))) as Promise<SequenceDetail>;
}

export function propagate(image_id: number, body: Schemas["Propagate"]): Promise<CarryJob> {
  const params = { path: { image_id } };
  return unwrap(api.POST("/api/images/{image_id}/propagate", { params, body })).then(asCarryJob);
}

export function fetchJob(jobId: number): Promise<CarryJob> {
  return unwrap(api.GET("/api/jobs/{job_id}", job(jobId))).then(asCarryJob);
}

export function cancelJob(jobId: number) {
  return unwrap(api.POST("/api/jobs/{job_id}/cancel", job(jobId)));
}

export function acceptFrames(sequenceId: number, range: Schemas["FrameRange"]) {
  const body = { ...range, on_finished: true };
  return unwrap(api.POST("/api/sequences/{sequence_id}/accept", { ...sequence(sequenceId), body }));
}

export function dismissFrames(sequenceId: number, body: Schemas["FrameRange"]) {
  return unwrap(api.POST("/api/sequences/{sequence_id}/dismiss", { ...sequence(sequenceId), body }));
}

export function finishSequence(sequenceId: number) {
  return unwrap(api.POST("/api/sequences/{sequence_id}/finish", sequence(sequenceId)));
}

/** All its frames, or these. */
export function reopenSequence(sequenceId: number, image_ids: number[] | null) {
  return unwrap(
    api.POST("/api/sequences/{sequence_id}/reopen", { ...sequence(sequenceId), body: { image_ids } }),
  );
}

/** The verdict is on its finished frames, and counts only if none has changed since `seen`. */
export function reviewSequence(seen: SequenceDetail, action: "accept" | "send_back", comment: string) {
  const version = seen.frames.overlay_versions.reduce((sum, each) => sum + each + 1, 0);
  const body = { action, comment, seen: {}, sequences: { [seen.id]: version } };
  const params = { path: { project_id: seen.project_id } };
  return unwrap(api.POST("/api/projects/{project_id}/images/bulk", { params, body }));
}
