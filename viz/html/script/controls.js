// Elements and controls. Text is only ever added as text nodes, so none of it can become markup.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Node | string} Child */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        element.setAttribute(name, String(value));
    }
    element.append(...children);
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function make(tag, attributes = {}, ...children) {
    return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} label
 * @param {() => void} act
 */
function button(label, act) {
    const element = make('button', {type: 'button'}, label);
    element.addEventListener('click', act);
    return element;
}

/**
 * Buttons of which one is pressed, at first the one numbered `first`.
 * @param {string[]} labels
 * @param {(index: number) => void} choose
 */
function switcher(labels, choose, first = 0) {
    const buttons = labels.map((label, index) => button(label, () => {
        press(index);
        choose(index);
    }));
    const press = (/** @type {number} */ chosen) => buttons.forEach(
        (each, index) => each.setAttribute('aria-pressed', String(index === chosen)));
    press(first);
    return make('div', {class: 'switcher', role: 'group'}, ...buttons);
}

/**
 * @param {string} label
 * @param {string[]} options
 * @param {() => void} changed
 */
function menu(label, options, changed) {
    const items = options.map(option => make('option', {}, option));
    const select = make('select', {'aria-label': label}, ...items);
    select.addEventListener('change', changed);
    return select;
}

/**
 * @param {string} label
 * @param {(lowerCase: string) => void} search
 */
function searchBox(label, search) {
    const input = make('input', {type: 'search', placeholder: label, 'aria-label': label});
    input.addEventListener('input', () => search(input.value.trim().toLowerCase()));
    // Only some browsers empty the box at Esc, and they do not always say so.
    input.addEventListener('keydown', event => {
        if (event.key === 'Escape' && !event.isComposing) {
            input.value = '';
            search('');
        }
    });
    return input;
}

/** @param {Child[]} children */
function controls(...children) {
    return make('div', {class: 'toolbar'}, ...children);
}

/**
 * @param {number | null} number Of a frame.
 * @returns {Child[]}
 */
function frameNodes(number) {
    if (number === null) {
        return [];
    }
    const [name, where] = DATA.frames[number];
    return [make('code', {}, name), ' ', make('span', {class: 'where'}, where)];
}

/** @param {string} colour */
function swatch(colour) {
    const element = make('i', {class: 'swatch'});
    element.style.background = colour;
    return element;
}
