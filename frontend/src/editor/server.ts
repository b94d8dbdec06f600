/** The editor's calls to the server. Each throws `ApiError`. */
import { api, type Schemas, unwrap } from "../api/client";
import { refusal, unreachable } from "../api/errors";
import { asForm } from "../api/formData";
import { readFilters } from "../gallery/filters";
import type { Annotation, Labels, Point } from "./document/labels";
import type { Box } from "./geometry";
import type { Rle } from "./mask/rle";

export type ImageDetails = Schemas["ImageDetail"];
export type ImageName = Pick<ImageDetails, "id" | "project_id" | "name">;
export type Saved = Schemas["Saved"];

export interface Latest {
  readonly image: ImageDetails;
  readonly annotation: Annotation;
}

export interface Spent {
  readonly seconds: number;
  readonly clicks: number;
}

export interface Save {
  readonly id: string;
  readonly revision: number;
  readonly labels: Labels;
  /** The suggestions that the page has had. The server keeps any that were carried there since. */
  readonly seen: string[];
  readonly spent: Spent;
}

interface Question {
  readonly imageId: number;
  readonly model: string | null;
  readonly classId?: number;
  readonly box?: Box | null;
  readonly points?: readonly Point[];
  readonly mask?: Rle | null;
  /** The part of the image that the person sees, if that is not all. */
  readonly view?: Box | null;
}

interface Search {
  readonly imageId: number;
  readonly like: readonly Box[];
  readonly unlike: readonly Box[];
  readonly threshold: number;
  readonly view: Box | null;
}

/** A connection that has died without a word must not hold up every later save. */
const SAVE_TIMEOUT_MS = 60_000;
/** Browsers finish a request after its page has closed only if the body is under 64 KiB. */
const KEEPALIVE_LENGTH = 60_000;

const image = (image_id: number) => ({ params: { path: { image_id } } });
const project = (project_id: number) => ({ params: { path: { project_id } } });

// The generated types lose the tuples, and call fields with defaults optional though the server always sends them.
const asAnnotation = (reply: { revision: number }) => reply as Annotation;

export async function fetchLatest(imageId: number): Promise<Latest> {
  const [details, annotation] = await Promise.all([
    unwrap(api.GET("/api/images/{image_id}", image(imageId))),
    unwrap(api.GET("/api/images/{image_id}/annotation", image(imageId))),
  ]);
  return { image: details, annotation: asAnnotation(annotation) };
}

/** `filters` is the gallery's part of the address. */
export function fetchNeighbours(image_id: number, filters: URLSearchParams) {
  const { filter, order } = readFilters(filters);
  const params = { path: { image_id }, query: { ...filter, order } };
  return unwrap(api.GET("/api/images/{image_id}/neighbours", { params }));
}

async function fetchFile(url: string): Promise<Response> {
  const response = await fetch(url).catch(() => Promise.reject(unreachable()));
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

export async function fetchView({ view_url }: ImageDetails): Promise<Blob> {
  return (await fetchFile(view_url)).blob();
}

/** Empty where the image turns out not to be deep. */
export async function fetchValues(valuesUrl: string): Promise<ArrayBuffer> {
  return (await fetchFile(valuesUrl)).arrayBuffer();
}

type Channels = readonly Schemas["ChannelWindow"][] | null;
const windowSetting = (channels: Channels) => ({ window: channels && { channels: [...channels] } });

export function setProjectWindow(projectId: number, channels: Channels) {
  const body = windowSetting(channels);
  return unwrap(api.PUT("/api/projects/{project_id}/window", { ...project(projectId), body }));
}

export function setSequenceWindow(sequence_id: number, channels: Channels) {
  const request = { params: { path: { sequence_id } }, body: windowSetting(channels) };
  return unwrap(api.PUT("/api/sequences/{sequence_id}/window", request));
}

export function saveAnnotation(
  imageId: number,
  { id, revision, labels, seen, spent }: Save,
  isPageClosing: boolean,
) {
  // The server keeps a lock that a save leaves out.
  const objects = (labels.objects as Schemas["SaveAnnotation"]["objects"]).map((item) => ({
    ...item,
    locked: item.locked ?? false,
  }));
  const { complete, ignore, regions } = labels as Schemas["SaveAnnotation"] & Labels;
  const body = { save_id: id, revision, complete, ignore, regions, objects, seen, ...spent };
  const keepalive = isPageClosing && JSON.stringify(body).length < KEEPALIVE_LENGTH;
  const signal = AbortSignal.timeout(SAVE_TIMEOUT_MS);
  return unwrap(api.PUT("/api/images/{image_id}/annotation", { ...image(imageId), body, keepalive, signal }));
}

export function fetchPixelSize(imageId: number) {
  return unwrap(api.GET("/api/images/{image_id}/pixel-size", image(imageId)));
}

export function fetchHistory(imageId: number) {
  return unwrap(api.GET("/api/images/{image_id}/history", image(imageId)));
}

export function fetchRevision(image_id: number, revision: number): Promise<Annotation> {
  const params = { path: { image_id, revision } };
  return unwrap(api.GET("/api/images/{image_id}/history/{revision}", { params })).then(asAnnotation);
}

export function restoreRevision(image_id: number, revision: number, present: number): Promise<Annotation> {
  const request = { params: { path: { image_id, revision } }, body: { revision: present } };
  return unwrap(api.POST("/api/images/{image_id}/history/{revision}/restore", request)).then(asAnnotation);
}

export function reviewImage(imageId: number, body: Schemas["Review"]) {
  return unwrap(api.POST("/api/images/{image_id}/review", { ...image(imageId), body }));
}

export function withdrawReview(imageId: number) {
  return unwrap(api.DELETE("/api/images/{image_id}/review", image(imageId)));
}

export function takeFromQueue(projectId: number, body: Schemas["NextRequest"]) {
  return unwrap(api.POST("/api/projects/{project_id}/queue/next", { ...project(projectId), body }));
}

export function clearSkips(projectId: number) {
  return unwrap(api.DELETE("/api/projects/{project_id}/queue/skips", project(projectId)));
}

export function leaseImage(imageId: number) {
  return unwrap(api.PUT("/api/images/{image_id}/lease", image(imageId)));
}

export function releaseImage(imageId: number) {
  return unwrap(api.DELETE("/api/images/{image_id}/lease", { ...image(imageId), keepalive: true }));
}

export function prepareImage(imageId: number) {
  return unwrap(api.POST("/api/images/{image_id}/prepare", image(imageId)));
}

function askModel(body: Schemas["PredictForm"], signal?: AbortSignal) {
  return unwrap(api.POST("/predict", { body, bodySerializer: asForm, signal })) as Promise<
    Schemas["Predictions"]
  >;
}

/** The server takes what it answers to have been shown, so this is only for an image that a person has opened. */
export function fetchOffers(imageId: number, signal: AbortSignal) {
  return askModel({ image_id: imageId, sure: true }, signal);
}

export function predict(
  { imageId, model, classId, box, points, mask, view }: Question,
  signal?: AbortSignal,
) {
  const body = {
    image_id: imageId,
    model,
    class_id: classId,
    boxes: box && JSON.stringify([box]),
    points: points?.length ? JSON.stringify(points) : null,
    mask: mask && JSON.stringify(mask),
    view: view && JSON.stringify(view),
  };
  return askModel(body, signal);
}

/** The reply has the examples first. */
export function findLookAlikes({ imageId, like, unlike, threshold, view }: Search) {
  const boxes = {
    like: JSON.stringify(like),
    unlike: JSON.stringify(unlike),
    view: view && JSON.stringify(view),
  };
  return askModel({ image_id: imageId, threshold, ...boxes });
}
