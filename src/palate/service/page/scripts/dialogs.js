// Opening a dialog, and coming back from it.

import { bookmark } from "./focus.js";
import { hostToast } from "./toast.js";

export function openDialog(dialog) {
  if (dialog.open) return;
  const restore = bookmark(document.activeElement);
  dialog.onclose = () => {
    hostToast(document.querySelector("dialog[open]") ?? document.body);
    restore();
  };
  dialog.onmousedown = (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    if (event.x < left || event.x > right || event.y < top || event.y > bottom) dialog.close();
  };
  hostToast(dialog);
  dialog.showModal();
}
