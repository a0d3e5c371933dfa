// Keeps figures in the browser's IndexedDB: a record for each, and apart from it the file that it was read from.

const NAME = "unrender";
const VERSION = 1;

let opening;

const settled = (request) =>
  new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: () => reject(request.error) }));

function database() {
  if (!opening) {
    const request = indexedDB.open(NAME, VERSION);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("figures", { keyPath: "id" });
      request.result.createObjectStore("files");
    };
    opening = settled(request);
  }
  return opening;
}

async function transact(mode, work) {
  const transaction = (await database()).transaction(["figures", "files"], mode);
  const finished = new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: () => reject(transaction.error) }));
  return (await Promise.all([work(transaction.objectStore("figures"), transaction.objectStore("files")), finished]))[0];
}

export const storedRecords = () => transact("readonly", (figures) => settled(figures.getAll()));

export async function storedFile(id) {
  const bytes = await transact("readonly", (_, files) => settled(files.get(id)));
  return bytes ? new Blob([bytes]) : null;
}

/** Stores nothing, and gives false, if another tab has stored or deleted the figure since its last revision. */
export async function store(record, file) {
  const bytes = await file?.arrayBuffer(); // a private window may refuse to store a blob
  return transact("readwrite", async (figures, files) => {
    const revision = (await settled(figures.get(record.id)))?.revision ?? 0;
    if (revision !== record.revision - 1) return false;
    figures.put(record);
    if (bytes) files.put(bytes, record.id);
    return true;
  });
}

export const discard = (id) => transact("readwrite", (figures, files) => [figures.delete(id), files.delete(id)]);
