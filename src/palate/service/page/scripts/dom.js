// Building elements. Text only ever becomes text nodes, so a title or an id cannot be markup.

export const byId = (id) => document.getElementById(id);

export const html = (tag, ...rest) => filled(document.createElement(tag), ...rest);
export const svg = (tag, ...rest) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

/** Put a sentence in an element, or with none, hide it. */
export function say(element, sentence) {
  if (element.textContent !== sentence) element.textContent = sentence; // Or it is read out again.
  element.hidden = !sentence;
}

function filled(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    // The content security policy refuses a style attribute, but not the properties.
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}
