// What the browser keeps between visits. It may be set to keep nothing, and the page goes on.

function kept(storage, name) {
  return {
    read() {
      try {
        return window[storage].getItem(name);
      } catch {
        return null;
      }
    },
    write(value) {
      try {
        window[storage].setItem(name, value);
      } catch {
        // It is asked for again on the next visit.
      }
    },
  };
}

export const lastUser = kept("localStorage", "palate.user");
export const tabKey = kept("sessionStorage", "palate.key");
