/** Adds the standard `Promise.withResolvers`, which libp2p needs and Node 20 lacks. */
export function polyfillPromise(): void {
  Promise.withResolvers ??= <Value>(): PromiseWithResolvers<Value> => {
    const parts = {} as PromiseWithResolvers<Value>;
    parts.promise = new Promise<Value>((resolve, reject) => Object.assign(parts, { resolve, reject }));
    return parts;
  };
}
