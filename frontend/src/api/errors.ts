/** A refusal by the server, or (status 0) no answer at all. Its message is fit to show to a person. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** The whole reply, for extras such as `current` on a stale save. */
    readonly body: unknown = null,
    readonly retryAfterSeconds: number | null = null,
  ) {
    super(message);
  }

  /** Whether the same request may succeed later. */
  get isTemporary(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export function unreachable(): ApiError {
  return new ApiError("The server cannot be reached. Check your connection, then try again.", 0);
}

export function refusal(status: number, body: unknown, retryAfter: string | null = null): ApiError {
  const detail = (body as { detail?: unknown } | null | undefined)?.detail;
  const message =
    typeof detail === "string"
      ? detail
      : `The server could not answer (error ${status}). Try again in a moment.`;
  return new ApiError(message, status, body, retryAfter === null ? null : Number(retryAfter));
}

export function isGone(error: unknown): boolean {
  return error instanceof ApiError && error.status === 404;
}
