import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside any component. Those that use it are drawn again when it changes. */
export class Store<T> {
  readonly #listeners = new Set<() => void>();

  constructor(public value: T) {}

  set(value: T): void {
    if (value === this.value) return;
    this.value = value;
    this.#listeners.forEach((listener) => listener());
  }

  use(): T {
    const [seen, redraw] = useState(this.value);
    useLayoutEffect(() => {
      const listener = () => redraw(this.value);
      this.#listeners.add(listener);
      if (seen !== this.value) listener();
      return () => void this.#listeners.delete(listener);
    }, []);
    return this.value;
  }
}
