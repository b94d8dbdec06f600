/** A `bodySerializer` for routes that take a multipart form. Fields with no value are left out. */
export function asForm(body: Record<string, string | number | boolean | Blob | null | undefined>): FormData {
  const form = new FormData();
  for (const [name, value] of Object.entries(body)) {
    if (value != null) form.append(name, value instanceof Blob ? value : String(value));
  }
  return form;
}
