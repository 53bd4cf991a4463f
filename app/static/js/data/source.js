/** Data that changes, and says so to those who watch it. */
export class Source extends EventTarget {
  constructor(fields) {
    super();
    Object.assign(this, fields);
  }

  /** Calls `listener` after each change, until `signal` aborts. */
  watch(listener, signal) {
    this.addEventListener("change", listener, { signal });
  }

  change(fields) {
    Object.assign(this, fields);
    this.dispatchEvent(new Event("change"));
  }
}
