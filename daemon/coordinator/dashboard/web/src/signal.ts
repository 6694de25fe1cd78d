import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside the components that show it. */
export class Signal<Value> {
  private readonly listeners = new Set<(value: Value) => void>();

  constructor(public value: Value) {}

  /** Tells every listener, even if the value is the same. */
  set(value: Value): void {
    this.value = value;
    for (const listener of [...this.listeners]) listener(value);
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: (value: Value) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useSignal<Value>(signal: Signal<Value>): Value {
  const [value, setValue] = useState(signal.value);
  useLayoutEffect(() => {
    setValue(signal.value);
    return signal.subscribe(setValue);
  }, [signal]);
  return value;
}
