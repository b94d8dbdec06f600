export function thumbnailUrl(imageId: number): string {
  return `/api/images/${imageId}/thumbnail`;
}
