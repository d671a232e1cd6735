// dom.js - building elements. Text only ever becomes text nodes and attribute values.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | false | undefined | EventListener>} Attributes */

/** @param {Child[]} children @returns {(Node | string)[]} */
function present(children) {
    return children.flatMap(child => child ? [child] : []);
}

/**
 * An attribute whose value is a function listens to the event of that name.
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {Child[]} children
 */
function furnish(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === 'function')
            element.addEventListener(name, value);
        else if (value !== false && value !== undefined)
            element.setAttribute(name, String(value));
    }
    element.append(...present(children));
    return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function html(tag, attributes = {}, ...children) {
    return furnish(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes = {}, ...children) {
    return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {Element} element @param {Child[]} children */
function fill(element, ...children) {
    element.replaceChildren(...present(children));
}

/** @param {string} id */
function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Child[]} children */
function quiet(...children) {
    return html('span', {class: 'quiet'}, ...children);
}

/** @param {Child[]} children */
function note(...children) {
    return html('p', {class: 'quiet'}, ...children);
}

/** @param {string} id @param {string} title @param {Child[]} children */
function card(id, title, ...children) {
    return html('section', {id, class: 'card', 'aria-label': title}, html('h3', {}, title), ...children);
}

/** @param {string} label @param {() => void} action @param {Attributes} attributes */
function link(label, action, attributes = {}) {
    /** @param {Event} event */
    const click = event => {
        event.stopPropagation();
        action();
    };
    return html('button', {type: 'button', class: 'link', click, ...attributes}, label);
}

/**
 * Attributes that make a shape act as a button.
 * @param {string} label @param {() => void} action
 */
function actingAsButton(label, action) {
    /** @param {Event} event */
    const keydown = event => {
        if (event instanceof KeyboardEvent && (event.key === 'Enter' || event.key === ' ')) {
            event.preventDefault();
            action();
        }
    };
    return {role: 'button', tabindex: 0, 'aria-label': label, click: action, keydown};
}

/**
 * Unlike `disabled`, this lets a button keep the focus.
 * @param {Element} button @param {boolean} enabled
 */
function enable(button, enabled) {
    button.setAttribute('aria-disabled', String(!enabled));
}

/**
 * Marks the elements whose `data-KEY` is `value`.
 * @param {string} key @param {number} value
 */
function markCurrent(key, value) {
    for (const element of document.querySelectorAll(`[data-${key}]`))
        element.setAttribute('aria-current', String(element.getAttribute(`data-${key}`) === String(value)));
}

/**
 * For screen readers.
 * @param {string} text
 */
function announce(text) {
    byId('announcement').textContent = text;
}

/**
 * Code with a button that copies it.
 * @param {string} text
 */
function snippet(text) {
    const code = html('pre', {}, text);
    const button = html('button', {type: 'button', 'aria-label': `Copy ${text}`, click: async () => {
        try {
            await navigator.clipboard.writeText(text);
            button.textContent = 'Copied';
        } catch (refusal) {
            getSelection()?.selectAllChildren(code);
            button.textContent = 'Selected: press Ctrl+C';
        }
        announce(button.textContent);
    }}, 'Copy');
    return html('div', {class: 'snippet'}, code, button);
}
