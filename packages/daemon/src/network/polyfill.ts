// libp2p needs Promise.withResolvers, which Node 20 lacks.
export function polyfillPromise(): void {
  Promise.withResolvers ??= <Value>(): PromiseWithResolvers<Value> => {
    const parts = {} as PromiseWithResolvers<Value>;
    parts.promise = new Promise<Value>((resolve, reject) => Object.assign(parts, { resolve, reject }));
    return parts;
  };
}
