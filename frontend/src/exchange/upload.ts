import { OWN_PAGE_HEADER } from "../api/client";
import { ApiError, refusal, unreachable } from "../api/errors";
import { signInAgain } from "../api/signIn";
import { type ChosenFile, inBatches, totalBytes } from "./chosenFiles";

const PARALLEL_REQUESTS = 3;
const RETRY_DELAYS_MS = [1000, 3000, 10_000];

type OnProgress = (fraction: number) => void;

/** XMLHttpRequest, because fetch cannot say how much of a body it has sent. */
function post(url: string, body: FormData, onProgress: OnProgress, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const request = new XMLHttpRequest();
  const abort = () => request.abort();
  signal.addEventListener("abort", abort);
  return new Promise<void>((resolve, reject) => {
    request.open("POST", url);
    request.responseType = "json";
    for (const [name, value] of Object.entries(OWN_PAGE_HEADER)) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = () =>
      request.status < 300 ? resolve() : reject(refusal(request.status, request.response));
    request.onerror = () => reject(unreachable());
    request.onabort = () => reject(signal.reason);
    request.send(body);
  }).finally(() => signal.removeEventListener("abort", abort));
}

async function sendBatch(url: string, batch: ChosenFile[], onProgress: OnProgress, signal: AbortSignal) {
  const body = new FormData();
  for (const { path, file } of batch) body.append("files", file, path);
  const delays = [...RETRY_DELAYS_MS];
  for (;;) {
    try {
      return await post(url, body, onProgress, signal);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.status === 401) await signInAgain();
      else if (error.isTemporary && delays.length > 0)
        await new Promise((wake) => setTimeout(wake, delays.shift()));
      else throw error;
    }
  }
}

export async function upload(url: string, files: ChosenFile[], onProgress: OnProgress, signal: AbortSignal) {
  const waiting = inBatches(files).values();
  const allBytes = Math.max(1, totalBytes(files));
  const failure = new AbortController();
  const stop = AbortSignal.any([signal, failure.signal]);
  let sentBytes = 0;

  async function sendWaiting() {
    for (const batch of waiting) {
      const bytes = totalBytes(batch);
      let counted = 0;
      const count = (fraction: number) => {
        sentBytes += fraction * bytes - counted;
        counted = fraction * bytes;
        onProgress(sentBytes / allBytes);
      };
      await sendBatch(url, batch, count, stop);
    }
  }
  await Promise.all(Array.from({ length: PARALLEL_REQUESTS }, sendWaiting)).finally(() => failure.abort());
}
