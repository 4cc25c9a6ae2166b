export const THIS_PLATFORM = `${process.platform}-${process.arch}`;
