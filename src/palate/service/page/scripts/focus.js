// Keeping the keyboard's place while lists are redrawn under it.

/**
 * Note where a control is. If a redraw then removes it, the function returned puts the focus on the
 * same control of the same item, or else of the item that took its place.
 */
export function bookmark(control) {
  const row = control?.closest(".items > li");
  if (!row) return () => {};
  const list = row.parentElement;
  const place = [...list.children].indexOf(row);
  return () => {
    if (control.isConnected) return;
    const rows = [...list.children];
    const heir =
      rows.find((each) => each.dataset.item === row.dataset.item) ?? rows[place] ?? rows.at(-1);
    const same = heir?.querySelector(`[data-part="${control.dataset.part}"]:enabled`);
    (same ?? heir?.querySelector("button") ?? list).focus({ preventScroll: true });
  };
}
