// The flame graph, hanging from its root so that deep stacks grow down the page.

const BOX_HEIGHT = 20;

/**
 * @typedef {object} Box
 * @property {Box | null} parent
 * @property {Box[]} children
 * @property {string} name
 * @property {string} file
 * @property {boolean} foreign
 * @property {number} value
 * @property {Map<number, number>} lines How much of the value went through each, the most first.
 */

/**
 * Gives the root.
 * @param {Flame} flame
 */
function growBoxes(flame) {
    /** @type {Box[]} */
    const boxes = [];
    for (let at = 0; at < flame.boxes.length; at += 3) {
        const parent = at ? boxes[flame.boxes[at]] : null;
        const [name, where, foreign] = DATA.frames[flame.boxes[at + 1]] || ['all', '', 1];
        const box = {parent, children: [], name: name || where, foreign: Boolean(foreign),
                     file: where.replace(/(:\d+|\+0x\w+)$/, ''), value: flame.boxes[at + 2],
                     lines: new Map()};
        boxes.push(box);
        if (parent) {
            parent.children.push(box);
        }
    }
    for (let at = 0; at < flame.lines.length; at += 3) {
        boxes[flame.lines[at]].lines.set(flame.lines[at + 1], flame.lines[at + 2]);
    }
    return boxes[0];
}

/**
 * Takes "file.c:632" apart, also where it was pasted as "load (src/file.c:632)" or with a column.
 * @param {string} text
 */
function parseSearch(text) {
    const place = /^(?:.*\()?(.*?[^:]):(\d+)(?::\d*)*\)?$/.exec(text);
    return place ? {text: place[1], line: Number(place[2])}
                 : {text: text.replace(/([^:]):$/, '$1'), line: 0};
}

/**
 * From the root down to `box`.
 * @param {Box} box
 */
function pathTo(box) {
    const path = [box];
    while (path[0].parent) {
        path.unshift(path[0].parent);
    }
    return path;
}

/**
 * Warm for the user's code and cool for libraries; a function keeps its shade everywhere.
 * @param {Box} box
 */
function boxColour(box) {
    const hash = Array.from(box.name).reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) % 1009, 7);
    return box.foreign ? `hsl(212, 22%, ${74 + hash % 9}%)`
                       : `hsl(${16 + hash % 32}, 88%, ${66 + hash % 9}%)`;
}

class Flames {
    /**
     * @param {HTMLElement} holder
     * @param {{choices: Flame[]}} data
     */
    constructor(holder, data) {
        this.holder = holder;
        this.flame = data.choices[0];
        this.root = growBoxes(this.flame);
        this.focus = this.root;
        this.wanted = parseSearch('');
        /** @type {WeakMap<Element, Box>} */
        this.drawn = new WeakMap();
        this.svg = picture();
        this.status = make('p', {role: 'status'});
        this.note = make('p', {class: 'muted'});
        this.reset = button('Reset zoom', () => this.zoom(this.root));
        const choices = switcher(data.choices.map(flame => flame.label),
                                 index => this.choose(data.choices[index]));
        const search = searchBox('Search functions or file:line', wanted => {
            this.wanted = parseSearch(wanted);
            this.draw();
        });
        holder.append(controls(choices, search, this.reset, saveButtons(this.svg, 'flame-graph')),
                      this.status, this.note, this.svg);
        this.svg.addEventListener('click', event => this.zoom(this.boxAt(event)));
        this.svg.addEventListener('keydown', event => this.press(event));
        addTip(this.svg, event => this.describe(this.boxAt(event)));
    }

    /**
     * Stays as far down the same path as the other measure has it.
     * @param {Flame} flame
     */
    choose(flame) {
        const path = pathTo(this.focus).slice(1);
        this.flame = flame;
        this.root = growBoxes(flame);
        this.focus = this.root;
        for (const step of path) {
            const next = this.focus.children.find(child => child.name === step.name);
            if (!next) {
                break;
            }
            this.focus = next;
        }
        this.draw();
    }

    /** @param {Pointer} event */
    boxAt(event) {
        return this.drawn.get(/** @type {Element} */ (event.target));
    }

    /** @param {Box | null | undefined} box */
    zoom(box) {
        if (box) {
            this.focus = box;
            this.draw();
        }
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const {parent, children} = this.focus;
        const siblings = parent ? parent.children : [];
        const place = siblings.indexOf(this.focus);
        /** @type {Record<string, Box | null>} */
        const moves = {ArrowUp: parent, ArrowDown: children[0], ArrowLeft: siblings[place - 1],
                       ArrowRight: siblings[place + 1], Escape: this.root};
        if (event.key in moves && !event.altKey) {
            this.zoom(moves[event.key]);
            event.preventDefault();
        }
    }

    /**
     * How much of a box the search finds: all of it, or what went through the line that it names.
     * @param {Box} box
     */
    found(box) {
        const {text, line} = this.wanted;
        const isNamed = `${box.name} ${box.file}`.toLowerCase().includes(text) ||
            text.endsWith(`/${box.file.toLowerCase()}`);
        if (!text || !isNamed || box === this.root) {
            return 0;
        }
        return line ? box.lines.get(line) || 0 : box.value;
    }

    /**
     * A match below another match is counted once.
     * @param {Box} box
     * @returns {number}
     */
    matched(box) {
        return Math.max(this.found(box),
                        box.children.reduce((sum, each) => sum + this.matched(each), 0));
    }

    /** @param {number} value */
    amount(value) {
        return `${words(value, this.flame.unit)} (${percent(value, this.root.value)})`;
    }

    /** @param {Box | undefined} box */
    describe(box) {
        const MOST_LINES = 5;
        if (!box) {
            return [];
        }
        const lines = [...box.lines].slice(0, MOST_LINES).map(([line, value]) => [
            make('span', {class: 'where'}, `${box.file}:${line}`),
            make('b', {}, box.lines.size > 1 ? words(value, this.flame.unit) : '')]);
        return [[make('strong', {}, box.name), make('b', {}, this.amount(box.value))],
                ...lines.length ? lines : [[make('span', {class: 'where'}, box.file)]]];
    }

    /**
     * @param {Box} box
     * @param {{x: number, width: number, depth: number, opacity?: number}} place
     */
    drawBox(box, {x, width, depth, opacity = 1}) {
        const y = depth * BOX_HEIGHT;
        const isMatch = this.found(box) > 0;
        const rect = shape('rect', {
            x: x.toFixed(1), y, width: Math.max(width - 1, 0.7).toFixed(1), height: BOX_HEIGHT - 1,
            rx: 2, opacity, fill: isMatch ? '#7a3fd1' : boxColour(box),
            class: isMatch ? 'match' : '',
        });
        this.drawn.set(rect, box);
        this.svg.append(rect);
        const full = `${box.name}  ${words(box.value, this.flame.unit)}`;
        const label = fitted(full, width - 8) === full ? full : fitted(box.name, width - 12);
        if (label) {
            this.svg.append(shape('text', {x: x + 4, y: y + 14, fill: isMatch ? '#fff' : '#1c2128',
                                           'font-weight': isMatch ? 'bold' : 'normal'}, label));
        }
    }

    /**
     * Gives the number of rows down to the deepest box that was drawn.
     * @param {Box} box
     * @param {{x: number, width: number, depth: number}} place
     * @returns {number}
     */
    drawBranch(box, place) {
        this.drawBox(box, place);
        let rows = place.depth + 1;
        let x = place.x;
        for (const child of box.children) {
            const width = place.width * child.value / box.value;
            if (width >= 1) {
                rows = Math.max(rows, this.drawBranch(child, {x, width, depth: place.depth + 1}));
            }
            x += width;
        }
        return rows;
    }

    draw() {
        const {flame, focus} = this;
        const width = this.holder.clientWidth;
        const callers = pathTo(focus).slice(0, -1);
        const matched = this.matched(this.root);
        const caption = [
            `${flame.label}: ${words(this.root.value, flame.unit)}`,
            `in ${counted(flame.stacks, 'stack')}.`,
            focus === this.root ? '' : `Zoomed to ${focus.name}: ${this.amount(focus.value)}.`,
            matched ? `Matched: ${this.amount(matched)}.` : this.wanted.text && 'Nothing matches.',
        ].filter(Boolean).join(' ');
        clearPicture(this.svg, width, BOX_HEIGHT, caption);
        callers.forEach((box, depth) => this.drawBox(box, {x: 0, width, depth, opacity: 0.7}));
        const rows = this.drawBranch(focus, {x: 0, width, depth: callers.length});
        this.svg.setAttribute('height', String(rows * BOX_HEIGHT));
        this.reset.disabled = focus === this.root;
        this.status.textContent = caption;
        this.note.textContent = 'Callers are above what they call; libraries are grey. ' +
            'Click a box to zoom.' + (flame.merged === 0 ? '' :
            ` To keep the page small, ${counted(flame.merged, 'branch')} of at most ` +
            `${words(flame.threshold, flame.unit)} each were merged into their callers.`);
    }
}
