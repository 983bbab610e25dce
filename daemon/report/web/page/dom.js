// Making elements, and updating the page in place. Text only ever enters as text nodes and
// attribute values, so nothing that a pool says can become markup.

/** @typedef {Record<string, string|number>} Attributes */

/** @type {(element: Element, attributes: Attributes, children: Content[]) => Element} */
function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, String(value));
    for (const child of children)
        if (child) element.append(child);
    return element;
}

/** @type {(tag: string, attributes: Attributes, ...children: Content[]) => Element} */
export function html(tag, attributes, ...children) {
    return fill(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes: Attributes, ...children: Content[]) => Element} */
export function svg(tag, attributes, ...children) {
    return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @type {(selector: string) => HTMLElement} */
export function find(selector) {
    return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * Returns whether a node that is out of date must stay, and then says so on the page.
 * @type {(node: Node) => boolean}
 */
function holdIfSelected(node) {
    const selection = getSelection();
    const isHeld = !!selection && !selection.isCollapsed && selection.containsNode(node, true);
    if (isHeld) find('#held').hidden = false;
    return isHeld;
}

/**
 * Nodes of one identity stand for the same thing, in the order in which they come.
 * @type {(node: Node) => string}
 */
function identity(node) {
    return node instanceof Element ? `${node.nodeName} ${node.getAttribute('data-key')}` : '';
}

/** @type {(shown: Node, wanted: Node, keeps: (node: Node) => boolean) => void} */
function updateNode(shown, wanted, keeps) {
    if (shown instanceof Element && wanted instanceof Element) {
        for (const name of shown.getAttributeNames())
            if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
        for (const {name, value} of wanted.attributes)
            if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
        updateChildren(shown, wanted, keeps);
    } else if (shown.nodeValue !== wanted.nodeValue && !keeps(shown)) {
        shown.nodeValue = wanted.nodeValue;
    }
}

/** @type {(shown: Element, wanted: Element, keeps: (node: Node) => boolean) => void} */
function updateChildren(shown, wanted, keeps) {
    const rest = [...shown.childNodes];
    /** @type {(nodes: ChildNode[]) => void} */
    const remove = nodes => nodes.filter(node => !keeps(node)).forEach(node => node.remove());
    for (const child of [...wanted.childNodes]) {
        const index = rest.findIndex(node => identity(node) === identity(child));
        if (index < 0) {
            shown.insertBefore(child, rest[0] ?? null);
        } else {
            updateNode(rest[index], child, keeps);
            remove(rest.splice(0, index + 1).slice(0, index));
        }
    }
    remove(rest);
}

/**
 * Gives an element these children, touching only what differs, so that the scroll position and the
 * focus stay. Selected text stays as it is until it is no longer selected.
 * @type {(selector: string, children: Content[]) => void}
 */
export function update(selector, children) {
    updateChildren(find(selector), html('div', {}, ...children), holdIfSelected);
}

/**
 * The same for what must never be out of date, even when it is selected.
 * @type {(selector: string, children: Content[]) => void}
 */
export function updateAlways(selector, children) {
    updateChildren(find(selector), html('div', {}, ...children), () => false);
}
