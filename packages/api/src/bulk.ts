/** Files this small travel many to a request. */
export const BULK = { fileBytes: 2 ** 16, files: 256 } as const;
