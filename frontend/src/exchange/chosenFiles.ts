/** A file to import, with its path inside the folder that the person chose. */
export interface ChosenFile {
  path: string;
  file: File;
}

const BATCH_FILES = 200;
const BATCH_BYTES = 16_000_000;

export function fromPicker(files: File[]): ChosenFile[] {
  return files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

export async function fromDrop(transfer: DataTransfer): Promise<ChosenFile[]> {
  // The browser empties `transfer` at the first await. An item dragged from another page has no entry.
  const dropped = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? item.getAsFile() ?? []);
  const found = await Promise.all(
    dropped.map((item) => (item instanceof File ? [{ path: item.name, file: item }] : filesUnder(item))),
  );
  return found.flat();
}

async function filesUnder(entry: FileSystemEntry): Promise<ChosenFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: ChosenFile[][] = [];
  for (;;) {
    // A reader gives a folder's entries a hundred at a time.
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (entries.length === 0) return found.flat();
    found.push(...(await Promise.all(entries.map(filesUnder))));
  }
}

export function totalBytes(files: ChosenFile[]): number {
  return files.reduce((sum, { file }) => sum + file.size, 0);
}

/** Requests small enough that a dropped connection costs little. A larger file travels alone. */
export function inBatches(files: ChosenFile[]): ChosenFile[][] {
  const batches: ChosenFile[][] = [];
  let bytes = Infinity;
  for (const chosen of files) {
    if (bytes + chosen.file.size > BATCH_BYTES || batches.at(-1)?.length === BATCH_FILES) {
      batches.push([]);
      bytes = 0;
    }
    batches.at(-1)!.push(chosen);
    bytes += chosen.file.size;
  }
  return batches;
}

/** Adds to a choice. A file chosen twice counts once; two different files of one name both stay. */
export function joined(earlier: ChosenFile[], later: ChosenFile[]): ChosenFile[] {
  const identity = ({ path, file }: ChosenFile) => `${path}\0${file.size}\0${file.lastModified}`;
  return [...new Map([...earlier, ...later].map((chosen) => [identity(chosen), chosen])).values()];
}

/** Paths that several files share. The server would keep only one file of each. */
export function clashingPaths(files: ChosenFile[]): string[] {
  const seen = new Set<string>();
  return files.map(({ path }) => path).filter((path) => seen.has(path) || !seen.add(path));
}
